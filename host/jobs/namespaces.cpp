#include "host/jobs/namespaces.h"

#include <linux/capability.h>
#include <linux/mount.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <exception>
#include <map>

#include "base/folder.h"
#include "base/text.h"
#include "model/job.h"

namespace rdmastat::host {
namespace {

constexpr const char* kOwnNamespace = "/proc/thread-self/ns/net";
constexpr std::string_view kNeedsRoot = "--all-netns needs root, with CAP_SYS_ADMIN and CAP_SYS_PTRACE";

class Ended : public Error {
public:
    Ended() : Error("its network namespace has ended") {}
};

struct Entrances {
    std::optional<std::string> name;
    std::vector<std::string> pids;
};

// Root in a container lacks it, and would find no pod. With it, a refusal is a security module's, of one
// process.
bool may_look_into_processes() {
    __user_cap_header_struct header{_LINUX_CAPABILITY_VERSION_3, 0};
    __user_cap_data_struct held[_LINUX_CAPABILITY_U32S_3]{};
    return geteuid() == 0 && syscall(SYS_capget, &header, held) == 0 &&
           (held[0].effective & (1U << CAP_SYS_PTRACE)) != 0;
}

// By inode. A pod's namespace has processes, and one of `ip netns` has a name.
std::map<uint64_t, Entrances> other_namespaces(const std::string& procfs) {
    struct stat own {};
    if (stat(kOwnNamespace, &own) != 0) throw SystemError(cat("cannot read ", kOwnNamespace), errno);
    const auto inode_at = [&](const std::string& path) -> std::optional<uint64_t> {
        struct stat status {};
        const bool is_there = stat(path.c_str(), &status) == 0;
        if (!is_there && errno == EACCES && !may_look_into_processes()) throw Error(std::string(kNeedsRoot));
        return is_there && status.st_dev == own.st_dev && status.st_ino != own.st_ino
                   ? std::optional(status.st_ino)
                   : std::nullopt;
    };
    std::map<uint64_t, Entrances> found;
    for (const std::string& name : Folder("/run/netns").names()) {
        if (const auto inode = inode_at("/run/netns/" + name)) found[*inode].name = name;
    }
    for (const std::string& pid : Folder(procfs).names()) {
        if (!to_number<uint32_t>(pid)) continue;
        if (const auto inode = inode_at(cat(procfs, '/', pid, "/ns/net"))) found[*inode].pids.push_back(pid);
    }
    return found;
}

std::optional<std::string> pod_of(const std::vector<std::string>& pids, const std::string& procfs) {
    for (const std::string& pid : pids) {
        if (auto pod = pod_in_cgroups(read_attribute(cat(procfs, '/', pid, "/cgroup")).value_or("")))
            return pod;
    }
    return std::nullopt;
}

// A sysfs belongs to the namespace in which it is mounted. This one is in no folder, so nobody else sees it.
Descriptor mount_sysfs() {
    const Descriptor context(static_cast<int>(syscall(SYS_fsopen, "sysfs", FSOPEN_CLOEXEC)));
    const bool is_made =
        context && syscall(SYS_fsconfig, context.get(), FSCONFIG_CMD_CREATE, nullptr, nullptr, 0) == 0;
    Descriptor mount(
        is_made ? static_cast<int>(syscall(SYS_fsmount, context.get(), FSMOUNT_CLOEXEC, MOUNT_ATTR_RDONLY))
                : -1);
    if (!mount) throw SystemError("cannot mount the sysfs of another network namespace", errno);
    return mount;
}

// An inode's number is used again, so the old mount must also show the device.
std::shared_ptr<const Namespace> known_as(const Namespace& netns, const std::string& device,
                                          const std::vector<Link>& earlier) {
    for (const Link& link : earlier) {
        if (link.netns && link.netns->inode == netns.inode && link.netns->path == netns.path &&
            link.netns->pod == netns.pod && exists(cat(sysfs_of(link, ""), "/class/infiniband/", device)))
            return link.netns;
    }
    return nullptr;
}

}  // namespace

bool is_netns_mode_exclusive(const std::string& sysfs) {
    return read_attribute(sysfs + "/module/ib_core/parameters/netns_mode") == "N";
}

std::vector<Link> links_elsewhere(const netlink::Client& rdma, const std::string& procfs,
                                  const std::vector<Link>& earlier) {
    std::vector<Link> all;
    for (const auto& [inode, entrances] : other_namespaces(procfs)) {
        Namespace netns{entrances.name.value_or(cat(inode)), std::nullopt,
                        entrances.name ? "/run/netns/" + *entrances.name
                                       : cat(procfs, '/', entrances.pids.front(), "/ns/net"),
                        inode};
        try {
            Visit visit(netns, rdma);
            std::vector<Link> links = visit.rdma().links();
            if (links.empty()) continue;
            netns.pod = pod_of(entrances.pids, procfs);
            std::shared_ptr<const Namespace> shared = known_as(netns, links.front().device, earlier);
            if (!shared) {
                netns.sysfs = mount_sysfs();
                shared = std::make_shared<const Namespace>(std::move(netns));
            }
            for (Link& link : links) all.emplace_back(std::move(link)).netns = shared;
        } catch (const Ended&) {
            continue;  // Its devices are on their way back to the first namespace.
        }
    }
    return all;
}

std::string sysfs_of(const Link& link, const std::string& ours) {
    return link.netns ? cat("/proc/self/fd/", link.netns->sysfs.get()) : ours;
}

Visit::Visit(const Namespace& netns, const netlink::Client& rdma)
    : home_(open(kOwnNamespace, O_RDONLY | O_CLOEXEC)), rdma_(rdma.twin()) {
    if (!home_) throw SystemError(cat("cannot open ", kOwnNamespace), errno);
    const Descriptor target(open(netns.path.c_str(), O_RDONLY | O_CLOEXEC));
    if (!target) throw_if_out_of_resources(errno, netns.path);
    struct stat status {};
    if (fstat(target.get(), &status) != 0 || status.st_ino != netns.inode) throw Ended();
    if (setns(target.get(), CLONE_NEWNET) == 0) return;
    if (errno == EPERM) throw Error(std::string(kNeedsRoot));
    throw SystemError("cannot enter " + netns.text(), errno);
}

// A thread that stayed would take the pod's devices for ours.
Visit::~Visit() {
    if (setns(home_.get(), CLONE_NEWNET) != 0) std::terminate();
}

}  // namespace rdmastat::host
