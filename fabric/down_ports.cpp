#include "fabric/down_ports.h"

#include <algorithm>
#include <tuple>

namespace rdmastat::fabric {

Sweep read_down_ports(Source& source, std::vector<End> ports, unsigned topics) {
    const Topology& topology = source.topology();
    std::erase_if(ports,
                  [&](End end) { return !topology.node(end).is_switch() || topology.port(end).is_linked(); });
    Sweep sweep = source.read_counters(ports, {mad::kBasicGroups});
    if (topics != 0) sweep.survey = source.read_survey(sweep, ports, topics);
    return sweep;
}

// Discards prove nothing, since packets can be sent to any port.
std::optional<bool> has_had_link(const Sweep& sweep, End end) {
    const PortCounters* port = sweep.find(end);
    if (port == nullptr || port->empty()) return std::nullopt;
    return port->value_of(Role::kFlaps) > 0 || port->value_of(Role::kRxBytes) > 0;
}

void sort_by_past(std::vector<End>& ports, const Sweep& down_ports) {
    std::ranges::stable_sort(ports, std::greater{}, [&](End end) {
        const bool had_link = has_had_link(down_ports, end).value_or(false);
        return std::tuple(had_link, had_link ? down_ports.find(end)->value_of(Role::kFlaps).value_or(0) : 0,
                          down_ports.topology->port(end).is_linked(),
                          down_ports.survey.module_at(end) != nullptr);
    });
}

}  // namespace rdmastat::fabric
