#include "fabric/checks/spots.h"

#include "fabric/port_labels.h"

namespace rdmastat::fabric {

Spots::Spots(const Topology& found, const Evidence& evidence) : views_{{&found, &evidence.sweep.survey}} {
    if (evidence.expected) views_.push_back({&*evidence.expected, nullptr});
    if (evidence.before && evidence.before->topology.get() != &found)
        views_.push_back({evidence.before->topology.get(), &evidence.before->survey});
    for (size_t view = 0; view < views_.size(); ++view) {
        const Topology& topology = *views_[view].topology;
        if (view > 0) matchings_.emplace_back(topology, found);
        for (uint32_t node = 0; node < topology.nodes.size(); ++node)
            nodes_.emplace(topology.fabric_port({node, 0}).node_key(), Spot{view, {node, 0}});
    }
}

Spots::Spot Spots::of(size_t view, End end) const {
    if (view == 0) return {0, end};
    const Matching& matching = matchings_[view - 1];
    if (const std::optional<uint32_t> node = matching.found_for(end.node); node && end.port == 0)
        return {0, {*node, 0}};
    const std::optional<End> found = matching.found_for(end);
    return found ? Spot{0, *found} : Spot{view, end};
}

std::optional<Spots::Spot> Spots::of(const std::optional<FabricPort>& place) const {
    const auto known = place ? nodes_.find(place->node_key()) : nodes_.end();
    if (known == nodes_.end()) return std::nullopt;
    const auto [view, start] = known->second;
    const Node& node = views_[view].topology->node(start);
    const std::optional<uint8_t> port =
        place->port || !place->port_label ? place->port : port_labelled(node, *place->port_label);
    return of(view, {start.node, port < node.ports.size() ? port.value_or(0) : uint8_t{0}});
}

}  // namespace rdmastat::fabric
