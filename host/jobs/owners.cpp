#include "host/jobs/owners.h"

#include <algorithm>
#include <set>

#include "host/hw_counters.h"

namespace rdmastat::host {
namespace {

bool is_nameless(const Owner& owner) { return !owner.thread && !owner.kernel_module; }

std::optional<uint32_t> only_one_of(const std::set<uint32_t>& pids) {
    return pids.size() == 1 ? std::optional(*pids.begin()) : std::nullopt;
}

// The processes that have made something in each verbs context. There can be several, after a fork or an
// import.
class ContextUsers {
public:
    ContextUsers(netlink::Client& rdma, const Link& link, const std::vector<QueuePair>& qps,
                 ProcessTable& processes) {
        using enum netlink::ObjectKind;
        for (const netlink::ObjectKind kind : {kContext, kProtectionDomain, kCompletionQueue}) {
            // Older kernels do not list contexts.
            const auto objects = unless_invalid([&] { return rdma.verbs_objects(link, kind); });
            if (!objects) continue;
            for (const auto& [context, domain, owner] : *objects) {
                if (context && domain) context_of_domain_[*domain] = *context;
                if (context && owner.thread) users_[*context].insert(processes.process_of(*owner.thread));
            }
        }
        for (const QueuePair& qp : qps) {
            const std::optional<uint32_t> context = context_of(qp);
            if (context && qp.owner.pid) users_[*context].insert(*qp.owner.pid);
        }
    }

    std::optional<uint32_t> only_user_beside(const QueuePair& qp) {
        const std::optional<uint32_t> context = context_of(qp);
        return context ? only_one_of(users_[*context]) : std::nullopt;
    }

private:
    std::optional<uint32_t> context_of(const QueuePair& qp) const {
        if (!qp.protection_domain) return std::nullopt;
        const auto found = context_of_domain_.find(*qp.protection_domain);
        return found == context_of_domain_.end() ? std::nullopt : std::optional(found->second);
    }

    std::map<uint32_t, uint32_t> context_of_domain_;
    std::map<uint32_t, std::set<uint32_t>> users_;
};

// `process_of_qp` lacks QPs that are newer than it, which say nothing.
void name_holders(CounterSet& set, const std::map<uint32_t, std::optional<uint32_t>>& process_of_qp) {
    std::set<uint32_t> pids;
    bool has_unknown = false;
    for (const uint32_t qp : set.qps) {
        const auto found = process_of_qp.find(qp);
        if (found == process_of_qp.end()) continue;
        has_unknown |= !found->second;
        if (found->second) pids.insert(*found->second);
    }
    set.owner.pid = has_unknown ? std::nullopt : only_one_of(pids);
    if (!set.owner.pid) set.sharers.assign(pids.begin(), pids.end());
}

// By hand, a QP of any process can join a set.
bool has_same_holders(const SetSample& old, const SetSample& now, bool is_by_pid) {
    if (old.set.id != now.set.id || old.link != now.link) return false;
    if (!is_by_pid) return old.set.qps == now.set.qps;
    return std::ranges::find_first_of(old.set.qps, now.set.qps) != old.set.qps.end();
}

}  // namespace

std::vector<QueuePair> read_owned_qps(netlink::Client& rdma, const Link& link, ProcessTable& processes) {
    std::vector<QueuePair> qps = rdma.queue_pairs(link);
    for (QueuePair& qp : qps)
        qp.owner.pid = qp.owner.thread ? std::optional(processes.process_of(*qp.owner.thread)) : std::nullopt;
    if (std::ranges::none_of(qps, is_nameless, &QueuePair::owner)) return qps;

    ContextUsers users(rdma, link, qps, processes);
    for (QueuePair& qp : qps) {
        if (is_nameless(qp.owner)) qp.owner.pid = users.only_user_beside(qp);
    }
    return qps;
}

bool is_anchor(const QueuePair& qp, const ProcessTable& processes) {
    return qp.state == kResetState && qp.owner.pid && processes.command_of(*qp.owner.pid) == "rdmastat";
}

void name_set_owners(netlink::Client& rdma, std::vector<SetSample>& sets, ProcessTable& processes,
                     const std::function<std::vector<QueuePair>()>& qps,
                     const std::vector<SetSample>& earlier) {
    // Only the port's mode tells the set of an ended thread from one that is by type. The kernel does not
    // turn a mode on while there are sets, so they are all of the present one.
    const bool is_by_pid =
        std::ranges::any_of(sets, [](const SetSample& sample) { return is_nameless(sample.set.owner); }) &&
        unless_invalid([&] { return rdma.auto_mode(sets.front().link); }).value_or(AutoMode{}).by_pid;
    std::vector<CounterSet*> nameless;
    for (SetSample& sample : sets) {
        Owner& owner = sample.set.owner;
        owner.pid = owner.thread ? std::optional(processes.process_of(*owner.thread)) : std::nullopt;
        if (!is_nameless(owner)) continue;
        // Listing QPs costs a firmware query for each.
        const auto known = std::ranges::find_if(
            earlier, [&](const SetSample& old) { return has_same_holders(old, sample, is_by_pid); });
        if (known != earlier.end()) {
            owner.pid = known->set.owner.pid;
            sample.set.sharers = known->set.sharers;
        } else if (is_by_pid || !sample.set.qp_type) {
            nameless.push_back(&sample.set);
        }
    }
    if (!nameless.empty()) {
        std::map<uint32_t, std::optional<uint32_t>> process_of_qp;
        for (const QueuePair& qp : unless_invalid(qps).value_or(std::vector<QueuePair>{})) {
            if (!is_anchor(qp, processes)) process_of_qp[qp.number] = qp.owner.pid;
        }
        for (CounterSet* set : nameless) name_holders(*set, process_of_qp);
    }
    for (SetSample& sample : sets) {
        Owner& owner = sample.set.owner;
        if (owner.pid && owner.pid != owner.thread) owner.command = processes.command_of(*owner.pid);
    }
}

}  // namespace rdmastat::host
