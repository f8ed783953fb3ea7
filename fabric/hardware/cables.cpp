#include "fabric/hardware/cables.h"

#include <algorithm>

#include "fabric/compare/comparison.h"

namespace rdmastat::fabric {

std::vector<End> ends_of_cables(const Topology& topology, std::vector<End> ports) {
    const auto peer_of = [&](End end) { return topology.port(end).peer.value_or(end); };
    for (size_t i = ports.size(); i-- > 0;) ports.push_back(peer_of(ports[i]));
    std::erase_if(ports, [&](End end) { return end.port == 0 || topology.is_inside_chip(end); });
    std::ranges::sort(ports);
    ports.erase(std::unique(ports.begin(), ports.end()), ports.end());
    return ports;
}

std::vector<Cable> cables_of(const std::vector<End>& ends, const Sweep& sweep, const Sweep* before) {
    static const LinkSignal unread;
    const Topology& topology = *sweep.topology;
    std::optional<Baseline> baseline;
    if (before != nullptr) baseline.emplace(*before, sweep);
    const auto cable_end = [&](End end) {
        const PortSignal* now = sweep.survey.signal_at(end);
        const mad::LinkMode mode = topology.mode_of(end).value_or(mad::LinkMode{});
        CableEnd result{topology.place_of(end), now != nullptr ? &now->signal : &unread, mode.gbps(),
                        mode.lanes, topology.port(end).is_linked()};
        const std::optional<End> same = baseline && now != nullptr ? baseline->same_then(end) : std::nullopt;
        if (const PortSignal* then = same ? before->survey.signal_at(*same) : nullptr) {
            result.earlier = &then->signal;
            result.seconds = baseline->seconds_between(then->uptime, now->uptime);
        }
        return result;
    };
    std::vector<Cable> cables;
    for (const End end : ends) {
        const End peer = topology.port(end).peer.value_or(end);
        if (peer < end) continue;
        Cable& cable = cables.emplace_back();
        cable.reserve(2);
        cable.push_back(cable_end(end));
        if (peer != end) cable.push_back(cable_end(peer));
    }
    return cables;
}

}  // namespace rdmastat::fabric
