#include "files/fabric/fabric_snapshot_file.h"

#include <algorithm>
#include <bitset>
#include <map>

#include "base/error.h"
#include "base/file.h"
#include "base/json_writer.h"
#include "base/text.h"
#include "fabric/hardware/hardware_json.h"
#include "fabric/port_labels.h"
#include "files/fabric/fabric_snapshot_tables.h"
#include "files/limits.h"
#include "files/snapshot_parts.h"
#include "model/signal_json.h"

namespace rdmastat::files {
namespace {

using fabric::End;
using fabric::PortCounters;
using fabric::Topology;

// Names stand once for all ports that have the same counters, which keeps a large fabric's file small.
using Layouts = std::map<std::vector<uint16_t>, size_t>;

Json exact_uptime(Nanoseconds uptime) { return Json::exact(static_cast<uint64_t>(uptime.count())); }

Json port_json(const fabric::Sweep& sweep, End end, Layouts& layouts) {
    const Topology& topology = *sweep.topology;
    const fabric::Port& port = topology.port(end);
    Json json = Json::object();
    json.set("port", end.port);
    if (!port.label.empty()) json.set("label", port.label);
    if (topology.addressed(end) == end)
        json.set_or_null("guid", mad::known_guid_text(port.guid)).set("lid", topology.lid_of(end));
    if (port.info && end.port != 0)
        json.set("state", name_of(port.info->state)).set("mode", port.info->active.text());
    if (port.info) json.set("details", port_details(*port.info));
    if (port.peer) json.set("peer", std::array<uint32_t, 2>{port.peer->node, port.peer->port});
    if (const fabric::PortSignal* found = sweep.survey.signal_at(end))
        json.set("signal",
                 std::move(saved_signal(found->signal).set("uptime_ns", exact_uptime(found->uptime))));
    const PortCounters* counters = sweep.find(end);
    if (counters == nullptr) return json;
    if (!counters->failure.empty()) json.set("error", counters->failure);
    if (counters->empty()) return json;

    Json values = Json::array();
    for (const uint64_t value : counters->values()) values.add(Json::exact(value));
    json.set("uptime_ns", exact_uptime(counters->uptime))
        .set("layout", layouts.try_emplace(counters->fields(), layouts.size()).first->second)
        .set("values", std::move(values))
        .set("tick", counters->tick);
    return json;
}

Json node_json(const fabric::Sweep& sweep, uint32_t index, Layouts& layouts) {
    const fabric::Node& node = sweep.topology->nodes[index];
    std::vector<End> ends = sweep.topology->linked_ports(index);
    if (node.is_switch()) ends.insert(ends.begin(), {index, 0});
    Json ports = Json::array();
    for (const End end : ends) ports.add(port_json(sweep, end, layouts));
    Json json = Json::object();
    json.set("node", node.description)
        .set("guid", mad::guid_text(node.info.guid))
        .set("type", name_of(node.info.type))
        .set("port_count", node.info.ports)
        .set("ports", std::move(ports))
        .set("vendor_id", node.info.vendor)
        .set("device_id", node.info.device)
        .set("system_guid", mad::known_guid_text(node.info.system_guid))
        .set("adaptive_routing", node.has_adaptive_routing);
    Json down = Json::array();
    for (const End end : sweep.topology->counting_ports(index)) {
        const fabric::Port& port = sweep.topology->port(end);
        if (port.info && !port.is_linked()) down.add(port_json(sweep, end, layouts));
    }
    if (node.is_switch()) json.set("down_ports", std::move(down));
    if (const fabric::Hardware* hardware = sweep.survey.hardware_of(index)) {
        Json facts = Json::object();
        add_hardware(facts, *hardware);
        json.set("hardware", std::move(facts));
    }
    return json;
}

Json layouts_json(const Layouts& layouts) {
    std::map<size_t, Json> in_order;
    for (const auto& [fields, number] : layouts) in_order.emplace(number, layout_json(fields));
    Json json = Json::array();
    for (auto& [number, layout] : in_order) json.add(std::move(layout));
    return json;
}

std::vector<JsonInput> pair_in(const JsonInput& input) {
    std::vector<JsonInput> items = input.items();
    if (items.size() != 2) input.reject("is not a pair");
    return items;
}

// Node by node, since a tree of the whole would take many times the memory of its text.
class SweepReader {
public:
    void read(std::string_view text, fabric::SavedFabric& dump) {
        fabric::Sweep& sweep = dump.sweep;
        std::optional<JsonInput> rest;
        const auto read_rest = [&](const JsonInput& document) {
            rest = document;
            sweep.origin = origin_in(document, SnapshotKind::kFabric);
            sweep.uptime = uptime_in(document);
            if (const std::optional<JsonInput> master = document.find("master"))
                topology_.master = guid_in(*master);
            for (const JsonInput& layout : document.at("layouts").items())
                layouts_.push_back(layout_in(layout));
        };
        JsonInput::parse_in_parts(text, "nodes", read_rest, [&](const JsonInput& node) { read_node(node); });
        if (topology_.nodes.empty()) throw Error(".nodes is empty");
        for (const auto& [end, peer] : cables_) connect(end, peer);
        std::ranges::sort(ports_, {}, &PortCounters::end);
        dump.tables = tables_in(*rest, topology_, survey_);
        sweep.topology = std::make_shared<Topology>(std::move(topology_));
        sweep.ports = std::move(ports_);
        sweep.survey = std::move(survey_);
    }

private:
    void read_node(const JsonInput& input) {
        const auto ports = static_cast<uint8_t>(input.at("port_count").whole(mad::kHighestPort));
        tally_.add(ports);
        const auto index = static_cast<uint32_t>(topology_.nodes.size());
        fabric::Node& node = topology_.nodes.emplace_back();
        node.info = {.type = named(input.at("type"), mad::NodeType::kHost, mad::NodeType::kRouter),
                     .ports = ports,
                     .guid = guid_in(input.at("guid"))};
        node.info.vendor = input.whole_at<uint32_t>("vendor_id").value_or(0);
        node.info.device = input.whole_at<uint16_t>("device_id").value_or(0);
        if (const std::optional<JsonInput> guid = input.find("system_guid"))
            node.info.system_guid = guid_in(*guid);
        node.has_adaptive_routing = input.flag_at("adaptive_routing");
        node.description = input.at("node").text();
        node.ports.resize(ports + 1U);
        if (const std::optional<JsonInput> hardware = input.find("hardware"))
            survey_.nodes[index] = fabric::hardware_in(*hardware);

        std::bitset<mad::kHighestPort + 1> is_listed;
        std::vector<JsonInput> listed = input.at("ports").items();
        std::ranges::move(input.items_at("down_ports"), std::back_inserter(listed));
        for (const JsonInput& port : listed) {
            const End end{index, static_cast<uint8_t>(port.at("port").whole(ports))};
            if (is_listed[end.port]) port.reject("repeats a port");
            is_listed.set(end.port);
            read_port(end, port);
        }
    }

    void connect(End end, End peer) {
        if (peer.node >= topology_.nodes.size() || peer.port > topology_.node(peer).info.ports)
            throw Error(
                cat(".nodes[", end.node, "] has a peer on port ", end.port, " that is not in the file"));
        topology_.connect(end, peer);
    }

    void read_port(End end, const JsonInput& input) {
        set_port_label(topology_.nodes[end.node], end.port, input.text_at("label").value_or(""));
        if (const std::optional<JsonInput> state = input.find("state")) {
            mad::PortInfo& info = topology_.port(end).info.emplace();
            info.state = named(*state, mad::PortState::kDown, mad::PortState::kActive);
            info.active = mad::LinkMode::parse(input.at("mode").text());
        }
        if (const std::optional<JsonInput> guid = input.find("guid"))
            topology_.port(end).guid = guid_in(*guid);
        if (const std::optional<JsonInput> lid = input.find("lid")) {
            std::optional<mad::PortInfo>& info = topology_.port(end).info;
            if (!info && end.port == 0) info.emplace();
            if (info) info->lid = static_cast<uint16_t>(lid->whole(UINT16_MAX));
        }
        if (const std::optional<JsonInput> details = input.find("details");
            details && topology_.port(end).info)
            add_port_details(*topology_.port(end).info, *details);
        if (const std::optional<JsonInput> peer = input.find("peer")) {
            const std::vector<JsonInput> pair = pair_in(*peer);
            cables_.emplace_back(end, End{static_cast<uint32_t>(pair[0].whole(UINT32_MAX)),
                                          static_cast<uint8_t>(pair[1].whole(mad::kHighestPort))});
        }
        if (const std::optional<JsonInput> signal = input.find("signal"))
            survey_.ports[end] = {signal_in(*signal), uptime_in(*signal)};
        const std::optional<JsonInput> values = input.find("values");
        std::optional<std::string> failure = input.text_at("error");
        if (!values && !failure) return;
        PortCounters& counters = ports_.emplace_back(end);
        counters.failure = std::move(failure).value_or("");
        if (!values) return;

        const uint64_t number = input.at("layout").whole();
        const std::vector<JsonInput> items = values->items();
        if (number >= layouts_.size() || items.size() != layouts_[number].size())
            values->reject("does not fit its layout");
        counters.uptime = uptime_in(input);
        counters.tick = input.whole_at<uint8_t>("tick");
        for (size_t i = 0; i < items.size(); ++i) {
            if (const std::optional<size_t> field = layouts_[number][i])
                counters.set(*field, items[i].whole(mad::counter_fields()[*field].maximum()));
        }
        counters.shrink();
    }

    Topology topology_;
    std::vector<PortCounters> ports_;
    fabric::Survey survey_;
    std::vector<CounterLayout> layouts_;
    std::vector<std::pair<End, End>> cables_;  // A peer may stand later in the file.
    NodeTally tally_;
};

}  // namespace

Json layout_json(const std::vector<uint16_t>& fields) {
    Json layout = Json::array();
    for (const uint16_t field : fields)
        layout.add(
            Json::array().add(mad::counter_fields()[field].key.name).add(mad::counter_fields()[field].bits));
    return layout;
}

CounterLayout layout_in(const JsonInput& input) {
    const std::span<const mad::CounterField> fields = mad::counter_fields();
    CounterLayout layout;
    for (const JsonInput& item : input.items()) {
        const std::vector<JsonInput> pair = pair_in(item);
        const auto found = std::ranges::find_if(
            fields, [name = pair[0].text(), bits = pair[1].whole()](const mad::CounterField& field) {
                return field.key.name == name && field.bits == bits;
            });
        const auto field =
            found != fields.end() ? std::optional<size_t>(found - fields.begin()) : std::nullopt;
        if (field && std::ranges::count(layout, field) > 0) item.reject("stands twice");
        layout.push_back(field);
    }
    return layout;
}

Json write_fabric_snapshot(const JsonWriter::Sink& sink, const fabric::Sweep& sweep,
                           const fabric::Tables& tables) {
    // Node by node, as it is read.
    Json rest = start_snapshot(SnapshotKind::kFabric, sweep.origin);
    rest.set("uptime_ns", exact_uptime(sweep.uptime))
        .set("master", mad::known_guid_text(sweep.topology->master.value_or(0)));
    add_tables(rest, sweep, tables);
    Layouts layouts;
    JsonWriter json(sink);
    json.open_object(rest).key("nodes").open_array(/*line_for_each=*/true);
    for (uint32_t node = 0; node < sweep.topology->nodes.size(); ++node)
        json.add(node_json(sweep, node, layouts));
    json.close().key("layouts").add(layouts_json(layouts)).close();
    return std::move(rest.set("nodes", Json::array()).set("layouts", layouts_json(layouts)));
}

std::string fabric_snapshot_text(const fabric::Sweep& sweep, const fabric::Tables& tables) {
    std::string text;
    const Json rest = write_fabric_snapshot([&](std::string_view piece) { text += piece; }, sweep, tables);
    require_readable("snapshot", text.size(), [&] {
        require_within_limits(*sweep.topology);
        JsonInput::parse(rest.text());
    });
    return text;
}

fabric::SavedFabric parse_fabric_snapshot(std::string_view text, const std::string& name) {
    fabric::SavedFabric dump{name, {}};
    read_snapshot(name, [&] { SweepReader().read(text, dump); });
    return dump;
}

}  // namespace rdmastat::files
