#pragma once

#include <vector>

#include "commands/context.h"
#include "counters/set_change.h"

namespace rdmastat::commands {

// The counter sets of these links. What went wrong is added to `problems`.
std::vector<SetSample> sample_sets(Context& context, const std::vector<Link>& links,
                                   const CounterSetFilter& filter, std::vector<std::string>& problems);

}  // namespace rdmastat::commands
