#include "exporter/host_history.h"

#include <utility>

#include "exporter/lifetimes.h"

namespace rdmastat::exporter {
namespace {

bool is_whole(const PortSample& port) {
    return port.failure.empty() && !port.port_counters_hidden && port.unreadable.empty();
}

bool has_declined(const PortFacts& then, const PortFacts& now) {
    return then.is_active() && (!now.is_active() || now.rate_gbps < then.rate_gbps);
}

}  // namespace

// VFs come and go with their pods.
bool HostHistory::has_expired(const PortSample& baseline, const Memory& memory, Nanoseconds uptime) const {
    return forgets_ ||
           uptime - memory.last_well > (baseline.link.port_class.is_link() ? kLossLifetime : kBaselineStep);
}

void HostHistory::follow(PortSample& baseline, Memory& memory, const PortSample& port,
                         Nanoseconds uptime) const {
    baseline.link = port.link;
    if (!port.failure.empty()) return;

    PortFacts best = std::move(baseline.info);
    if (!has_declined(best, port.info) || has_expired(baseline, memory, uptime)) {
        best = port.info;
        memory.last_well = uptime;
    }
    // What could not be read once must not be missed for minutes after it is back.
    if (!is_whole(baseline) && (is_whole(port) || !baseline.failure.empty())) {
        baseline = memory.successor = port;
    } else if (port.uptime - memory.successor.uptime >= kBaselineStep) {
        baseline = std::exchange(memory.successor, port);
    }
    baseline.info = std::move(best);
}

HostEvidence HostHistory::advance(const Snapshot& now, Nanoseconds uptime) {
    Snapshot next;
    std::vector<Memory> memories;
    std::vector<const PortSample*> later_sides;
    for (const auto& [before, after] : pair_ports(baseline_, now)) {
        const auto position = static_cast<size_t>(before != nullptr ? before - baseline_.ports.data() : 0);
        if (after == nullptr && has_expired(*before, memories_[position], uptime)) continue;
        next.ports.push_back(before != nullptr ? std::move(baseline_.ports[position]) : PortSample(*after));
        memories.push_back(before != nullptr ? std::move(memories_[position]) : Memory{*after, uptime});
        later_sides.push_back(after);
        if (after != nullptr) follow(next.ports.back(), memories.back(), *after, uptime);
    }
    baseline_ = std::move(next);
    memories_ = std::move(memories);
    forgets_ = false;

    HostEvidence evidence{.ports = {}, .has_baseline = true};
    for (size_t i = 0; i < later_sides.size(); ++i)
        evidence.ports.push_back({&baseline_.ports[i], later_sides[i]});
    return evidence;
}

}  // namespace rdmastat::exporter
