#pragma once

#include "counters/difference.h"
#include "fabric/dump.h"

// What has changed between two files.
namespace rdmastat::fabric {

// In the order in which they are shown.
enum class Aspect : uint8_t {
    kManager,
    kNode,
    kDescription,
    kCable,
    kSerial,
    kState,
    kSpeed,
    kLid,
    kFirmware,
    kCounter
};

std::string_view name_of(Aspect aspect);

struct Alteration {
    Aspect aspect;
    Place place;
    std::optional<std::string> before;  // Absent for a node or cable that was not there.
    std::optional<std::string> after;
    std::optional<Change> counter = std::nullopt;
};

struct Alterations {
    std::vector<Alteration> list;
    std::vector<Aspect> not_compared;  // One of the files says nothing of these.
};

// Of the counters, only those of errors unless `with_traffic`.
Alterations differences_between(const Dump& before, const Dump& after, bool with_traffic);

}  // namespace rdmastat::fabric
