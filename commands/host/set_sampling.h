#pragma once

#include <vector>

#include "counters/set_change.h"
#include "host/link_tracker.h"

namespace rdmastat::commands {

// The counter sets of these links. What went wrong is added to `problems`.
std::vector<SetSample> sample_sets(const host::LinkTracker& tracker, const std::vector<Link>& links,
                                   const CounterSetFilter& filter, std::vector<std::string>& problems);

}  // namespace rdmastat::commands
