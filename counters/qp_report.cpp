#include "counters/qp_report.h"

#include <algorithm>
#include <array>
#include <map>
#include <tuple>
#include <unordered_map>
#include <utility>

#include "base/text.h"

namespace rdmastat {
namespace {

Trouble trouble_of(const CounterKey& key) {
    if (key.role() == Role::kRetriesExceeded) return Trouble::kGaveUp;
    if (key.role() == Role::kRetransmissions) return Trouble::kResends;
    if (is_error(key.kind())) return Trouble::kErrors;
    return key.kind() == Kind::kCongestion ? Trouble::kCongestion : Trouble::kNone;
}

std::optional<Progress> progress_of(const QueuePair& qp, const QueuePair* before) {
    // Its number may have been given away again.
    if (before == nullptr || before->remote_number != qp.remote_number || before->owner.pid != qp.owner.pid)
        return Progress::kNew;
    if (!qp.send_psn) return std::nullopt;
    if (before->send_psn != qp.send_psn || before->receive_psn != qp.receive_psn) return Progress::kMoving;
    return qp.receive_psn ? Progress::kIdle : Progress::kNotSending;
}

}  // namespace

std::string QpEnd::link_name() const { return port ? cat(device, '/', *port) : device; }

std::string_view name_of(Progress progress) {
    return std::array{"moving", "idle", "not-sending", "new"}.at(static_cast<size_t>(progress));
}

std::shared_ptr<const CountedSet> CountedSet::of(uint32_t id, size_t qps, SetCounters counted) {
    std::map<Trouble, uint64_t> events;
    const auto add = [&](const CounterKey& key, uint64_t amount) {
        if (amount > 0 && trouble_of(key) != Trouble::kNone) events[trouble_of(key)] += amount;
    };
    if (counted.moved) {
        for (const Change& change : counted.moved->changes) add(change, change.amount.delta);
    } else {
        for (const Reading& reading : readings_of({.hw = counted.counters})) add(reading, reading.value);
    }
    CountedSet set{id, qps, std::move(counted)};
    if (!events.empty()) std::tie(set.trouble, set.events) = *events.begin();
    return std::make_shared<const CountedSet>(std::move(set));
}

Trouble QpReport::trouble() const {
    if (state == "ERR" || state == "SQE") return Trouble::kFailed;
    return set ? set->trouble : Trouble::kNone;
}

std::vector<QpReport> qp_reports_of(const DeviceUsage& usage, const DeviceUsage* earlier,
                                    const Origin& origin) {
    std::unordered_map<uint32_t, std::shared_ptr<const CountedSet>> set_of_qp;
    std::vector<SetCounters> counted = counters_of(usage.sets, earlier != nullptr ? &earlier->sets : nullptr);
    for (size_t i = 0; i < counted.size(); ++i) {
        const CounterSet& set = usage.sets[i].set;
        const auto qps =
            std::ranges::count_if(set.qps, [&](uint32_t qp) { return !usage.anchors.contains(qp); });
        const auto shared = CountedSet::of(set.id, static_cast<size_t>(qps), std::move(counted[i]));
        for (const uint32_t qp : set.qps) set_of_qp[qp] = shared;
    }
    std::unordered_map<uint32_t, const QueuePair*> before;
    if (earlier != nullptr) {
        for (const QueuePair& qp : earlier->qps) before[qp.number] = &qp;
    }

    std::vector<QpReport> reports;
    for (const QueuePair& qp : usage.qps) {
        QpReport& report = reports.emplace_back();
        report.end = {origin.host, usage.links.front().device, qp.port, qp.number};
        report.time = origin.time;
        report.netns = usage.links.front().netns;
        report.type = qp.type_name();
        report.state = qp.state_name();
        if (qp.owner.pid) report.process = usage.processes.at(*qp.owner.pid);
        report.thread = qp.owner.thread;
        if (qp.remote_number != 0U) report.remote_number = qp.remote_number;
        report.send_psn = qp.send_psn;
        report.receive_psn = qp.receive_psn;
        if (const auto found = usage.addresses.find(qp.number); found != usage.addresses.end())
            report.addresses = found->second;
        if (earlier != nullptr) report.progress = progress_of(qp, before[qp.number]);
        report.set = set_of_qp[qp.number];
        report.may_be_bound =
            !report.set && qp.port && std::ranges::count(usage.cut_short, *qp.port, &Link::port) > 0;
    }
    return reports;
}

// The QPs of a set stay together, and among those without trouble the moving come before the idle.
void sort_worst_first(std::vector<QpReport>& qps) {
    const auto rank = [](const QpReport& qp) {
        const bool has_counted = qp.set && qp.set->trouble != Trouble::kNone;
        return std::tuple(qp.trouble(), has_counted ? qp.set->trouble : Trouble::kNone,
                          has_counted ? UINT64_MAX - qp.set->events : 0, has_counted ? qp.set->id : 0,
                          qp.progress != Progress::kMoving);
    };
    std::ranges::stable_sort(qps, {}, rank);
}

}  // namespace rdmastat
