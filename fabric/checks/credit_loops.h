#pragma once

#include <bitset>
#include <vector>

#include "fabric/topology.h"

namespace rdmastat::fabric {

// Which way out of a switch has to wait for room on which next one. Traffic can deadlock on a cycle of these.
class ChannelGraph {
public:
    explicit ChannelGraph(const Topology& topology);

    // Packets that leave by `out` leave the next switch by `next_port`.
    void add(End out, uint8_t next_port) { waits_for_[out.node][out.port].set(next_port); }

    // Cycles that share no channel. There may be others that do.
    std::vector<std::vector<End>> cycles(size_t most) const;

private:
    const Topology& topology_;
    std::vector<std::vector<std::bitset<256>>> waits_for_;
};

}  // namespace rdmastat::fabric
