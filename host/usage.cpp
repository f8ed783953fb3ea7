#include "host/usage.h"

#include <pwd.h>

#include <algorithm>

#include "base/folder.h"
#include "base/text.h"
#include "counters/job.h"
#include "host/counter_sets.h"

namespace rdmastat::host {
namespace {

std::optional<uint32_t> real_uid_in(std::string_view status) {
    constexpr std::string_view kLabel = "\nUid:\t";
    const size_t start = status.find(kLabel);
    if (start == std::string_view::npos) return std::nullopt;
    status.remove_prefix(start + kLabel.size());
    return to_number<uint32_t>(status.substr(0, status.find('\t')));
}

std::string user_name(uint32_t uid) {
    passwd entry{};
    passwd* found = nullptr;
    char buffer[16384];
    getpwuid_r(uid, &entry, buffer, sizeof buffer, &found);
    return found != nullptr ? found->pw_name : cat(uid);
}

// `users` remembers names, since each may cost a question to a directory server.
Process read_process(uint32_t pid, const std::string& procfs, std::map<uint32_t, std::string>& users) {
    const Folder folder(cat(procfs, '/', pid));
    Process process{pid, folder.read("comm"), std::nullopt,
                    job_in_cgroups(folder.read("cgroup").value_or(""))};
    if (const std::optional<uint32_t> uid = real_uid_in(folder.read("status").value_or(""))) {
        if (!users.contains(*uid)) users[*uid] = user_name(*uid);
        process.user = users[*uid];
    }
    return process;
}

}  // namespace

std::vector<std::vector<Link>> by_device(const std::vector<Link>& links) {
    std::vector<std::vector<Link>> devices;
    for (const Link& link : links) {
        if (devices.empty() || devices.back().front().device != link.device) devices.emplace_back();
        devices.back().push_back(link);
    }
    return devices;
}

DeviceUsage read_usage(netlink::Client& rdma, const std::vector<Link>& links, const Sources& sources) {
    DeviceUsage usage{
        .links = links, .qps = rdma.queue_pairs(links.front()), .sets = {}, .processes = {}, .cut_short = {}};
    std::erase_if(usage.qps, [&](const QueuePair& qp) {
        return qp.owner.kernel_module || (qp.port && std::ranges::count(links, *qp.port, &Link::port) == 0);
    });
    if (usage.qps.empty()) return usage;

    for (const Link& link : links) {
        SetSamples found = sample_counter_sets(rdma, link, {}, sources);
        std::ranges::move(found.samples, std::back_inserter(usage.sets));
        if (found.cut_short) usage.cut_short.push_back(link);
    }
    std::map<uint32_t, std::string> users;
    for (QueuePair& qp : usage.qps) {
        // Some kernels give 0 for a process in another pid namespace.
        if (qp.owner.pid == 0U) qp.owner.pid.reset();
        if (qp.owner.pid && !usage.processes.contains(*qp.owner.pid))
            usage.processes[*qp.owner.pid] = read_process(*qp.owner.pid, sources.procfs, users);
    }
    return usage;
}

}  // namespace rdmastat::host
