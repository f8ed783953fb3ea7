#pragma once

#include <map>
#include <vector>

#include "fabric/topology.h"

namespace rdmastat::fabric {

// For each port that should have a cable, the port that it should lead to.
using WantedPeers = std::map<End, End>;

// One end of a cable stays where it is, and the other is pulled and plugged in elsewhere.
struct CableMove {
    End stays;
    End from;
    End to;
    bool is_swap;  // The cable at `to` goes to `from` in return.
};

// The moves that put wrong cables right, with one pull for each cable. What they leave is missing or extra.
std::vector<CableMove> cable_moves(const Topology& topology, const WantedPeers& wanted);

}  // namespace rdmastat::fabric
