#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <vector>

#include "base/time_budget.h"
#include "counters/own_count.h"
#include "counters/usage.h"
#include "host/jobs/anchor.h"
#include "host/jobs/process_table.h"
#include "netlink/client.h"

namespace rdmastat::host {

// Binds the QPs that some processes make on one device as they appear, and adds up what they count.
//
// Auto mode would miss no packet, but it also binds everybody else's QPs, and its sets end with their QPs.
class QpFollower {
public:
    struct Hooks {
        std::function<bool(uint32_t pid, ProcessTable&)> is_own;
        std::function<void(const Link&, uint32_t set_id)> on_new_set;
    };

    QpFollower(netlink::Client& rdma, const std::vector<Link>& ports, Sources sources, Hooks hooks);

    // To be called many times a second. Mostly it only asks how many QPs there are.
    void look();

    // Unbinds everything, and gives a count for each port on which they had a QP.
    std::vector<OwnCount> finish();

    // What has gone wrong, each thing once.
    const std::set<std::string>& problems() const { return problems_; }

private:
    struct OwnSet {
        Anchor anchor;
        uint32_t id = 0;
        std::optional<SetSample> last = std::nullopt;
        size_t qps = 0;
    };
    struct Port {
        OwnCount count;
        std::vector<OwnSet> sets = {};
        SetCounters total = {};
        std::set<uint32_t> bound = {};  // These two hold only living QPs.
        std::set<uint32_t> missed = {};
        std::set<uint32_t> other_pids = {};
        std::optional<Nanoseconds> first_binding = std::nullopt;
    };

    void list();
    void follow(Port& port, const std::set<uint32_t>& own);
    std::set<uint32_t> read_sets(Port& port);
    OwnSet& set_with_room(Port& port);
    void miss(Port& port, uint32_t qp, const std::string& reason);

    netlink::Client& rdma_;
    Sources sources_;
    Hooks hooks_;
    std::vector<Port> ports_;
    std::set<std::string> problems_;

    TimeBudget budget_;
    Nanoseconds cost_{};  // Of the last listing.
    Nanoseconds listed_at_{};
    Nanoseconds up_to_date_at_;
    std::optional<uint64_t> known_qps_;  // Absent while one of ours has no port yet.
};

}  // namespace rdmastat::host
