#include "host/jobs/usage.h"

#include <algorithm>

#include "host/jobs/counter_sets.h"
#include "host/jobs/owners.h"

namespace rdmastat::host {

DeviceUsage read_usage(netlink::Client& rdma, const std::vector<Link>& links, const Sources& sources) {
    ProcessTable processes(sources);
    DeviceUsage usage{.links = links,
                      .qps = read_owned_qps(rdma, links.front(), processes),
                      .sets = {},
                      .processes = {},
                      .cut_short = {}};
    std::vector<QueuePair> all = usage.qps;
    for (const QueuePair& qp : all) {
        if (is_anchor(qp, processes)) usage.anchors.insert(qp.number);
    }
    std::erase_if(usage.qps, [&](const QueuePair& qp) {
        return qp.owner.kernel_module || usage.anchors.contains(qp.number) ||
               (qp.port && std::ranges::count(links, *qp.port, &Link::port) == 0);
    });
    if (usage.qps.empty()) return usage;
    for (QueuePair& qp : usage.qps) {
        // EFA does not name its type of QP, but has only the one.
        if (qp.type == kDriverQpType && !qp.subtype && links.front().port_class.driver == "efa")
            qp.subtype = "SRD";
    }

    for (const Link& link : links) {
        SetSamples found = sample_counter_sets(rdma, link, {}, sources);
        name_set_owners(rdma, found.samples, processes, [&] { return all; });
        std::ranges::move(found.samples, std::back_inserter(usage.sets));
        if (found.cut_short) usage.cut_short.push_back(link);
    }
    for (const QueuePair& qp : usage.qps) {
        if (qp.owner.pid && !usage.processes.contains(*qp.owner.pid))
            usage.processes[*qp.owner.pid] = processes.describe(*qp.owner.pid);
    }
    return usage;
}

}  // namespace rdmastat::host
