#pragma once

#include <vector>

#include "counters/comparison.h"
#include "model/queue_pair.h"

namespace rdmastat {

struct SetSample {
    Link link;
    Nanoseconds uptime{};
    CounterSet set;
};

struct SetChange {
    CounterSet set;  // At the end.
    PortChange change;
};

// For two sets with one id, which the driver gives away again once a set is freed.
bool is_same_set(const CounterSet& before, const CounterSet& after);

// One for each set of `after` that `before` has too.
std::vector<SetChange> set_changes(const std::vector<SetSample>& before, const std::vector<SetSample>& after,
                                   double time);

}  // namespace rdmastat
