#include "commands/host/set_sampling.h"

#include "base/text.h"
#include "host/jobs/counter_sets.h"
#include "host/jobs/owners.h"

namespace rdmastat::commands {
namespace {

template <class Read>
std::vector<SetSample> gather_sets(const host::LinkTracker& tracker, const std::vector<Link>& links,
                                   std::vector<std::string>& problems, Read read) {
    std::vector<SetSample> samples;
    for (auto& [link, found, failure] :
         tracker.machine().read_each(links, tracker.limits(), std::move(read))) {
        if (!found || found->cut_short)
            problems.push_back(cat(link.name(), ": ", found ? host::kCounterSetTooLarge : failure));
        if (found) std::ranges::move(found->samples, std::back_inserter(samples));
    }
    return samples;
}

}  // namespace

std::vector<SetSample> sample_sets(const host::LinkTracker& tracker, const std::vector<Link>& links,
                                   std::vector<std::string>& problems) {
    return gather_sets(tracker, links, problems,
                       [sources = tracker.sources()](netlink::Client& rdma, const Link& link) {
                           return host::sample_counter_sets(rdma, link, {}, sources);
                       });
}

std::vector<SetSample> SetWatch::sample(const host::LinkTracker& tracker, const std::vector<Link>& links,
                                        std::vector<std::string>& problems) {
    // The kernel's pids are threads, so that filter has to wait.
    CounterSetFilter of_any_owner = filter_;
    of_any_owner.pids.clear();
    const auto read = [of_any_owner, earlier = last_, sources = tracker.sources()](netlink::Client& rdma,
                                                                                   const Link& link) {
        host::SetSamples found = host::sample_counter_sets(rdma, link, of_any_owner, sources);
        host::ProcessTable processes(sources);
        host::name_set_owners(
            rdma, found.samples, processes, [&] { return host::read_owned_qps(rdma, link, processes); },
            earlier);
        return found;
    };
    std::vector<SetSample> samples = last_ = gather_sets(tracker, links, problems, read);
    std::erase_if(samples, [&](const SetSample& sample) { return !filter_.passes(sample.set); });
    return samples;
}

}  // namespace rdmastat::commands
