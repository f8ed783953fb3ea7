#include "files/fabric_snapshot_file.h"

#include <algorithm>
#include <map>

#include "base/error.h"
#include "base/file.h"
#include "base/json_array.h"
#include "base/text.h"
#include "fabric/discovery.h"
#include "files/snapshot_parts.h"

namespace rdmastat::files {
namespace {

using fabric::End;
using fabric::PortCounters;
using fabric::Topology;

// Names stand once for all ports that have the same counters, which keeps a large fabric's file small.
using Layouts = std::map<std::vector<uint16_t>, size_t>;

Json port_json(const Topology& topology, End end, const PortCounters* counters, Layouts& layouts) {
    const fabric::Port& port = topology.port(end);
    Json json = Json::object();
    json.set("port", end.port);
    if (topology.addressed(end) == end)
        json.set("guid", mad::guid_text(port.guid)).set("lid", topology.lid_of(end));
    if (port.info && end.port != 0)
        json.set("state", name_of(port.info->state)).set("mode", port.info->active.text());
    if (port.peer) json.set("peer", std::array<uint32_t, 2>{port.peer->node, port.peer->port});
    if (counters == nullptr) return json;
    if (!counters->failure.empty()) json.set("error", counters->failure);
    if (counters->empty()) return json;

    Json values = Json::array();
    for (const uint64_t value : counters->values()) values.add(Json::exact(value));
    json.set("uptime_ns", Json::exact(static_cast<uint64_t>(counters->uptime.count())))
        .set("layout", layouts.try_emplace(counters->fields(), layouts.size()).first->second)
        .set("values", std::move(values));
    return json;
}

Json node_json(const fabric::Sweep& sweep, uint32_t index, Layouts& layouts) {
    const fabric::Node& node = sweep.topology->nodes[index];
    std::vector<End> ends = sweep.topology->linked_ports(index);
    if (node.is_switch()) ends.insert(ends.begin(), {index, 0});
    Json ports = Json::array();
    for (const End end : ends) {
        ports.add(port_json(*sweep.topology, end, sweep.find(end), layouts));
    }
    Json json = Json::object();
    json.set("node", node.description)
        .set("guid", mad::guid_text(node.info.guid))
        .set("type", name_of(node.info.type))
        .set("port_count", node.info.ports)
        .set("ports", std::move(ports));
    return json;
}

Json layouts_json(const Layouts& layouts) {
    std::map<size_t, Json> in_order;
    for (const auto& [fields, number] : layouts) {
        Json& layout = in_order.emplace(number, Json::array()).first->second;
        for (const uint16_t field : fields)
            layout.add(Json::array()
                           .add(mad::counter_fields()[field].key.name)
                           .add(mad::counter_fields()[field].bits));
    }
    Json json = Json::array();
    for (auto& [number, layout] : in_order) json.add(std::move(layout));
    return json;
}

template <class Enum>
Enum named(const JsonInput& input, Enum first, Enum last) {
    for (auto value = static_cast<unsigned>(first); value <= static_cast<unsigned>(last); ++value) {
        if (equal_ignoring_case(name_of(static_cast<Enum>(value)), input.text()))
            return static_cast<Enum>(value);
    }
    input.reject("is not one of the known words");
}

mad::Guid guid_in(const JsonInput& input) {
    const std::optional<mad::Guid> guid = to_decimal_or_hex<mad::Guid>(input.text());
    if (!guid) input.reject("is not a GUID");
    return *guid;
}

std::vector<JsonInput> pair_in(const JsonInput& input) {
    std::vector<JsonInput> items = input.items();
    if (items.size() != 2) input.reject("is not a pair");
    return items;
}

class SweepReader {
public:
    fabric::Sweep read(const JsonInput& document, Origin origin) {
        for (const JsonInput& layout : document.at("layouts").items()) read_layout(layout);
        const std::vector<JsonInput> nodes = document.at("nodes").items();
        for (const JsonInput& node : nodes) read_node(node);
        for (uint32_t node = 0; node < nodes.size(); ++node) {
            for (const JsonInput& port : nodes[node].at("ports").items()) read_port(node, port);
        }
        if (nodes.empty()) document.at("nodes").reject("is empty");
        std::ranges::sort(ports_, {}, &PortCounters::end);
        if (std::ranges::adjacent_find(ports_, {}, &PortCounters::end) != ports_.end())
            throw Error("a port stands twice");
        return {std::move(origin), uptime_in(document), std::make_shared<Topology>(std::move(topology_)),
                std::move(ports_)};
    }

private:
    // A counter that a later release has added is passed over.
    void read_layout(const JsonInput& input) {
        const std::span<const mad::CounterField> fields = mad::counter_fields();
        std::vector<std::optional<size_t>>& layout = layouts_.emplace_back();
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
    }

    void read_node(const JsonInput& input) {
        const auto ports = static_cast<uint8_t>(input.at("port_count").whole(mad::kHighestPort));
        if (topology_.nodes.size() == fabric::kMostNodes || (port_count_ += ports) > kMostFabricPorts)
            throw Error(std::string(kFabricIsTooLarge));
        fabric::Node& node = topology_.nodes.emplace_back();
        node.info = {.type = named(input.at("type"), mad::NodeType::kHost, mad::NodeType::kRouter),
                     .ports = ports,
                     .guid = guid_in(input.at("guid"))};
        node.description = input.at("node").text();
        node.ports.resize(ports + 1U);
    }

    End end_in(uint32_t node, const JsonInput& port) const {
        return {node, static_cast<uint8_t>(port.whole(topology_.nodes[node].info.ports))};
    }

    void read_port(uint32_t node, const JsonInput& input) {
        const End end = end_in(node, input.at("port"));
        if (const std::optional<JsonInput> state = input.find("state")) {
            mad::PortInfo& info = topology_.port(end).info.emplace();
            info.state = named(*state, mad::PortState::kDown, mad::PortState::kActive);
            info.active = mad::LinkMode::parse(input.at("mode").text());
        }
        if (const std::optional<JsonInput> peer = input.find("peer")) {
            const std::vector<JsonInput> pair = pair_in(*peer);
            topology_.connect(
                end, end_in(static_cast<uint32_t>(pair[0].whole(topology_.nodes.size() - 1)), pair[1]));
        }
        const std::optional<JsonInput> values = input.find("values");
        if (!values) return;

        const uint64_t number = input.at("layout").whole();
        const std::vector<JsonInput> items = values->items();
        if (number >= layouts_.size() || items.size() != layouts_[number].size())
            values->reject("does not fit its layout");
        PortCounters& counters = ports_.emplace_back(end);
        counters.uptime = uptime_in(input);
        for (size_t i = 0; i < items.size(); ++i) {
            if (const std::optional<size_t> field = layouts_[number][i])
                counters.set(*field, items[i].whole(UINT64_MAX >> (64 - mad::counter_fields()[*field].bits)));
        }
        counters.shrink();
    }

    Topology topology_;
    std::vector<PortCounters> ports_;
    std::vector<std::vector<std::optional<size_t>>> layouts_;
    size_t port_count_ = 0;
};

}  // namespace

std::string fabric_snapshot_text(const fabric::Sweep& sweep) {
    // Node by node, since a tree of the whole would take many times the memory of its text.
    std::string text = start_snapshot(SnapshotKind::kFabric, sweep.origin)
                           .set("uptime_ns", Json::exact(static_cast<uint64_t>(sweep.uptime.count())))
                           .text();
    text.back() = ',';
    text += R"("nodes":)";
    Layouts layouts;
    JsonArray nodes([&](std::string_view part) { text += part; }, false);
    for (uint32_t node = 0; node < sweep.topology->nodes.size(); ++node)
        nodes.add_text('\n' + node_json(sweep, node, layouts).text());
    nodes.finish();
    append(text, ",\n\"layouts\":", layouts_json(layouts).text(), "}\n");
    return text;
}

fabric::Sweep parse_fabric_snapshot(std::string_view text, const std::string& name) {
    fabric::Sweep sweep;
    read_snapshot(text, name, SnapshotKind::kFabric, [&](const JsonInput& document, Origin origin) {
        sweep = SweepReader().read(document, std::move(origin));
    });
    return sweep;
}

fabric::Sweep load_fabric_snapshot(const std::string& path) {
    InputFile file(path);
    return parse_fabric_snapshot(file.read_all(kMostFabricBytes), file.name());
}

}  // namespace rdmastat::files
