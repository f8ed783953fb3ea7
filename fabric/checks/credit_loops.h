#pragma once

#include "fabric/routing/forwarding.h"

namespace rdmastat::fabric {

// Whether the routes between hosts could deadlock on one lane. Only then do the SL-to-VL tables matter.
bool has_cycle_on_one_lane(const Topology& topology, const ForwardingTables& tables);

}  // namespace rdmastat::fabric
