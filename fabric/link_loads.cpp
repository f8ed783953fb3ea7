#include "fabric/link_loads.h"

#include <algorithm>

#include "counters/totals.h"

namespace rdmastat::fabric {

LinkLoad load_of(const Sweep& sweep, const Baseline& baseline, End end) {
    const auto difference_at = [&](std::optional<End> side) {
        const PortCounters* port = side ? sweep.find(*side) : nullptr;
        return port != nullptr ? baseline.difference_of(*port) : std::nullopt;
    };
    LinkLoad load{end, difference_at(end), difference_at(sweep.topology->port(end).peer)};
    for (const std::optional<Difference>* side : {&load.here, &load.at_peer}) {
        if (!*side) continue;
        load.utilisation =
            std::max(load.utilisation, utilisation(**side, sweep.topology->gbps_of(end)).value_or(0));
        load.waiting = std::max(load.waiting, rate_of(**side, Role::kTransmitWait).value_or(0));
        const Amount errors = total_errors(**side).value_or(Amount{});
        load.has_errors = load.has_errors || errors.delta > 0 || errors.movement == Movement::kReset;
    }
    return load;
}

}  // namespace rdmastat::fabric
