#include "host/jobs/qp_follower.h"

#include <algorithm>
#include <cerrno>
#include <utility>

#include "base/text.h"
#include "host/jobs/bindings.h"
#include "host/jobs/counter_sets.h"
#include "host/jobs/owners.h"

namespace rdmastat::host {
namespace {

// A list costs a firmware query for each QP of the device. The advance is for a program's start.
constexpr double kListingShare = 0.02;
constexpr Nanoseconds kListingAdvance = std::chrono::seconds(1);

// One QP may take another's place, and a busy counter of 32 bits wraps in under a minute.
constexpr Nanoseconds kLongestWithoutListing = std::chrono::seconds(5);

}  // namespace

QpFollower::QpFollower(netlink::Client& rdma, const std::vector<Link>& ports, Sources sources, Hooks hooks)
    : rdma_(rdma),
      sources_(std::move(sources)),
      hooks_(std::move(hooks)),
      budget_(kListingShare, kListingAdvance),
      up_to_date_at_(sources_.clock->uptime()) {
    for (const Link& link : ports) ports_.push_back({OwnCount{link}});
}

void QpFollower::look() {
    const Link& device = ports_.front().count.link;
    try {
        const Nanoseconds now = sources_.clock->uptime();
        const uint64_t qps = rdma_.count_queue_pairs(device);
        if (qps == known_qps_) up_to_date_at_ = now;
        if ((qps == known_qps_ && now - listed_at_ < kLongestWithoutListing) || !budget_.allows(cost_, now))
            return;
        known_qps_ = qps;
        listed_at_ = now;
        list();
        up_to_date_at_ = now;
        budget_.spend(cost_);
    } catch (const Error& error) {
        // A QP that ends while it is listed may end the list too.
        known_qps_.reset();
        if (sources_.clock->uptime() - up_to_date_at_ > kLongestWithoutListing)
            problems_.insert(cat(device.device, ": cannot follow its QPs: ", error.what()));
    }
}

void QpFollower::list() {
    ProcessTable processes(sources_);
    const std::vector<QueuePair> qps = read_owned_qps(rdma_, ports_.front().count.link, processes);
    cost_ = sources_.clock->uptime() - listed_at_;
    std::map<uint32_t, bool> verdicts;
    std::map<uint32_t, std::set<uint32_t>> own;  // By port.
    for (const QueuePair& qp : qps) {
        if (qp.owner.kernel_module || is_anchor(qp, processes)) continue;
        const uint32_t pid = qp.owner.pid.value_or(0);
        const auto [verdict, is_new] = verdicts.try_emplace(pid);
        if (is_new) verdict->second = pid != 0 && hooks_.is_own(pid, processes);
        if (verdict->second && !qp.port) known_qps_.reset();
        if (verdict->second && qp.port) own[*qp.port].insert(qp.number);
        for (Port& port : ports_) {
            // A process that ends is nobody's for a moment, and one that starts may not be in its job yet.
            if (verdict->second) port.other_pids.erase(pid);
            if (!verdict->second && qp.port == port.count.link.port && !port.bound.contains(qp.number))
                port.other_pids.insert(pid);
        }
    }
    for (Port& port : ports_) follow(port, own[port.count.link.port]);
}

// Returns the QPs that are in any set of the port.
std::set<uint32_t> QpFollower::read_sets(Port& port) {
    const Nanoseconds start = sources_.clock->uptime();
    SetSamples found = sample_counter_sets(rdma_, port.count.link, {}, sources_);
    cost_ += sources_.clock->uptime() - start;
    if (found.cut_short) problems_.insert(cat(port.count.link.name(), ": ", kCounterSetTooLarge));
    std::set<uint32_t> taken;
    for (const SetSample& sample : found.samples) taken.insert(sample.set.qps.begin(), sample.set.qps.end());

    std::vector<OwnSet> kept;
    for (OwnSet& set : port.sets) {
        const auto now = std::ranges::find_if(found.samples, [&](const SetSample& sample) {
            return sample.set.id == set.id && std::ranges::count(sample.set.qps, set.anchor.qp()) > 0;
        });
        if (now == found.samples.end() && !found.cut_short) {
            problems_.insert(cat(port.count.link.name(), ": somebody has freed counter set ", set.id,
                                 ", and its last counts are lost"));
            continue;
        }
        if (now != found.samples.end()) {
            // A set begins at 0, and may gain counters with a QP.
            Counters before = now->set.counters;
            for (Counter& counter : before)
                counter.value = set.last ? value_of(set.last->set.counters, counter.name).value_or(0) : 0;
            const double seconds =
                in_seconds(now->uptime - (set.last ? set.last->uptime : port.first_binding.value_or(start)));
            add_to(port.total, {{},
                                difference(readings_of({.hw = before}),
                                           readings_of({.hw = now->set.counters}), seconds)});
            set.last = *now;
            set.qps = now->set.qps.size();
        }
        kept.push_back(std::move(set));
    }
    port.sets = std::move(kept);
    return taken;
}

QpFollower::OwnSet& QpFollower::set_with_room(Port& port) {
    for (OwnSet& set : port.sets) {
        if (set.qps < kMostQpsInSet) return set;
    }
    const Link& link = port.count.link;
    Anchor anchor(link.device);
    const uint32_t id = Bindings(rdma_, link).bind({anchor.qp()}, std::nullopt);
    hooks_.on_new_set(link, id);
    if (!port.first_binding) port.first_binding = sources_.clock->uptime();
    return port.sets.emplace_back(OwnSet{std::move(anchor), id});
}

void QpFollower::miss(Port& port, uint32_t qp, const std::string& reason) {
    port.missed.insert(qp);
    ++port.count.missed_qps;
    if (port.count.why_missed.empty()) port.count.why_missed = reason;
}

void QpFollower::follow(Port& port, const std::set<uint32_t>& own) {
    for (std::set<uint32_t>* known : {&port.bound, &port.missed})
        std::erase_if(*known, [&](uint32_t qp) { return !own.contains(qp); });
    if (own.empty() && port.sets.empty()) return;
    const std::set<uint32_t> taken = read_sets(port);
    std::set<uint32_t> in_own_sets;
    for (const OwnSet& set : port.sets) {
        if (set.last) in_own_sets.insert(set.last->set.qps.begin(), set.last->set.qps.end());
    }
    // Where no set can be had for one QP, there is none for the next.
    std::optional<std::string> no_set;
    for (const uint32_t qp : own) {
        if (in_own_sets.contains(qp) || port.missed.contains(qp)) continue;
        if (taken.contains(qp) || no_set) {
            port.count.qps -= port.bound.erase(qp);
            miss(port, qp, no_set.value_or("somebody else has bound them"));
            continue;
        }
        try {
            OwnSet& set = set_with_room(port);
            rdma_.bind(port.count.link, qp, set.id);
            ++set.qps;
            if (port.bound.insert(qp).second) ++port.count.qps;
            port.count.latest_binding =
                std::max(port.count.latest_binding, in_seconds(listed_at_ - up_to_date_at_));
        } catch (const netlink::Refusal& refusal) {
            if (!port.bound.contains(qp))
                miss(port, qp,
                     refusal.code() == ENOENT ? "they ended before they could be bound" : refusal.what());
        } catch (const Error& error) {
            miss(port, qp, no_set.emplace(error.what()));
        }
    }
}

std::vector<OwnCount> QpFollower::finish() {
    std::vector<OwnCount> counts;
    const auto attempt = [&](const Port& port, auto action) {
        try {
            action();
        } catch (const Error& error) {
            problems_.insert(cat(port.count.link.name(), ": ", error.what()));
        }
    };
    // QPs that have come in the last moment are at least known of.
    listed_at_ = sources_.clock->uptime();
    attempt(ports_.front(), [&] { list(); });
    for (Port& port : ports_) {
        if (!port.sets.empty()) attempt(port, [&] { read_sets(port); });
        for (const OwnSet& set : port.sets)
            attempt(port, [&] { Bindings(rdma_, port.count.link).unbind_all(set.id); });
        port.sets.clear();
        if (port.count.qps + port.count.missed_qps == 0) continue;
        OwnCount& count = counts.emplace_back(port.count);
        count.other_processes = port.other_pids.size();
        if (count.qps == 0) continue;
        count.moved = port.total.moved.value_or(Difference{});
        count.moved.seconds =
            in_seconds(listed_at_ - std::min(port.first_binding.value_or(listed_at_), listed_at_));
    }
    return counts;
}

}  // namespace rdmastat::host
