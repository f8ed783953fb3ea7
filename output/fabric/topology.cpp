#include "output/fabric/topology.h"

#include <algorithm>

#include "base/text.h"
#include "fabric/down_ports.h"
#include "fabric/port_labels.h"
#include "fabric/targets.h"
#include "output/fabric/counters.h"
#include "output/numbers.h"
#include "output/table.h"

namespace rdmastat::output {
namespace {

using fabric::End;
using fabric::Topology;
using OptionalText = std::optional<std::string>;

OptionalText state_of(const Topology& topology, End end) {
    const std::optional<mad::PortState> state = topology.state_of(end);
    return state ? OptionalText(name_of(*state)) : std::nullopt;
}

OptionalText physical_state_of(const Topology& topology, End end) {
    const fabric::Port& port = topology.port(end);
    const std::optional<std::string_view> name =
        port.info.value_or(port.unseen.value_or(mad::PortInfo{})).physical_state_name();
    return name ? OptionalText(*name) : std::nullopt;
}

bool is_in_other_subnet(const Topology& topology, End end) {
    const std::optional<mad::PortInfo>& unseen = topology.port(end).unseen;
    return unseen && unseen->is_linked();
}

OptionalText width_of(const mad::LinkMode& mode) {
    return mode.lanes ? OptionalText(cat(*mode.lanes, 'X')) : std::nullopt;
}
OptionalText speed_of(const mad::LinkMode& mode) {
    return mode.speed ? OptionalText(name_of(*mode.speed)) : std::nullopt;
}

std::optional<std::vector<std::string>> alias_texts(const fabric::AliasGuids& aliases, End end) {
    const auto found = aliases.find(end);
    if (found == aliases.end()) return std::nullopt;
    std::vector<std::string> texts(found->second.size());
    std::ranges::transform(found->second, texts.begin(), mad::guid_text);
    return texts;
}

// At least one.
std::vector<std::string> alias_lines(const Topology& topology, uint32_t node,
                                     const fabric::AliasGuids& aliases) {
    const std::vector<End> ends = topology.addressed_ports(node);
    std::vector<std::string> lines;
    for (const End end : ends) {
        for (const std::string& text :
             alias_texts(aliases, end).value_or(std::vector<std::string>{"not read"}))
            lines.push_back(ends.size() > 1 ? cat(text, " (port ", end.port, ')') : text);
    }
    if (lines.empty()) lines.emplace_back("none");
    return lines;
}

Row past_cells(const fabric::Sweep& past, End end) {
    const std::optional<bool> had_link = has_had_link(past, end);
    const fabric::PortCounters* port = past.find(end);
    return {!had_link   ? std::string(kAbsent)
            : *had_link ? "yes"
                        : "no",
            or_absent(past.survey.serial_at(end)),
            port != nullptr ? errors_text(*port) : std::string(kAbsent)};
}

}  // namespace

Json end_json(const Topology& topology, End end) {
    const Place place = topology.place_of(end);
    const std::optional<End> peer = topology.port(end).peer;
    Json json = Json::object();
    json.set("node", place.node->description)
        .set_or_null("guid", place.node->guid_text())
        .set_or_null("lid", topology.lid_of(end))
        .set("port", end.port)
        .set_or_null("peer", member_of(place.peer, &FabricPort::description))
        .set_or_null("peer_guid", peer ? mad::known_guid_text(topology.node(*peer).info.guid) : std::nullopt)
        .set_or_null("peer_lid", peer ? topology.lid_of(*peer) : std::nullopt)
        .set_or_null("peer_port", member_of(place.peer, &FabricPort::port))
        .set("port_label", place.port_label())
        .set("peer_port_label", place.peer_port_label())
        .set("name", topology.node(end).name())
        .set_or_null("peer_name", peer ? OptionalText(topology.node(*peer).name()) : std::nullopt);
    return json;
}

std::string peer_text(const Topology& topology, End end) {
    const std::optional<End> peer = topology.port(end).peer;
    return peer ? topology.name_of(*peer) : std::string(kAbsent);
}

std::string mode_text(const Topology& topology, End end) {
    if (const std::optional<mad::LinkMode> mode = topology.mode_of(end)) return mode->text();
    return is_in_other_subnet(topology, end) ? "in another subnet"
           : topology.state_of(end)          ? "down"
                                             : "state unknown";
}

std::string lid_text(const Topology& topology, End end) {
    const std::optional<uint16_t> lid = topology.lid_of(end);
    return lid ? cat(*lid) : std::string(kAbsent);
}

Json node_json(const Topology& topology, uint32_t index, const std::optional<fabric::AliasGuids>& aliases) {
    const fabric::Node& node = topology.nodes[index];
    Json addresses = Json::array();
    for (const End end : topology.addressed_ports(index)) {
        const std::optional<mad::PortInfo>& info = topology.port(end).info;
        Json address = Json::object();
        address.set("port", end.port)
            .set_or_null("guid", mad::known_guid_text(topology.port(end).guid))
            .set_or_null("lid", topology.lid_of(end))
            .set_or_null("lmc", info ? std::optional(info->lmc) : std::nullopt);
        if (aliases) address.set_or_null("alias_guids", alias_texts(*aliases, end));
        addresses.add(std::move(address));
    }
    Json json = Json::object();
    json.set("node", node.description_or_guid())
        .set_or_null("guid", mad::known_guid_text(node.info.guid))
        .set_or_null("lid", topology.lid_of(address_of(topology, {index, std::nullopt})))
        .set("type", name_of(node.info.type))
        .set("ports", node.info.ports)
        .set("links", topology.linked_ports(index).size())
        .set("vendor_id", node.info.vendor)
        .set("device_id", node.info.device)
        .set_or_null("system_guid", mad::known_guid_text(node.info.system_guid))
        .set("addresses", std::move(addresses))
        .set("name", node.name())
        .set("adaptive_routing", node.has_adaptive_routing);
    return json;
}

std::string nodes_text(const Topology& topology, const std::vector<uint32_t>& nodes,
                       const std::optional<fabric::AliasGuids>& aliases) {
    const auto has_other_name = [&](uint32_t index) {
        return topology.nodes[index].name() != trim(topology.nodes[index].description_or_guid());
    };
    const bool shows_names = std::ranges::any_of(nodes, has_other_name);
    const auto routing_of = [&](uint32_t index) -> std::string {
        const std::optional<bool> is_adaptive = topology.nodes[index].has_adaptive_routing;
        return !is_adaptive ? "" : *is_adaptive ? "adaptive" : "static";
    };
    Table table({{"TYPE"},
                 {"GUID"},
                 {"LID", Align::kRight},
                 {"LINKS", Align::kRight},
                 {"NODE"},
                 {"NAME"},
                 {"ROUTING"},
                 {"ALIASES"}});
    for (const uint32_t index : nodes) {
        const fabric::Node& node = topology.nodes[index];
        const std::vector<std::string> lines =
            aliases ? alias_lines(topology, index, *aliases) : std::vector<std::string>(1);
        table.add(
            {std::string(name_of(node.info.type)), or_absent(mad::known_guid_text(node.info.guid)),
             join(topology.addressed_ports(index), ",", [&](End end) { return lid_text(topology, end); }),
             cat(topology.linked_ports(index).size(), '/', node.info.ports), node.description_or_guid(),
             shows_names ? node.name() : "", routing_of(index), lines.front()});
        for (size_t i = 1; i < lines.size(); ++i) table.add({"", "", "", "", "", "", "", lines[i]});
    }
    if (!table.empty()) table.drop_empty_columns();
    return table.take_all();
}

Json link_json(const Topology& topology, End end) {
    const mad::LinkMode mode = topology.mode_of(end).value_or(mad::LinkMode{});
    Json json = end_json(topology, end);
    json.set_or_null("state", state_of(topology, end))
        .set_or_null("width", width_of(mode))
        .set_or_null("speed", speed_of(mode))
        .set_or_null("rate_gbps", mode.gbps())
        .set_or_null("phys_state", physical_state_of(topology, end));
    if (is_in_other_subnet(topology, end)) json.set("other_subnet", true);
    return json;
}

Json down_link_json(const fabric::Sweep& past, End end) {
    const fabric::PortCounters* port = past.find(end);
    Json json = link_json(*past.topology, end);
    json.set_or_null("had_link", has_had_link(past, end))
        .set_or_null("link_downed", port != nullptr ? port->value_of(Role::kFlaps) : std::nullopt)
        .set_or_null("cable_serial", past.survey.serial_at(end));
    return json;
}

std::string links_text(const Topology& topology, const std::vector<End>& ends,
                       const std::optional<fabric::Sweep>& past) {
    std::vector<Column> columns({{"PORT"},
                                 {"LID", Align::kRight},
                                 {"PEER"},
                                 {"LID", Align::kRight},
                                 {"STATE"},
                                 {"WIDTH"},
                                 {"SPEED"},
                                 {"PHYSICAL"}});
    if (past) columns.insert(columns.end(), {{"HAD LINK"}, {"CABLE"}, {"ERRORS"}});
    Table table(std::move(columns));
    for (const End end : ends) {
        const mad::LinkMode mode = topology.mode_of(end).value_or(mad::LinkMode{});
        const std::optional<End> peer = topology.port(end).peer;
        Row row({topology.name_of(end), lid_text(topology, end),
                 is_in_other_subnet(topology, end) ? "(another subnet)" : peer_text(topology, end),
                 peer ? lid_text(topology, *peer) : std::string(kAbsent), or_absent(state_of(topology, end)),
                 or_absent(width_of(mode)), or_absent(speed_of(mode)),
                 or_absent(physical_state_of(topology, end))});
        if (past) std::ranges::move(past_cells(*past, end), std::back_inserter(row));
        table.add(std::move(row));
    }
    return table.take_all();
}

std::string links_csv(const Topology& topology, const std::vector<End>& ends) {
    struct Cells {
        std::string name, port, type, guid, lid, port_guid, label;
    };
    const auto cells_of = [&](std::optional<End> end) -> Cells {
        if (!end) return {};
        const fabric::Node& node = topology.node(*end);
        const uint16_t lid = topology.lid_of(*end).value_or(0);
        return {node.name(),
                cat(end->port),
                cat(name_of(node.info.type)),
                mad::known_guid_text(node.info.guid).value_or(""),
                lid != 0 ? cat(lid) : "",
                mad::known_guid_text(topology.port(topology.addressed(*end)).guid).value_or(""),
                port_label(node, end->port).value_or("")};
    };
    std::string text =
        "name,port,peer_name,peer_port,width,speed,state,type,peer_type,guid,peer_guid,lid,peer_lid,"
        "port_guid,peer_port_guid,port_label,peer_port_label\n";
    for (const End end : ends) {
        const mad::LinkMode mode = topology.mode_of(end).value_or(mad::LinkMode{});
        const Cells near = cells_of(end);
        const Cells far = cells_of(topology.port(end).peer);
        text += csv_line({near.name, near.port, far.name, far.port, width_of(mode).value_or(""),
                          speed_of(mode).value_or(""), state_of(topology, end).value_or(""), near.type,
                          far.type, near.guid, far.guid, near.lid, far.lid, near.port_guid, far.port_guid,
                          near.label, far.label});
    }
    return text;
}

Json manager_json(const Topology& topology, const fabric::Manager& manager) {
    Json json = end_json(topology, manager.end);
    if (const auto& info = manager.info) {
        json.set("state", name_of(info->state))
            .set("priority", info->priority)
            .set("activity", info->activity);
    } else {
        json.set("error", manager.failure);
    }
    return json;
}

std::string managers_text(const Topology& topology, const std::vector<fabric::Manager>& managers) {
    Table table({{"STATE"}, {"PRIORITY", Align::kRight}, {"LID", Align::kRight}, {"GUID"}, {"PORT"}});
    for (const auto& [end, info, failure] : managers) {
        table.add({info ? std::string(name_of(info->state)) : "no answer",
                   info ? cat(info->priority) : std::string(kAbsent), lid_text(topology, end),
                   mad::guid_text(topology.node(end).info.guid), topology.name_of(end)});
    }
    return table.empty() ? "" : table.take_all();
}

}  // namespace rdmastat::output
