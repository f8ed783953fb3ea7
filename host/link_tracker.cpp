#include "host/link_tracker.h"

#include <algorithm>

#include "base/text.h"
#include "host/sysfs.h"

namespace rdmastat::host {

// The list waits for a lock that a hanging device may hold.
std::vector<Link> LinkTracker::present() const {
    const auto list = [sources = sources_, excluded = selection_.excluded](netlink::Client& rdma,
                                                                           const Link&) {
        if (!sources.sysfs_only) return rdma.links();
        return links_in_sysfs(sources.sysfs, [&](const std::string& device) {
            return std::ranges::any_of(excluded, [&](const LinkPattern& pattern) {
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

std::vector<Link> LinkTracker::current() { return select(present()); }

std::vector<Link> LinkTracker::first() {
    const std::vector<Link> all = present();
    if (all.empty())
        throw Error(sources_.sysfs_only
                        ? cat("there are no RDMA devices in ", sources_.sysfs, "/class/infiniband")
                        : "there are no RDMA devices");
    selection_.require_matches(all);
    std::vector<Link> selected = select(all);
    if (selected.empty()) throw Error("every RDMA port is excluded");
    return selected;
}

}  // namespace rdmastat::host
