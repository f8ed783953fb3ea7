#include "exporter/host/set_totals.h"

#include <algorithm>
#include <tuple>

#include "base/file.h"
#include "base/text.h"
#include "host/jobs/counter_sets.h"
#include "host/jobs/usage.h"

namespace rdmastat::exporter {

Totals SetTotals::Ledger::credit(const std::string& labels, const std::vector<uint32_t>& ids,
                                 const Sets& sets, std::optional<uint32_t> pid) {
    if (ids.empty()) return {};
    const auto [entry, is_new] = accounts_.try_emplace(labels);
    Account& account = entry->second;
    account.last_scrape = scrape_;
    account.pid = pid;
    for (const uint32_t id : ids) {
        const SetMemory& set = sets.at(id);
        if (is_new) {
            for (const Reading& reading : set.values) {
                if (reading.kind() != Kind::kGauge) account.totals[reading.name] += reading.value;
            }
        } else {
            for (const Change& change : set.tracker.step().changes)
                account.totals[change.name] += change.amount.delta;
        }
    }
    return account.totals;
}

// Processes that have ended are forgotten first, then whatever has been idle longest.
void SetTotals::Ledger::end_scrape(const std::string& procfs) {
    const uint64_t now = scrape_++;
    const auto is_idle = [&](const auto& entry) { return entry.second.last_scrape != now; };
    if (static_cast<size_t>(std::ranges::count_if(accounts_, is_idle)) <= kMostIdleGroups) return;

    std::vector<std::tuple<bool, uint64_t, std::string>> idle;
    for (const auto& entry : accounts_) {
        if (!is_idle(entry)) continue;
        const auto& [labels, account] = entry;
        idle.emplace_back(account.pid && exists(cat(procfs, '/', *account.pid)), account.last_scrape, labels);
    }
    std::ranges::sort(idle);
    idle.resize(idle.size() - kMostIdleGroups);
    for (const auto& [is_running, last_scrape, labels] : idle) accounts_.erase(labels);
}

SetTotals::PortMemory& SetTotals::memory_of(const Link& link) {
    constexpr size_t kMostPorts = 4096;
    PortMemory& memory = ports_[link.name()];
    memory.last_use = ++uses_;
    if (ports_.size() > kMostPorts)
        ports_.erase(
            std::ranges::min_element(ports_, {}, [](const auto& entry) { return entry.second.last_use; }));
    return memory;
}

void SetTotals::advance_sets(Sets& sets, const std::vector<SetSample>& samples) {
    Sets living;
    for (const auto& [link, uptime, set, misses_congestion] : samples) {
        SetMemory& memory = living[set.id];
        if (auto known = sets.extract(set.id);
            known && known.mapped().device_index == link.device_index && is_same_set(known.mapped().set, set))
            memory = std::move(known.mapped());
        memory.device_index = link.device_index;
        memory.set = set;
        memory.values = readings_of({.hw = set.counters});
        memory.tracker.advance(memory.values, uptime);
    }
    sets = std::move(living);
}

SetGroups SetTotals::advance(const Link& link, const DeviceUsage& usage, const std::string& procfs) {
    const std::vector<Consumer> processes = consumers_of(usage, nullptr, Grouping::kByProcess);
    const std::vector<Consumer> jobs = consumers_of(usage, nullptr, Grouping::kByJob);
    std::map<std::string, std::vector<uint32_t>> by_type;
    for (const SetSample& sample : usage.sets)
        by_type[std::string(sample.set.qp_type ? name_of(*sample.set.qp_type) : "any")].push_back(
            sample.set.id);

    const std::lock_guard lock(mutex_);
    PortMemory& port = memory_of(link);
    advance_sets(port.sets, usage.sets);
    SetGroups groups;
    for (const auto& [type, ids] : by_type)
        groups.qp_types.push_back({type, {}, 0, port.qp_types.credit(type, ids, port.sets)});
    for (const Consumer& consumer : processes) {
        const Process& process = consumer.process;
        if (!consumer.port || !process.pid) continue;
        const std::string labels =
            cat(*process.pid, '\0', process.command.value_or(""), '\0', process.job.value_or(""));
        groups.processes.push_back(
            {"", process, consumer.qps,
             port.processes.credit(labels, consumer.own_sets, port.sets, process.pid)});
    }
    for (const Consumer& consumer : jobs) {
        const std::optional<std::string>& job = consumer.process.job;
        if (!consumer.port || !job) continue;
        groups.jobs.push_back({*job, {}, consumer.qps, port.jobs.credit(*job, consumer.own_sets, port.sets)});
    }
    for (Ledger* ledger : {&port.qp_types, &port.processes, &port.jobs}) ledger->end_scrape(procfs);
    return groups;
}

SetGroups SetTotals::read(netlink::Client& rdma, const Link& link, const host::Sources& sources,
                          bool with_processes) {
    DeviceUsage usage;
    if (with_processes) usage = host::read_usage(rdma, {link}, sources);
    if (usage.qps.empty()) {
        host::SetSamples found = host::sample_counter_sets(rdma, link, {}, sources);
        usage.sets = std::move(found.samples);
        if (found.cut_short) usage.cut_short.push_back(link);
    }
    if (!usage.cut_short.empty()) throw Error(std::string(host::kCounterSetTooLarge));
    return advance(link, usage, sources.procfs);
}

}  // namespace rdmastat::exporter
