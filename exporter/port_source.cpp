#include "exporter/port_source.h"

#include "base/text.h"
#include "host/counter_sets.h"
#include "host/hw_counters.h"
#include "host/usage.h"

namespace rdmastat::exporter {

PortSample PortSource::read_sample(netlink::Client& rdma, const Link& link, const Plan& plan) {
    static const host::Scope kScope{.known_netdev_only = true};
    if (!plan.keeps_files_open || opened_as_ != link.device) files_.reset();
    if (plan.keeps_files_open && !files_) files_.emplace(plan.sources.sysfs, link, Folder::Files::kKeptOpen);
    opened_as_ = link.device;
    PortSample sample = host::read_port(rdma, link, plan.sources, kScope, files_ ? &*files_ : nullptr);
    // The files may have been opened while the device came or went.
    if (!sample.failure.empty() || !sample.unreadable.empty() || sample.port_counters_hidden ||
        !sample.info.state)
        files_.reset();
    return sample;
}

PortReport PortSource::read(netlink::Client& rdma, const Link& link, const Plan& plan) {
    PortReport report;
    PortSample& sample = report.sample = read_sample(rdma, link, plan);
    const bool has_hw_counters = std::ranges::count(sample.readings, Source::kHw, &Reading::source) > 0;
    if (plan.sources.sysfs_only || !has_hw_counters) return report;
    try {
        report.optional_counters =
            host::unless_invalid([&] { return rdma.optional_counters(link); }).value_or(OptionalCounters{});
        read_sets(rdma, link, plan, report);
    } catch (const Error& error) {
        if (sample.failure.empty()) sample.failure = error.what();
    }
    return report;
}

PortSource::Counts PortSource::advance_sets(const std::vector<SetSample>& sets) {
    decltype(sets_) living;
    Counts counts;
    for (const auto& [link, uptime, set] : sets) {
        SetMemory& memory = living[set.id];
        if (const auto found = sets_.find(set.id);
            found != sets_.end() && is_same_set(found->second.set, set))
            memory = std::move(found->second);
        memory.set = set;
        SetCounts& now = counts[set.id];
        now.values = readings_of({.hw = set.counters});
        now.moved = memory.odometer.advance(now.values, uptime);
    }
    sets_ = std::move(living);
    return counts;
}

void PortSource::read_sets(netlink::Client& rdma, const Link& link, const Plan& plan, PortReport& report) {
    DeviceUsage usage;
    if (plan.with_processes) usage = host::read_usage(rdma, {link}, plan.sources);
    if (usage.qps.empty()) {
        host::SetSamples found = host::sample_counter_sets(rdma, link, {}, plan.sources);
        usage.sets = std::move(found.samples);
        if (found.cut_short) usage.cut_short.push_back(link);
    }
    if (!usage.cut_short.empty()) throw Error(std::string(host::kCounterSetTooLarge));
    const Counts counts = advance_sets(usage.sets);

    decltype(groups_) living;
    const auto totals_of = [&](const std::string& key, const std::vector<uint32_t>& ids) {
        const auto known = groups_.find(key);
        Totals totals = known != groups_.end() ? known->second : Totals{};
        const bool is_new = totals.empty();
        for (const uint32_t id : ids) {
            if (is_new) {
                for (const Reading& reading : counts.at(id).values) totals[reading.name] += reading.value;
            } else {
                for (const Change& change : counts.at(id).moved.changes)
                    totals[change.name] += change.amount.delta;
            }
        }
        return living[key] = ids.empty() ? Totals{} : totals;
    };

    std::map<std::string, std::vector<uint32_t>> by_type;
    for (const SetSample& sample : usage.sets)
        by_type[std::string(sample.set.qp_type ? name_of(*sample.set.qp_type) : "any")].push_back(
            sample.set.id);
    for (const auto& [type, ids] : by_type)
        report.qp_types.push_back({type, {}, 0, totals_of("type " + type, ids)});

    for (const Consumer& consumer : consumers_of(usage, nullptr, Grouping::kByProcess)) {
        if (!consumer.port || !consumer.process.pid) continue;
        report.processes.push_back({"", consumer.process, consumer.qps,
                                    totals_of(cat("pid ", *consumer.process.pid), consumer.own_sets)});
    }
    for (const Consumer& consumer : consumers_of(usage, nullptr, Grouping::kByJob)) {
        if (!consumer.port || !consumer.process.job) continue;
        report.jobs.push_back({*consumer.process.job,
                               {},
                               consumer.qps,
                               totals_of("job " + *consumer.process.job, consumer.own_sets)});
    }
    groups_ = std::move(living);
}

}  // namespace rdmastat::exporter
