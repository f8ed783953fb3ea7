#pragma once

#include <optional>
#include <string>

#include "counters/snapshot.h"

// Which of a host's recordings are old enough to go. No age is told by the calendar, which may be wrong.
namespace rdmastat::files {

inline constexpr double kUsualKeeping = 14 * 86400;

// When a sample was taken, by the one clock that nobody can set.
struct Uptime {
    Origin origin;
    double seconds;
};

// Of the file's first sample, if that can be read.
std::optional<Uptime> start_of(const std::string& path);

// For how many seconds the folder is kept: as asked now, or else as asked last. A folder that does not say
// keeps at least what it has.
double settle_keeping(const std::string& folder, std::optional<double> asked, const Uptime& now);

// Deletes the files of now's host that have surely ended more than `keep` seconds ago.
void expire(const std::string& folder, double keep, const Uptime& now);

}  // namespace rdmastat::files
