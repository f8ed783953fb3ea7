#pragma once

#include <optional>

#include "counters/difference.h"
#include "fabric/sweep.h"

// port_xmit_wait as time.
namespace rdmastat::fabric {

// By the port's own tick, or else by what is usual for its model or speed. Absent if its rate is not known.
std::optional<double> tick_seconds(const Topology& topology, const PortCounters& port);

// The share of the time, from 0 to 1, in which it had data and could not send. If the counter filled up or
// was cleared meanwhile, the least that it can have been.
std::optional<double> share_waiting(const Sweep& sweep, End end, const Difference& difference);

// Absent where that is only the least.
std::optional<double> exact_share_waiting(const Sweep& sweep, End end, const Difference& difference);

}  // namespace rdmastat::fabric
