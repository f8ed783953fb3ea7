#include "fabric/topology.h"

#include <algorithm>
#include <numeric>

#include "base/text.h"
#include "fabric/port_labels.h"

namespace rdmastat::fabric {
namespace {

template <class PortsOf>
std::vector<End> of_all_nodes(const Topology& topology, PortsOf ports_of) {
    std::vector<End> ends;
    for (uint32_t node = 0; node < topology.nodes.size(); ++node)
        std::ranges::copy(ports_of(node), std::back_inserter(ends));
    return ends;
}

bool is_before(const Node& a, const Node& b) {
    if (a.is_switch() != b.is_switch()) return a.is_switch();
    return a.description != b.description ? is_naturally_before(a.description, b.description)
                                          : a.info.guid < b.info.guid;
}

}  // namespace

std::optional<uint16_t> Topology::lid_of(End end) const {
    const std::optional<mad::PortInfo>& info = port(addressed(end)).info;
    return info ? std::optional(info->lid) : std::nullopt;
}

std::optional<mad::LinkMode> Topology::mode_of(End end) const {
    for (const End side : {end, port(end).peer.value_or(end)}) {
        if (const auto& info = port(side).info; info && info->is_linked()) return info->active;
    }
    return std::nullopt;
}

// An adapter forwards nothing from one of its ports to another, so each is reached through its own cable.
mad::Route Topology::route_to(End end) const {
    const std::optional<End> peer = port(end).peer;
    if (node(end).is_switch() || end.port == node(end).info.entry_port || !peer) return node(end).route;
    return node(*peer).route.then(peer->port);
}

bool Topology::joins_switches(End end) const {
    const std::optional<End> peer = port(end).peer;
    return peer && node(end).is_switch() && node(*peer).is_switch();
}

bool Topology::is_inside_chip(End end) const {
    return node(end).is_aggregation_node() || node(port(end).peer.value_or(end)).is_aggregation_node();
}

std::vector<uint32_t> Topology::switches() const {
    std::vector<uint32_t> indexes;
    for (uint32_t index = 0; index < nodes.size(); ++index) {
        if (nodes[index].is_switch()) indexes.push_back(index);
    }
    return indexes;
}

std::vector<End> Topology::addressed_ports(uint32_t node) const {
    return nodes.at(node).is_switch() ? std::vector{End{node, 0}} : linked_ports(node);
}

std::vector<End> Topology::addressed_ports() const {
    return of_all_nodes(*this, [&](uint32_t node) { return addressed_ports(node); });
}

std::vector<End> Topology::linked_ports(uint32_t node) const {
    std::vector<End> ends;
    for (End end{node, 1}; end.port < nodes.at(node).ports.size(); ++end.port) {
        if (port(end).is_linked()) ends.push_back(end);
    }
    return ends;
}

std::vector<End> Topology::linked_ports() const {
    return of_all_nodes(*this, [&](uint32_t node) { return linked_ports(node); });
}

std::vector<End> Topology::counting_ports(uint32_t node) const {
    if (!nodes.at(node).is_switch()) return linked_ports(node);
    std::vector<End> ends;
    for (End end{node, 1}; end.port < nodes[node].ports.size(); ++end.port) ends.push_back(end);
    return ends;
}

std::vector<End> Topology::counting_ports() const {
    return of_all_nodes(*this, [&](uint32_t node) { return counting_ports(node); });
}

std::vector<End> Topology::links() const {
    std::vector<End> ends = linked_ports();
    std::erase_if(ends, [&](End end) { return port(end).peer.value_or(end) < end; });
    return ends;
}

std::optional<End> Topology::last_port_of(const mad::Route& route) const {
    std::optional<End> out;
    std::optional<End> here = local;
    for (const char hop : route.hops()) {
        if (!here || static_cast<uint8_t>(hop) >= node(*here).ports.size()) return std::nullopt;
        out = End{here->node, static_cast<uint8_t>(hop)};
        here = port(*out).peer;
    }
    return out;
}

std::optional<mad::PortState> Topology::state_of(End end) const {
    std::optional<mad::PortState> state;
    if (!has_states && port(end).is_linked()) return state;
    for (const End side : {end, port(end).peer.value_or(end)}) {
        if (const auto& info = port(side).info ? port(side).info : port(side).unseen)
            state = std::min(state.value_or(info->state), info->state);
    }
    return state;
}

std::vector<std::string_view> Topology::extra_cells(End end) const {
    const std::optional<uint32_t> row = port(end).extra_row;
    return row ? split(extra_rows.at(*row), '\n') : std::vector<std::string_view>(extra_titles.size());
}

std::string Topology::name_of(End end) const {
    const Node& of = node(end);
    return port_text(of.label(), of.has_only_labels ? std::nullopt : std::optional(end.port),
                     port_label(of, end.port));
}

FabricPort Topology::fabric_port(End end) const {
    const Node& of = node(end);
    return {of.info.guid,
            of.description_or_guid(),
            of.name(),
            of.label(),
            end.port != 0 && !of.has_only_labels ? std::optional(end.port) : std::nullopt,
            port_label(of, end.port)};
}

Place Topology::place_of(End end) const {
    Place place{.node = fabric_port(end), .host = node(end).host_name().value_or("")};
    if (const std::optional<End> peer = port(end).peer) place.peer = fabric_port(*peer);
    return place;
}

mad::Query Topology::query(End end, const mad::Attribute& attribute, uint32_t modifier) const {
    return {.attribute = &attribute, .modifier = modifier, .route = route_to(end), .node = end.node};
}

Gap Topology::gap(End end, std::string_view failure) const {
    return {end, cat(failure, " at ", route_to(end).text())};
}

std::string Topology::text_of(const Gap& gap) const {
    return cat(place_of(gap.where).text(), ": ", gap.message);
}

void Topology::connect(End a, End b) {
    port(a).peer = b;
    port(b).peer = a;
}

void Topology::sort() {
    std::vector<uint32_t> order(nodes.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, is_before, [&](uint32_t node) -> const Node& { return nodes[node]; });

    std::vector<uint32_t> position(nodes.size());
    std::vector<Node> sorted;
    for (const uint32_t node : order) {
        position[node] = static_cast<uint32_t>(sorted.size());
        sorted.push_back(std::move(nodes[node]));
    }
    nodes = std::move(sorted);
    for (Node& node : nodes) {
        for (Port& port : node.ports) {
            if (port.peer) port.peer->node = position[port.peer->node];
        }
    }
    for (Gap& gap : gaps) gap.where.node = position[gap.where.node];
    if (local) local->node = position[local->node];
    std::ranges::stable_sort(gaps, {}, &Gap::where);
}

}  // namespace rdmastat::fabric
