#include "commands/host/set_sampling.h"

#include "base/text.h"
#include "host/counter_sets.h"

namespace rdmastat::commands {

std::vector<SetSample> sample_sets(const host::LinkTracker& tracker, const std::vector<Link>& links,
                                   const CounterSetFilter& filter, std::vector<std::string>& problems) {
    const auto read = [filter, sources = tracker.sources()](netlink::Client& rdma, const Link& link) {
        return host::sample_counter_sets(rdma, link, filter, sources);
    };
    std::vector<SetSample> samples;
    for (auto& [link, found, failure] : tracker.machine().read_each(links, tracker.limits(), read)) {
        if (!found || found->cut_short)
            problems.push_back(cat(link.name(), ": ", found ? host::kCounterSetTooLarge : failure));
        if (found) std::ranges::move(found->samples, std::back_inserter(samples));
    }
    return samples;
}

}  // namespace rdmastat::commands
