#pragma once

#include <string_view>
#include <vector>

#include "counters/comparison.h"
#include "model/queue_pair.h"

namespace rdmastat {

struct SetSample {
    Link link;
    Nanoseconds uptime{};
    CounterSet set;

    // The driver counts congestion, but not for this set.
    bool misses_congestion = false;
};

inline constexpr std::string_view kSetsMissCongestion =
    "mlx5 counts np_* and rp_* only for a whole port. From Linux 6.15 the optional cc_* counters tell a "
    "set's "
    "congestion: see rdmastat-ps(8)";

// Leaves out the counters that would stand at 0 whatever happens.
SetSample sample_of(const Link& link, Nanoseconds uptime, CounterSet set);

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
