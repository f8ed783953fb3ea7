#pragma once

#include <optional>
#include <string>
#include <string_view>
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

    // An adapter's port that no cable of this subnet leads to. What it says is of another subnet, or of none.
    std::optional<mad::PortInfo> unseen = std::nullopt;

    // Where a plan gives the rate of the link, and perhaps neither width nor speed.
    std::optional<uint16_t> planned_gbps = std::nullopt;

    // Where the cable's row of a plan has more cells: an index in Topology::extra_rows.
    std::optional<uint32_t> extra_row = std::nullopt;
    bool is_second_in_row = false;

    std::string label = {};  // As a file gave it. port_label() knows those of a model too.

    bool is_linked() const { return peer || (info && info->is_linked()); }
};

struct Node {
    mad::NodeInfo info;
    std::string description;
    mad::Route route;              // By which it was found.
    std::vector<Port> ports;       // By number. Port 0 is a switch's own, and unused otherwise.
    std::string mapped_name = {};  // From a node-name-map.
    bool has_namesake = false;
    bool has_enhanced_port_zero = false;  // As a file says. A live switch is asked.
    bool has_only_labels = false;         // In a plan. The numbers of its ports then mean nothing.
    std::optional<bool> has_adaptive_routing = std::nullopt;  // Only ibdiagnet's database tells.

    bool is_switch() const { return info.type == mad::NodeType::kSwitch; }

    // The engine for SHARP inside a Mellanox switch shows as an adapter, but is no host.
    bool is_aggregation_node() const {
        if (info.vendor == 0)
            return description.ends_with("Aggregation Node");  // Not every file has the ids.
        return info.vendor == mad::kMellanox && info.device == 0xcf09;
    }
    bool is_host() const { return !is_switch() && !is_aggregation_node(); }

    // As JSON's `node` has it.
    std::string description_or_guid() const;

    // What people call it: "leaf7" for MF0;leaf7:MQM9701/U1.
    std::string name() const;

    // The same with its GUID, unless the name alone tells which node it is.
    std::string label() const;

    // Whether nobody has given it a description.
    bool has_factory_description() const;

    // "gpu07" for the adapter "gpu07 mlx5_3". Absent if its name does not tell.
    std::optional<std::string> host_name() const;
};

// Something that did not answer, so that what lies there or behind it is not known.
struct Gap {
    End where;
    std::string message;
    bool is_by_lid = false;  // Silence at a LID, which any fault on the way there explains.
};

using Gaps = std::vector<Gap>;

struct Topology {
    std::vector<Node> nodes;
    Gaps gaps;
    std::optional<End> local = std::nullopt;  // Where we are attached.
    std::optional<Guid> master =
        std::nullopt;         // The node that the local port takes for the subnet manager's.
    bool is_partial = false;  // Only what one question needed.
    bool has_states = true;   // Or else its file does not tell an active link from one in INIT.

    // A plan's own columns, such as the rack. Each row has a line for each title.
    std::vector<std::string> extra_titles = {};
    std::vector<std::string> extra_rows = {};

    // One for each of those titles, from the row of this port's cable. They are empty if it has none.
    std::vector<std::string_view> extra_cells(End end) const;

    const Node& node(End end) const { return nodes.at(end.node); }
    const Port& port(End end) const { return node(end).ports.at(end.port); }
    Port& port(End end) { return nodes.at(end.node).ports.at(end.port); }

    // The port that has the LID for this one: port 0 on a switch, and otherwise itself.
    End addressed(End end) const { return {end.node, node(end).is_switch() ? uint8_t{0} : end.port}; }
    std::optional<uint16_t> lid_of(End end) const;
    std::optional<mad::LinkMode> mode_of(End end) const;
    std::optional<double> gbps_of(End end) const { return mode_of(end).value_or(mad::LinkMode{}).gbps(); }
    mad::Route route_to(End end) const;
    bool joins_switches(End end) const;
    // The link between a switch and its aggregation node is inside one chip, and has no cable.
    bool is_inside_chip(End end) const;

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

    // The port by which a route from the local port leaves for the last time.
    std::optional<End> last_port_of(const mad::Route& route) const;

    // "leaf0/3", or with its label "leaf0/33 [1/17/1]".
    std::string name_of(End end) const;
    FabricPort fabric_port(End end) const;
    Place place_of(End end) const;  // With its peer.

    // A query to the subnet management agent at this port.
    mad::Query query(End end, const mad::Attribute& attribute, uint32_t modifier = 0) const;

    // A link is only as far as its lesser end.
    std::optional<mad::PortState> state_of(End end) const;

    // Adds the route to a message.
    Gap gap(End end, std::string_view failure) const;

    // "leaf0/3: MESSAGE".
    std::string text_of(const Gap& gap) const;

    void connect(End a, End b);

    // Switches first, then by name, so that no report depends on the order of the replies.
    void sort();
};

}  // namespace rdmastat::fabric
