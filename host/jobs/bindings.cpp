#include "host/jobs/bindings.h"

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "host/hw_counters.h"

namespace rdmastat::host {
namespace {

std::string no_such_qp(std::string_view numbers) {
    return cat("there is no QP ", numbers, " on this port; 'rdma resource show qp' lists them");
}

// What a change that stopped part-way did do.
std::string progress(const std::vector<uint32_t>& done, std::string_view verb,
                     std::optional<uint32_t> set_id) {
    if (done.empty()) return "";
    return cat("; lqpn ", NumberSet::of(done).text(), done.size() == 1 ? " was " : " were ", verb,
               " counter ", set_id.value_or(0));
}

// The message of the error that `check` throws, if it does.
template <class Check>
std::optional<std::string> objection(Check check) {
    try {
        check();
        return std::nullopt;
    } catch (const Error& error) {
        return error.what();
    }
}

}  // namespace

std::vector<uint32_t> Bindings::qps_numbered(const NumberSet& numbers) {
    if (numbers.size() == 1) return {numbers.ranges().front().first};
    std::vector<uint32_t> found;
    for (const QueuePair& qp : qps_of_port()) {
        // A driver's own QP may lie among those of a process, and cannot share their set.
        const bool is_internal = qp.subtype && qp.owner.kernel_module;
        if (numbers.contains(qp.number) && !is_internal) found.push_back(qp.number);
    }
    for (const NumberSet::Range& range : numbers.ranges()) {
        if (std::ranges::none_of(found, [&](uint32_t qp) { return range.contains(qp); }))
            throw Error(no_such_qp(range.text()));
    }
    return found;
}

uint32_t Bindings::bind(const std::vector<uint32_t>& qps, std::optional<uint32_t> set_id) {
    if (qps.size() > 1) check_can_bind(qps, set_id);
    for (const uint32_t qp : qps) {
        try {
            set_id = rdma_.bind(link_, qp, set_id);
        } catch (const netlink::Refusal& refusal) {
            if (refusal.code() == EPERM) throw;
            const std::string reason = explain_bind(refusal, qp, set_id);
            const std::string left = undo();
            throw Error(cat(reason, left, left.empty() && qps.size() > 1 ? "; nothing was bound" : ""));
        }
        made_[qp] = *set_id;
    }
    return set_id.value();
}

void Bindings::bind_living(const std::vector<uint32_t>& qps) {
    std::optional<uint32_t> set_id;
    for (size_t i = 0; i < qps.size();) {
        try {
            set_id = rdma_.bind(link_, qps[i], set_id);
            made_[qps[i++]] = *set_id;
        } catch (const netlink::Refusal& refusal) {
            if (refusal.code() == EPERM) throw;
            if (refusal.code() != ENOENT) throw Error(explain_bind(refusal, qps[i], set_id));
            // The set may be what has gone, with all QPs before this one.
            if (set_id && !set_exists(*set_id)) {
                set_id.reset();
            } else {
                ++i;
            }
        }
    }
}

bool Bindings::unbind_living(uint32_t qp, uint32_t set_id) {
    try {
        rdma_.unbind(link_, qp, set_id);
        return true;
    } catch (const netlink::Refusal& refusal) {
        if (refusal.code() == ENOENT) return false;
        if (refusal.code() == EPERM) throw;
        throw Error(explain_unbind(refusal, qp, set_id));
    }
}

std::string Bindings::undo() {
    std::vector<uint32_t> left;
    for (const auto& [qp, set_id] : std::exchange(made_, {})) {
        if (objection([&, qp = qp, set_id = set_id] { unbind_living(qp, set_id); })) left.push_back(qp);
    }
    return left.empty() ? ""
                        : cat("; lqpn ", NumberSet::of(left).text(), " on ", link_.name(),
                              " could not be unbound again");
}

void Bindings::unbind(const std::vector<uint32_t>& qps, uint32_t set_id) {
    if (qps.size() > 1) check_can_unbind(qps, set_id);
    std::vector<uint32_t> done;
    for (const uint32_t qp : qps) {
        try {
            rdma_.unbind(link_, qp, set_id);
        } catch (const netlink::Refusal& refusal) {
            if (refusal.code() == EPERM) throw;
            throw Error(explain_unbind(refusal, qp, set_id) + progress(done, "unbound from", set_id));
        }
        done.push_back(qp);
    }
}

void Bindings::unbind_all(uint32_t set_id) {
    check_port_and_set(set_id);
    std::vector<uint32_t> candidates;
    try {
        if (const auto set = rdma_.counter_set(link_, set_id)) candidates = set->qps;
    } catch (const netlink::Refusal& refusal) {
        if (refusal.code() != EMSGSIZE) throw;
        // The set is too large to be sent, but the kernel unbinds a QP only from the set that holds it.
        for (const QueuePair& qp : qps_of_port()) candidates.push_back(qp.number);
    }
    std::vector<uint32_t> done;
    std::string reason = "QPs were bound to it meanwhile";
    for (const uint32_t qp : candidates) {
        try {
            rdma_.unbind(link_, qp, set_id);
            done.push_back(qp);
        } catch (const netlink::Refusal& refusal) {
            if (refusal.code() == EPERM) throw;
            if (refusal.code() != EINVAL && refusal.code() != ENOENT) reason = refusal.what();
        }
    }
    // A set goes with its last QP.
    if (set_exists(set_id))
        throw Error(
            cat("counter ", set_id, " still holds QPs: ", reason, progress(done, "unbound from", set_id)));
}

std::vector<QueuePair> Bindings::qps_of_port() {
    std::vector<QueuePair> qps = rdma_.queue_pairs(link_);
    std::erase_if(qps, [&](const QueuePair& qp) { return qp.port.value_or(link_.port) != link_.port; });
    return qps;
}

bool Bindings::set_exists(uint32_t set_id) {
    try {
        return rdma_.counter_set(link_, set_id).has_value();
    } catch (const netlink::Refusal& refusal) {
        if (refusal.code() == EMSGSIZE) return true;
        throw;
    }
}

Bindings::Holders Bindings::holders() {
    const netlink::CounterSets found = rdma_.counter_sets(link_);
    Holders result{{}, !found.cut_short};
    for (const CounterSet& set : found.sets) {
        for (const uint32_t qp : set.qps) result.set_of_qp[qp] = set.id;
    }
    return result;
}

void Bindings::check_port_and_set(std::optional<uint32_t> set_id) {
    if (with_statistics(rdma_, link_, [&] { return rdma_.auto_mode(link_); }).is_on()) {
        throw Error(
            cat("auto mode is on, which rules out binding and unbinding by hand; first run 'qp set link ",
                link_.name(), " auto off'"));
    }
    if (set_id && !set_exists(*set_id))
        throw Error(cat("there is no counter ", *set_id, " on this port; 'qp show' lists them"));
}

void Bindings::check_can_bind(const std::vector<uint32_t>& qps, std::optional<uint32_t> set_id) {
    check_port_and_set(set_id);
    const Holders bound = holders();
    for (const uint32_t qp : qps) {
        const auto holder = bound.set_of_qp.find(qp);
        if (holder == bound.set_of_qp.end()) continue;
        throw Error(cat("QP ", qp, " is already bound to counter ", holder->second,
                        "; first run 'qp unbind link ", link_.name(), " cntn ", holder->second, " lqpn ", qp,
                        "'"));
    }
}

void Bindings::check_can_unbind(const std::vector<uint32_t>& qps, uint32_t set_id) {
    check_port_and_set(set_id);
    const Holders bound = holders();
    for (const uint32_t qp : qps) {
        const auto holder = bound.set_of_qp.find(qp);
        if (holder == bound.set_of_qp.end()) {
            if (bound.complete) throw Error(cat("QP ", qp, " is not bound to any counter"));
        } else if (holder->second != set_id) {
            throw Error(cat("QP ", qp, " is bound to counter ", holder->second, ", not ", set_id));
        }
    }
}

std::string Bindings::explain_bind(const netlink::Refusal& refusal, uint32_t qp,
                                   std::optional<uint32_t> set_id) {
    if (auto reason = objection([&] { check_can_bind({qp}, set_id); })) return *reason;
    const std::string start = cat("cannot bind QP ", qp, ": ");
    switch (refusal.code()) {
        case ENOENT: return no_such_qp(cat(qp));
        case EOPNOTSUPP: return start + "the driver has no QP counters";
        case ENOMEM:
            if (!holders().complete)
                return start + "it may be bound to a counter set that is too large to list";
            return start + "the driver has no QP counters (Soft-RoCE has none), or has run out of them";
        case EINVAL:
            return start +
                   "it belongs to another port or is still in RESET, or kernel and user QPs would share a "
                   "counter";
        default: return start + refusal.what();
    }
}

std::string Bindings::explain_unbind(const netlink::Refusal& refusal, uint32_t qp, uint32_t set_id) {
    if (auto reason = objection([&] { check_port_and_set(set_id); })) return *reason;
    if (refusal.code() == ENOENT) return no_such_qp(cat(qp));
    if (auto reason = objection([&] { check_can_unbind({qp}, set_id); })) return *reason;
    if (refusal.code() == EINVAL) return cat("QP ", qp, " is not bound to counter ", set_id);
    return cat("cannot unbind QP ", qp, ": ", refusal.what());
}

}  // namespace rdmastat::host
