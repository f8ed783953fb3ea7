#include "fabric/routing/link_loads.h"

#include <algorithm>

#include "counters/totals.h"
#include "fabric/waiting.h"

namespace rdmastat::fabric {

LinkLoad load_of(const Sweep& sweep, const Baseline& baseline, End end) {
    const auto difference_at = [&](std::optional<End> side) {
        const PortCounters* port = side ? sweep.find(*side) : nullptr;
        return port != nullptr ? baseline.difference_of(*port) : std::nullopt;
    };
    LinkLoad load{end, difference_at(end), difference_at(sweep.topology->port(end).peer)};
    for (const std::optional<Difference>* side : {&load.here, &load.at_peer}) {
        if (!*side) continue;
        const End at = side == &load.here ? end : sweep.topology->port(end).peer.value_or(end);
        const std::optional<double> share = utilisation(**side, sweep.topology->gbps_of(end));
        if (share && (!load.busier_end || *share > load.utilisation)) {
            load.utilisation = *share;
            load.busier_end = at;
        }
        load.waiting = std::max(load.waiting, share_waiting(sweep, at, **side).value_or(0));
        const Amount errors = total_errors(**side).value_or(Amount{});
        load.has_errors = load.has_errors || errors.delta > 0 || errors.movement == Movement::kReset;
    }
    return load;
}

LinkLoad rank_of(const Sweep& sweep, const Baseline& baseline, End end) {
    LinkLoad load{end, std::nullopt, std::nullopt};
    const std::optional<double> gbps = sweep.topology->gbps_of(end);
    for (const End side : {end, sweep.topology->port(end).peer.value_or(end)}) {
        const PortCounters* port = sweep.find(side);
        if (port == nullptr || baseline.raises_doubt(*port) || !gbps) return load_of(sweep, baseline, end);
        const double words =
            std::max(baseline.plain_rate(*port, Role::kTxBytes), baseline.plain_rate(*port, Role::kRxBytes));
        load.utilisation = std::max(load.utilisation, in_gbps(words * kBytesPerWord) / *gbps);
        load.waiting = std::max(load.waiting, baseline.plain_rate(*port, Role::kTransmitWait) *
                                                  tick_seconds(*sweep.topology, *port).value_or(0));
    }
    return load;
}

std::vector<End> highest_of(std::vector<RankedLink> links, size_t count) {
    std::ranges::stable_sort(links, std::greater{}, &RankedLink::value);
    std::vector<End> ends(std::min(count, links.size()));
    for (size_t i = 0; i < ends.size(); ++i) ends[i] = links[i].end;
    return ends;
}

}  // namespace rdmastat::fabric
