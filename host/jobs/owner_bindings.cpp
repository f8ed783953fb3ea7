#include "host/jobs/owner_bindings.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "base/text.h"
#include "host/jobs/counter_sets.h"
#include "host/jobs/owners.h"
#include "model/job.h"

namespace rdmastat::host {
namespace {

// A QP names its set in 8 bits, and the drivers take the first few. The firmware may allow fewer.
constexpr size_t kMostSetsOfDevice = 252;

std::vector<uint32_t> sets_among(const std::map<uint32_t, uint32_t>& set_of_qp) {
    std::set<uint32_t> ids;
    for (const auto& [qp, id] : set_of_qp) ids.insert(id);
    return {ids.begin(), ids.end()};
}

// A missing privilege holds for every port, and stays the kernel's refusal.
bool is_unprivileged(const Error& error) {
    const auto* refusal = dynamic_cast<const netlink::Refusal*>(&error);
    return refusal != nullptr && refusal->code() == EPERM;
}

}  // namespace

OwnerBindings::OwnerBindings(netlink::Client& rdma, std::vector<Link> links, QpOwner owner,
                             ProcessTable processes)
    : rdma_(rdma), links_(std::move(links)), owner_(std::move(owner)), processes_(std::move(processes)) {}

std::string OwnerBindings::words() const {
    return owner_.pid ? cat("pid ", *owner_.pid) : cat("job ", shell_word(owner_.job.value_or("")));
}

std::string OwnerBindings::unless_ownerless() const {
    return ownerless_ == 0
               ? ""
               : cat(", unless among the ", plural(ownerless_, "QP"), " whose owner is not visible");
}

void OwnerBindings::find_qps(const std::vector<Link>& device) {
    std::map<uint32_t, bool> is_in_job;
    const auto is_owned = [&](const Owner& owner) {
        if (owner_.pid) return owner.pid == owner_.pid || owner.thread == owner_.pid;
        if (!owner.pid) return false;
        const auto [entry, is_new] = is_in_job.try_emplace(*owner.pid);
        if (is_new) {
            const std::optional<std::string> job = processes_.job_of(*owner.pid);
            entry->second = job && is_job(*job, owner_.job.value_or(""));
        }
        return entry->second;
    };
    const std::vector<QueuePair> qps = read_owned_qps(rdma_, device.front(), processes_);
    for (const Link& link : device) {
        Port port{Bindings(rdma_, link), {}};
        for (const QueuePair& qp : qps) {
            // A QP in RESET has no port yet.
            if (qp.port != link.port) continue;
            if (is_owned(qp.owner)) port.qps.push_back(qp.number);
            if (!qp.owner.pid && !qp.owner.kernel_module) ++ownerless_;
        }
        if (!port.qps.empty()) ports_.push_back(std::move(port));
    }
}

std::vector<uint32_t> OwnerBindings::qps_on_port() {
    find_qps(links_);
    if (!ports_.empty()) return ports_.front().qps;
    throw Error(cat("process ", owner_.pid.value_or(0), " has no QPs on this port", unless_ownerless(),
                    ownerless_ == 0 ? "" : "; 'lqpn' binds those"));
}

void OwnerBindings::plan(Port& port, bool each) const {
    port.bindings.check_port_and_set(std::nullopt);
    const Bindings::Holders holders = port.bindings.holders();
    if (!holders.complete) throw Error(std::string(kCounterSetTooLarge));
    std::map<uint32_t, size_t> sizes;
    for (const auto& [qp, id] : holders.set_of_qp) ++sizes[id];
    for (const uint32_t qp : port.qps) {
        const auto holder = holders.set_of_qp.find(qp);
        if (holder == holders.set_of_qp.end()) {
            if (port.new_sets.empty() || port.new_sets.back().size() == (each ? 1 : kMostQpsInSet))
                port.new_sets.emplace_back();
            port.new_sets.back().push_back(qp);
        } else if (each && sizes[holder->second] > 1) {
            throw Error(cat("QP ", qp, " shares counter set ", holder->second,
                            " with others; first run 'qp unbind ", words(), '\''));
        } else {
            ++port.bound_already;
        }
    }
}

// The ports of a device draw on the same sets.
void OwnerBindings::require_enough_sets(const std::vector<Link>& device) {
    size_t wanted = 0;
    for (const Port& port : ports_) {
        if (port.bindings.link().device == device.front().device) wanted += port.new_sets.size();
    }
    if (wanted == 0) return;
    size_t taken = 0;
    for (const Link& link : rdma_.links()) {
        if (link.device == device.front().device) taken += rdma_.counter_sets(link).sets.size();
    }
    if (taken + wanted <= kMostSetsOfDevice) return;
    throw Error(cat("this needs ", plural(wanted, "counter set"), ", and the adapter has at most ",
                    kMostSetsOfDevice - std::min(taken, kMostSetsOfDevice),
                    " left; leave out 'each', or take one pid at a time"));
}

std::vector<PortBinding> OwnerBindings::bind(bool each) {
    std::string place;
    try {
        for (const std::vector<Link>& device : by_device(links_)) {
            place = device.front().device;
            const size_t first = ports_.size();
            find_qps(device);
            for (size_t i = first; i < ports_.size(); ++i) {
                place = ports_[i].bindings.link().name();
                plan(ports_[i], each);
            }
            require_enough_sets(device);
        }
        for (Port& port : ports_) {
            place = port.bindings.link().name();
            for (const std::vector<uint32_t>& qps : port.new_sets) port.bindings.bind_living(qps);
        }
    } catch (const Error& error) {
        if (is_unprivileged(error)) throw;
        std::string left;
        for (Port& port : ports_) left += port.bindings.undo();
        throw Error(cat(place, ": ", error.what(), left.empty() ? "; nothing was bound" : left,
                        links_.size() > 1 ? cat(" ('exclude ", shell_word(place), "' leaves it out)") : ""));
    }
    if (ports_.empty())
        throw Error(
            cat(words(), " has no QPs on these links", unless_ownerless(), "; 'ps' lists those that have"));
    std::vector<PortBinding> result;
    for (const Port& port : ports_) {
        const std::map<uint32_t, uint32_t>& made = port.bindings.made();
        result.push_back({port.bindings.link(), made.size(), port.bound_already, sets_among(made)});
    }
    return result;
}

std::vector<PortBinding> OwnerBindings::unbind() {
    std::vector<PortBinding> result;
    const auto attempt = [](PortBinding& outcome, auto action) {
        try {
            action();
        } catch (const Error& error) {
            if (is_unprivileged(error)) throw;
            if (outcome.failure.empty()) outcome.failure = error.what();
        }
    };
    for (const std::vector<Link>& device : by_device(links_))
        attempt(result.emplace_back(PortBinding{device.front()}), [&] { find_qps(device); });
    for (Port& port : ports_) {
        PortBinding& outcome = result.emplace_back(PortBinding{port.bindings.link()});
        std::map<uint32_t, uint32_t> undone;
        attempt(outcome, [&] {
            const Bindings::Holders holders = port.bindings.holders();
            for (const uint32_t qp : port.qps) {
                const auto holder = holders.set_of_qp.find(qp);
                if (holder == holders.set_of_qp.end()) continue;
                if (port.bindings.unbind_living(qp, holder->second)) undone.insert(*holder);
            }
            if (!holders.complete) throw Error(std::string(kCounterSetTooLarge));
        });
        outcome.changed = undone.size();
        outcome.sets = sets_among(undone);
    }
    return result;
}

}  // namespace rdmastat::host
