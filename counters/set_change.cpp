#include "counters/set_change.h"

#include <algorithm>
#include <map>
#include <tuple>

namespace rdmastat {

SetSample sample_of(const Link& link, Nanoseconds uptime, CounterSet set) {
    bool lost_some = false;
    bool kept_some = false;
    std::erase_if(set.counters, [&](const Counter& counter) {
        const CatalogueRow* row = find_row(counter.name, Source::kHw);
        if (row == nullptr) return false;
        const bool counts_cnps = row->role == Role::kCnpsReceived;
        (row->is_for_whole_port ? lost_some : kept_some) |= counts_cnps;
        return row->is_for_whole_port;
    });
    return {link, uptime, std::move(set), lost_some && !kept_some};
}

// A set of auto mode keeps its group while its QPs come and go; one that was bound by hand, or whose
// thread has just ended, is known only by its QPs.
bool is_same_set(const CounterSet& before, const CounterSet& after) {
    if (before.qp_type != after.qp_type) return false;
    if (after.owner.thread) return before.owner.thread == after.owner.thread;
    if (!before.owner.thread && (after.qp_type || after.qps.empty())) return true;
    return std::ranges::find_first_of(before.qps, after.qps) != before.qps.end();
}

std::vector<SetChange> set_changes(const std::vector<SetSample>& before, const std::vector<SetSample>& after,
                                   double time) {
    const auto key_of = [](const SetSample& sample) {
        return std::tuple(sample.link.device_index, sample.link.port, sample.set.id);
    };
    std::map<std::tuple<uint32_t, uint32_t, uint32_t>, const SetSample*> earlier;
    for (const SetSample& sample : before) earlier.emplace(key_of(sample), &sample);

    std::vector<SetChange> changes;
    for (const SetSample& sample : after) {
        const auto found = earlier.find(key_of(sample));
        if (found == earlier.end()) continue;
        const SetSample& first = *found->second;
        changes.push_back(
            {sample.set,
             {sample.link, time,
              difference(
                  readings_of({.hw = first.set.counters}), readings_of({.hw = sample.set.counters}),
                  in_seconds(sample.uptime - first.uptime),
                  is_same_set(first.set, sample.set) ? Continuity::kUnbroken : Continuity::kRestarted)}});
    }
    return changes;
}

}  // namespace rdmastat
