#pragma once

#include <array>
#include <set>
#include <vector>

#include "fabric/sweep.h"

namespace rdmastat::exporter {

// A link that an earlier discovery found, and the latest did not.
struct LostLink {
    struct Side {
        fabric::Node node;  // Without its ports.
        uint8_t port;
        fabric::PortCounters counters;                  // The last that were read.
        std::optional<fabric::End> now = std::nullopt;  // If the latest discovery found the node.
    };

    std::array<Side, 2> sides;  // Where there is a switch, it is the first.
    Place place;
    std::optional<double> gbps;
    Nanoseconds since;

    // Down, or else that of an end whose neighbour does not answer. Absent if the link is out of sight.
    std::optional<mad::PortState> state = std::nullopt;
};

// Remembers them until they are back, a day has passed, or the operator says so.
class LostLinks {
public:
    // `last` has the counters that were last read from each port.
    void compare(const fabric::Sweep& last, const fabric::Topology& now, Nanoseconds uptime);
    void take_counters(const fabric::Sweep& sweep);
    void expire(Nanoseconds uptime);
    void forget() { links_.clear(); }

    const std::vector<LostLink>& all() const { return links_; }

    // Their ends on nodes that the latest discovery found.
    std::set<fabric::End> ports_in_sight() const;

private:
    std::vector<LostLink> links_;
};

}  // namespace rdmastat::exporter
