#pragma once

#include <optional>
#include <string>

#include "counters/comparison.h"

namespace rdmastat {

// What the QPs of one command or job counted on one port.
struct OwnCount {
    Link link;
    size_t qps = 0;         // That were bound.
    size_t missed_qps = 0;  // That could not be, or were taken out of its sets.
    std::string why_missed = {};
    double latest_binding = 0;   // The most seconds for which a QP may have waited to be bound.
    size_t other_processes = 0;  // That were seen with a QP on the port.
    Difference moved = {};

    bool is_on(const Link& other) const {
        return link.device_index == other.device_index && link.port == other.port;
    }
};

struct Attributed {
    Amount amount;
    bool is_own;  // Or else it is the whole port's, since sets do not count it.
};

std::optional<Attributed> attributed(const OwnCount& own, const PortChange& port, Role role);

}  // namespace rdmastat
