#include "host/jobs/usage.h"

#include <algorithm>
#include <filesystem>

#include "base/text.h"
#include "host/jobs/counter_sets.h"
#include "host/jobs/owners.h"

namespace rdmastat::host {
namespace {

// EFA does not name its type of QP, but has only the one.
void name_srd_qps(std::vector<QueuePair>& qps, const std::string& device, const std::string& sysfs) {
    const auto is_unnamed = [](const QueuePair& qp) { return qp.type == kDriverQpType && !qp.subtype; };
    if (std::ranges::none_of(qps, is_unnamed)) return;
    std::error_code unreadable;
    const std::string driver = cat(sysfs, "/class/infiniband/", device, "/device/driver");
    if (std::filesystem::read_symlink(driver, unreadable).filename() != "efa") return;
    for (QueuePair& qp : qps) {
        if (is_unnamed(qp)) qp.subtype = "SRD";
    }
}

}  // namespace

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
    name_srd_qps(usage.qps, links.front().device, sources.sysfs);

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
