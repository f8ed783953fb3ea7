#include "commands/host/set_sampling.h"

#include "base/text.h"
#include "host/counter_sets.h"

namespace rdmastat::commands {

std::vector<SetSample> sample_sets(Context& context, const std::vector<Link>& links,
                                   const CounterSetFilter& filter, std::vector<std::string>& problems) {
    const auto read = [&](netlink::Client& rdma, const Link& link) {
        return host::sample_counter_sets(rdma, link, filter, context.machine);
    };
    std::vector<SetSample> samples;
    for (auto& [link, found, failure] : context.machine.read_each(links, context.jobs(), read)) {
        if (!found || found->cut_short)
            problems.push_back(cat(link.name(), ": ", found ? host::kCounterSetTooLarge : failure));
        if (found) std::ranges::move(found->samples, std::back_inserter(samples));
    }
    return samples;
}

}  // namespace rdmastat::commands
