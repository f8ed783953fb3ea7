#include "host/jobs/counter_sets.h"

#include <algorithm>

#include "base/file.h"
#include "base/text.h"
#include "host/hw_counters.h"

namespace rdmastat::host {
namespace {

// Asks one by one for the sets that the dump did not reach. Returns whether it got all that exist.
bool add_by_id(netlink::Client& rdma, const Link& link, const NumberSet& ids, std::vector<CounterSet>& sets) {
    constexpr uint64_t kMostRequests = 4096;
    if (ids.size() > kMostRequests) return false;
    bool complete = true;
    for (const NumberSet::Range& range : ids.ranges()) {
        for (uint64_t id = range.first; id <= range.last; ++id) {
            if (std::ranges::count(sets, id, &CounterSet::id) > 0) continue;
            try {
                if (auto set = rdma.counter_set(link, static_cast<uint32_t>(id)))
                    sets.push_back(std::move(*set));
            } catch (const netlink::Refusal& refusal) {
                if (refusal.code() != EMSGSIZE) throw;
                complete = false;
            }
        }
    }
    return complete;
}

}  // namespace

netlink::CounterSets read_counter_sets(netlink::Client& rdma, const Link& link,
                                       const CounterSetFilter& filter, const std::string& procfs) {
    netlink::CounterSets result = with_statistics(rdma, link, [&] { return rdma.counter_sets(link); });
    if (result.cut_short && !filter.ids.empty())
        result.cut_short = !add_by_id(rdma, link, filter.ids.front(), result.sets);
    std::erase_if(result.sets, [&](const CounterSet& set) { return !filter.passes(set); });
    for (CounterSet& set : result.sets) {
        if (set.owner.pid) set.owner.command = read_attribute(cat(procfs, '/', *set.owner.pid, "/comm"));
    }
    return result;
}

SetSamples sample_counter_sets(netlink::Client& rdma, const Link& link, const CounterSetFilter& filter,
                               const Sources& sources) {
    const Nanoseconds start = sources.clock->uptime();
    netlink::CounterSets found = read_counter_sets(rdma, link, filter, sources.procfs);
    const Nanoseconds middle = sources.clock->halfway_since(start);
    SetSamples result{{}, found.cut_short};
    for (CounterSet& set : found.sets) result.samples.push_back(sample_of(link, middle, std::move(set)));
    return result;
}

}  // namespace rdmastat::host
