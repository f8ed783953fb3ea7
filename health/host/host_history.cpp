#include "health/host/host_history.h"

#include <algorithm>
#include <utility>

namespace rdmastat {
namespace {

bool has_declined(const PortFacts& then, const PortFacts& now) {
    return then.is_active() && (!now.is_active() || now.rate_gbps < then.rate_gbps);
}

}  // namespace

// VFs come and go with their pods.
bool HostHistory::has_expired(const Memory& memory, Nanoseconds uptime) const {
    const Nanoseconds lifetime =
        memory.best.link.port_class.is_link() ? lifetimes_.losses : lifetimes_.counts;
    return forgets_ || uptime - memory.last_well > lifetime;
}

std::vector<PortTracker::Step> HostHistory::advance(Snapshot now, Nanoseconds uptime) {
    std::vector<PortTracker::Step> steps = tracker_.advance(std::move(now));
    for (auto& [number, memory] : memories_) memory.now = nullptr;
    for (const PortTracker::Step& step : steps) {
        const PortSample& port = *step.port;
        const auto [entry, is_new] = memories_.try_emplace(step.number, Memory{{}, uptime});
        Memory& memory = entry->second;
        memory.now = &port;
        memory.best.link = port.link;
        memory.best.partly_read = port.partly_read;
        if (is_new || (port.failure.empty() &&
                       (!has_declined(memory.best.info, port.info) || has_expired(memory, uptime)))) {
            memory.best.info = port.info;
            memory.last_well = uptime;
        }
        if (step.change && counts_ == Counts::kKept) {
            Difference counted = step.change->difference;
            // A counter's first reading is its baseline, also if that comes late.
            std::erase_if(counted.changes, [&](const Change& change) {
                return change.amount.movement == Movement::kMissing &&
                       std::ranges::count(port.readings, change.name, &Reading::name) > 0;
            });
            memory.newer = sum_of(std::move(memory.newer), counted);
        }
        if (memory.newer.seconds >= in_seconds(lifetimes_.counts))
            memory.older = std::exchange(memory.newer, {});
    }
    std::erase_if(memories_, [&](const auto& entry) {
        const auto& [number, memory] = entry;
        const bool is_over = memory.now == nullptr &&
                             (has_expired(memory, uptime) ||
                              std::ranges::count(tracker_.latest().passed_over, memory.best.link.name()) > 0);
        if (is_over) tracker_.forget(number);
        return is_over;
    });
    forgets_ = false;
    return steps;
}

std::vector<std::pair<size_t, PortPair>> HostHistory::pairs() const {
    std::vector<std::pair<size_t, PortPair>> pairs;
    pairs.reserve(memories_.size());
    for (const auto& [number, memory] : memories_)
        pairs.emplace_back(number, PortPair{&memory.best, memory.now});
    return pairs;
}

HostEvidence HostHistory::evidence() const {
    HostEvidence evidence{.ports = {}, .has_baseline = true};
    for (const auto& [number, pair] : pairs()) {
        evidence.ports.push_back(pair);
        evidence.counted.push_back(sum_of(memories_.at(number).older, memories_.at(number).newer));
    }
    return evidence;
}

}  // namespace rdmastat
