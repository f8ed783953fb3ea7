#include "host/link_tracker.h"

#include <algorithm>

#include "base/text.h"
#include "host/roles.h"
#include "host/sysfs.h"

namespace rdmastat::host {

// The list waits for a lock that a hanging device may hold.
std::vector<Link> LinkTracker::present() const {
    const auto list = [sources = sources_, selection = selection_,
                       earlier = selection_.in_all_namespaces ? classified_ : std::vector<Link>{}](
                          netlink::Client& rdma, const Link&) {
        if (!sources.sysfs_only) return list_ports(rdma, sources, selection.in_all_namespaces, earlier);
        return links_in_sysfs(sources.sysfs, [&](const std::string& device) {
            return std::ranges::any_of(selection.excluded, [&](const LinkPattern& pattern) {
                return !pattern.port && pattern.matches_device(device);
            });
        });
    };
    Outcome<std::vector<Link>> outcome = std::move(machine_.read_each({Link{}}, limits_, list).front());
    if (outcome.value) return std::move(*outcome.value);
    throw Error(outcome.failure == Machine::lateness(limits_) ? std::string(kListIsLate) : outcome.failure);
}

std::vector<Link> LinkTracker::select(const std::vector<Link>& present) {
    decltype(known_) known;
    std::vector<Link> selected;
    for (const Link& link : present) {
        Verdict verdict = selection_.contains(link) ? Verdict::kWanted : Verdict::kUnwanted;
        if (selection_.excludes(link)) verdict = Verdict::kExcluded;

        const std::pair key(link.device_index, link.port);
        if (const auto found = known_.find(key); found != known_.end()) {
            // In a copied tree a new folder may get an old one's inode, but then the old name is still there.
            const Memory& memory = found->second;
            const bool is_same_device = !sources_.sysfs_only || memory.device == link.device ||
                                        std::ranges::count(present, memory.device, &Link::device) == 0;
            if (is_same_device) verdict = std::max(verdict, memory.verdict);
        }
        known.emplace(key, Memory{link.device, verdict});
        if (verdict == Verdict::kWanted) selected.push_back(link);
    }
    known_ = std::move(known);
    return selected;
}

// Finding out may wait for a driver too. A device that does not answer keeps what it had, and is asked again.
void LinkTracker::classify_anew(const std::vector<Link>& present, const std::vector<Link>& selected) {
    // Bonds and representors change without a change of the list.
    constexpr std::chrono::seconds kLifetime(60);
    classes_expire_ = machine_.clock().uptime() + kLifetime;
    std::map<std::string, PortClass> former;
    for (Link& link : std::exchange(classified_, present)) former[link.name()] = std::move(link.port_class);
    for (Link& link : classified_) link.port_class = std::move(former[link.name()]);

    const auto ports = std::make_shared<std::map<std::string, std::vector<Link>>>();
    for (const Link& link : classified_) (*ports)[link.device].push_back(link);
    std::vector<Link> devices;
    for (const std::vector<Link>& group : by_device(selected)) devices.push_back(group.front());
    const auto read = [ports, sysfs = sources_.sysfs](netlink::Client&, const Link& device) {
        std::vector<Link> links = ports->at(device.device);
        classify(links, sysfs_of(device, sysfs));
        return links;
    };
    machine_.read_each(devices, limits_, read, [&](Outcome<std::vector<Link>> outcome) {
        if (outcome.value) {
            std::ranges::move(*outcome.value, std::ranges::find(classified_, outcome.value->front()));
        } else {
            classes_expire_ = {};
        }
    });
}

std::vector<Link> LinkTracker::choose_from(const std::vector<Link>& present) {
    std::vector<Link> selected = select(present);
    if (present != classified_ || machine_.clock().uptime() >= classes_expire_)
        classify_anew(present, selected);
    auto source = classified_.begin();
    for (Link& link : selected) {
        source = std::find(source, classified_.end(), link);
        link.port_class = source->port_class;
    }
    std::vector<Link> kept = selection_.within_filter(selected);
    passed_over_.clear();
    for (const Link& link : selected) {
        if (link.port_class.port_filter > selection_.port_filter && std::ranges::count(kept, link) == 0)
            passed_over_.push_back(link.name());
    }
    return kept;
}

std::optional<std::string> LinkTracker::namespace_of(const Link& link) const {
    if (!is_netns_mode_exclusive(sources_.sysfs)) return std::nullopt;
    const auto list = [sources = sources_](netlink::Client& rdma, const Link&) {
        if (sources.sysfs_only) throw Error("a copy has no other namespaces");
        return links_elsewhere(rdma, sources.procfs, {});
    };
    if (const auto elsewhere = machine_.read_each({Link{}}, limits_, list).front().value) {
        const auto found = std::ranges::find(*elsewhere, link.device_index, &Link::device_index);
        if (found != elsewhere->end()) return found->netns->text();
    }
    // Without the right to look: a function's folder of devices goes with its last, so an empty one hides
    // some.
    const Folder devices(cat(sources_.sysfs, "/bus/pci/devices/",
                             link.port_class.pci_address.value_or("none"), "/infiniband"));
    if (!sources_.sysfs_only && devices && devices.names().empty()) return "another network namespace";
    return std::nullopt;
}

std::map<std::string, std::string> LinkTracker::whereabouts(const std::vector<PortPair>& ports) const {
    std::map<std::string, std::string> places;
    for (const PortPair& pair : ports) {
        if (pair.after != nullptr || !pair.before->link.port_class.is_link()) continue;
        if (auto place = namespace_of(pair.before->link))
            places[pair.before->link.device] = std::move(*place);
    }
    return places;
}

bool LinkTracker::has_hidden_namespaces() const {
    return !selection_.in_all_namespaces && is_netns_mode_exclusive(sources_.sysfs);
}

std::vector<Link> LinkTracker::current() { return choose_from(present()); }

std::vector<Link> LinkTracker::first() {
    const std::vector<Link> all = present();
    if (all.empty())
        throw Error(sources_.sysfs_only
                        ? cat("there are no RDMA devices in ", sources_.sysfs, "/class/infiniband")
                        : "there are no RDMA devices");
    selection_.require_matches(all);
    std::vector<Link> selected = choose_from(all);
    if (selected.empty())
        throw Error(passed_over_.empty() ? "every RDMA port is excluded"
                                         : "no RDMA port is a link; 'all' shows the others");
    return selected;
}

}  // namespace rdmastat::host
