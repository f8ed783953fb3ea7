#pragma once

#include <algorithm>
#include <iterator>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "health/logs/completion_status.h"
#include "health/logs/directory.h"

// Who complains of whom in a log, and who does so first.
namespace rdmastat::logs {

// A complaint with its ends named.
struct Voice {
    const Complaint* complaint;
    Party from;
    Party about;

    // "no answer from gpu07 (status 12, vendor error 129)".
    std::string text() const;
};

using Voices = std::vector<Voice>;
using Names = std::set<std::string>;  // Or addresses.

std::string hosts_text(const Names& names);

// In order of time, or of their lines if one has no time.
Voices voices_in(const JobLog& log, const Directory& directory);

CompletionStatus::Scope scope_of(const Voice& voice);

inline bool has_time(const Voice& voice) { return voice.complaint->when.has_value(); }

// Whether it may have come in one wave with the first.
bool is_early(const Voice& voice, const Voice& first);

Voices earliest_of(const Voices& voices);

template <class Test>
Voices those_of(const Voices& voices, Test fits) {
    Voices some;
    std::ranges::copy_if(voices, std::back_inserter(some), fits);
    return some;
}

Names hosts_at(const Voices& voices, Party Voice::*end);

// With its port, if all that name one name the same.
Party party_called(const std::string& host, const Voices& voices);
std::vector<Party> parties_called(const Names& hosts, const Voices& voices);

// The pairs of hosts, whichever of the two spoke.
std::set<std::pair<std::string, std::string>> pairs_in(const Voices& voices);

// The host that is in most of those.
std::optional<std::string> shared_end_of(const Voices& voices);

}  // namespace rdmastat::logs
