#include "host/machine.h"

#include <linux/magic.h>
#include <sys/statfs.h>

#include <algorithm>
#include <list>
#include <mutex>
#include <thread>

#include "base/text.h"
#include "host/setup/link_names.h"

namespace rdmastat::host {

// Sockets that no job is using.
class Machine::Sockets {
public:
    explicit Sockets(netlink::Connector connector) : connector_(std::move(connector)) {}

    const netlink::Connector& connector() const { return connector_; }

    template <class Use>
    void lend(Use use) {
        std::list<netlink::Client> borrowed;
        std::unique_lock lock(mutex_);
        if (idle_.empty()) idle_.emplace_back(connector_);
        borrowed.splice(borrowed.end(), idle_, idle_.begin());
        lock.unlock();
        use(borrowed.front());
        lock.lock();
        idle_.splice(idle_.begin(), borrowed);
    }

private:
    const netlink::Connector connector_;
    std::mutex mutex_;
    std::list<netlink::Client> idle_;
};

Machine::Machine(const netlink::Connector& connector, Clock& clock, std::string sysfs, std::string procfs)
    : clock_(clock),
      sysfs_(std::move(sysfs)),
      procfs_(std::move(procfs)),
      rdma_(connector),
      sockets_(std::make_shared<Sockets>(connector)) {}

Machine Machine::another() const { return {sockets_->connector(), clock_, sysfs_, procfs_}; }

Sources Machine::sources(const std::optional<std::string>& other_sysfs) const {
    return {other_sysfs.value_or(sysfs_), other_sysfs.has_value(), procfs_, &clock_,
            other_sysfs ? nullptr : ask_agent_};
}

std::vector<Link> Machine::select(const LinkSelection& typed) {
    const LinkSelection selection = resolve_link_names(typed, sources());
    const std::vector<Link> present = list_ports(rdma(), sources(), selection.in_all_namespaces);
    selection.require_matches(present);
    return selection.among(present);
}

std::string Machine::lateness(const ReadBounds& limits) {
    return cat("the device did not answer in time",
               limits.each ? cat(" (", compact(in_seconds(*limits.each)), " s)") : "");
}

void Machine::run(const std::vector<Link>& links, const ReadBounds& limits,
                  std::function<void(size_t, netlink::Client&)> work,
                  std::function<void(size_t, bool)> finish) {
    // A job that runs on this thread needs no socket of its own, and does not outlive the machine.
    netlink::Client* const own = limits.are_timed() ? nullptr : &rdma_;
    const auto with_socket = [work = std::move(work), sockets = sockets_, own,
                              caller = std::this_thread::get_id()](size_t job) {
        if (own != nullptr && std::this_thread::get_id() == caller) return work(job, *own);
        sockets->lend([&](netlink::Client& rdma) { work(job, rdma); });
    };
    // The index outlives a rename. The list of devices has a link without a name.
    const auto key_of = [&](size_t job) {
        return links[job].device.empty() ? "" : cat(links[job].device_index);
    };
    pool_.run({links.size(), key_of, with_socket, std::move(finish)}, limits);
}

std::vector<Link> list_ports(netlink::Client& rdma, const Sources& sources, bool in_all_namespaces,
                             const std::vector<Link>& earlier) {
    std::vector<Link> links = rdma.links();
    // In shared mode every namespace lists every device.
    if (!in_all_namespaces || !is_netns_mode_exclusive(sources.sysfs)) return links;
    for (Link& link : links_elsewhere(rdma, sources.procfs, earlier)) {
        // A device that moves meanwhile is in two lists.
        std::erase_if(links, [&](const Link& other) {
            return other.device_index == link.device_index && other.port == link.port;
        });
        links.push_back(std::move(link));
    }
    std::ranges::stable_sort(links, {}, &Link::device_index);
    return links;
}

bool has_drivers(const Sources& sources) {
    struct statfs system {};
    return statfs((sources.sysfs + "/class/infiniband").c_str(), &system) == 0 &&
           system.f_type == SYSFS_MAGIC;
}

}  // namespace rdmastat::host
