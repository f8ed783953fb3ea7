#pragma once

#include "fabric/sweep.h"
#include "health/cables/cable_rules.h"

namespace rdmastat::fabric {

// These ports and their peers, in order. The link of a switch's engine for SHARP has no cable.
std::vector<End> ends_of_cables(const Topology& topology, std::vector<End> ports);

// One for each link of those ends, or port without one. They point into the sweeps.
std::vector<Cable> cables_of(const std::vector<End>& ends, const Sweep& sweep, const Sweep* before);

}  // namespace rdmastat::fabric
