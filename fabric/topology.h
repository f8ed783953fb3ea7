#pragma once

#include <optional>
#include <string>
#include <vector>

#include "health/finding.h"
#include "mad/query.h"
#include "mad/subnet.h"

// The nodes of a fabric and the cables between them, as discovered or as a file describes them.
namespace rdmastat::fabric {

using mad::Guid;

// A port, by its node's position in the topology.
struct End {
    uint32_t node = 0;
    uint8_t port = 0;

    auto operator<=>(const End&) const = default;  // NOLINT(modernize-use-nullptr): a fault of clang-tidy 14
};

struct Port {
    std::optional<mad::PortInfo> info;
    std::optional<End> peer;
    Guid guid = 0;  // A switch has one on port 0 only.

    bool is_linked() const { return peer || (info && info->is_linked()); }
};

struct Node {
    mad::NodeInfo info;
    std::string description;
    mad::Route route;         // By which it was found.
    std::vector<Port> ports;  // By number. Port 0 is a switch's own, and unused otherwise.

    bool is_switch() const { return info.type == mad::NodeType::kSwitch; }

    // The engine for SHARP inside a Mellanox switch shows as an adapter, but is no host.
    bool is_aggregation_node() const { return info.vendor == 0x2c9 && info.device == 0xcf09; }
    bool is_host() const { return !is_switch() && !is_aggregation_node(); }

    // Its description, or its GUID if it has none.
    std::string name() const;
};

// Something that did not answer, so that what lies there or behind it is not known.
struct Gap {
    End where;
    std::string message;
};

using Gaps = std::vector<Gap>;

struct Topology {
    std::vector<Node> nodes;
    Gaps gaps;

    const Node& node(End end) const { return nodes.at(end.node); }
    const Port& port(End end) const { return node(end).ports.at(end.port); }
    Port& port(End end) { return nodes.at(end.node).ports.at(end.port); }

    // The port that has the LID for this one: port 0 on a switch, and otherwise itself.
    End addressed(End end) const { return {end.node, node(end).is_switch() ? uint8_t{0} : end.port}; }
    std::optional<uint16_t> lid_of(End end) const;
    std::optional<mad::LinkMode> mode_of(End end) const;
    std::optional<double> gbps_of(End end) const { return mode_of(end).value_or(mad::LinkMode{}).gbps(); }
    mad::Route route_to(End end) const;

    std::vector<uint32_t> switches() const;

    // The ports that have LIDs, or should.
    std::vector<End> addressed_ports(uint32_t node) const;
    std::vector<End> addressed_ports() const;

    std::vector<End> linked_ports(uint32_t node) const;
    std::vector<End> linked_ports() const;

    // Those and a switch's ports that are down, since they keep the errors of a link that has failed.
    std::vector<End> counting_ports(uint32_t node) const;
    std::vector<End> counting_ports() const;

    // One end of each link, and where there is a switch, that one.
    std::vector<End> links() const;

    // "leaf0/3".
    std::string name_of(End end) const;
    Place place_of(End end) const;

    // A query to the subnet management agent at this port.
    mad::Query query(End end, const mad::Attribute& attribute, uint32_t modifier = 0) const;

    // Adds the route to a message.
    Gap gap(End end, std::string_view failure) const;

    void connect(End a, End b);

    // Switches first, then by name, so that no report depends on the order of the replies.
    void sort();
};

}  // namespace rdmastat::fabric
