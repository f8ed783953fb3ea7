#pragma once

#include <vector>

#include "counters/set_change.h"
#include "host/link_tracker.h"

namespace rdmastat::commands {

// The counter sets of these links. What went wrong is added to `problems`.
std::vector<SetSample> sample_sets(const host::LinkTracker& tracker, const std::vector<Link>& links,
                                   std::vector<std::string>& problems);

// Follows counter sets from sample to sample, with processes for their owners.
class SetWatch {
public:
    explicit SetWatch(CounterSetFilter filter) : filter_(std::move(filter)) {}

    // Those that pass the filter.
    std::vector<SetSample> sample(const host::LinkTracker& tracker, const std::vector<Link>& links,
                                  std::vector<std::string>& problems);

private:
    CounterSetFilter filter_;
    std::vector<SetSample> last_;  // Of any owner.
};

}  // namespace rdmastat::commands
