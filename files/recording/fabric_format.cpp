#include "files/recording/fabric_format.h"

#include <functional>
#include <set>

#include "base/json.h"
#include "fabric/hardware/hardware_json.h"
#include "files/snapshot_parts.h"
#include "model/signal_json.h"

namespace rdmastat::files {
namespace {

class Fingerprint {
public:
    template <class... Values>
    void add(const Values&... values) {
        (add_one(values), ...);
    }
    size_t value() const { return std::hash<std::string>{}(bytes_); }

private:
    template <class Number>
    requires std::is_scalar_v<Number>
    void add_one(Number number) { bytes_.append(reinterpret_cast<const char*>(&number), sizeof number); }
    template <class Value>
    void add_one(const std::optional<Value>& value) {
        add(value.has_value());
        if (value) add(*value);
    }
    template <class Value>
    void add_one(const std::vector<Value>& values) {
        add(values.size());
        for (const Value& value : values) add(value);
    }
    void add_one(const std::string& text) { add(std::hash<std::string>{}(text)); }
    void add_one(const fabric::ForwardingTable& table) {
        add(std::string(table.ports.begin(), table.ports.end()));
    }
    void add_one(fabric::LaneMap map) { add(map.digits); }
    void add_one(fabric::End end) { add(end.node, end.port); }
    void add_one(const fabric::Gap& gap) { add(gap.where, gap.message); }
    void add_one(const mad::PortInfo& info) {
        add(info.state, info.physical_state, info.active.lanes, info.active.speed, info.enabled_lanes,
            info.enabled_speeds, info.supported_lanes, info.supported_speeds, info.mtu_code,
            info.virtual_lanes_code, info.enforces_partitions, info.lid, info.lmc, info.manager_lid);
    }
    void add_one(const fabric::Port& port) { add(port.info, port.peer, port.guid, port.label); }
    void add_one(const fabric::Node& node) {
        add(node.info.guid, node.info.type, node.info.system_guid, node.description, node.ports);
    }
    void add_one(const mad::ManagerInfo& info) { add(info.guid, info.state, info.priority); }
    void add_one(const fabric::Manager& manager) { add(manager.end, manager.info, manager.failure); }
    void add_one(const fabric::Managers& managers) { add(managers.seen, managers.unseen_master); }
    void add_one(const fabric::PartitionTables& tables) {
        for (const auto& [end, keys] : tables) add(end, std::vector(keys.begin(), keys.end()));
    }

    std::string bytes_;
};

}  // namespace

size_t fingerprint_of(const fabric::Topology& topology) {
    Fingerprint print;
    print.add(topology.nodes, topology.gaps, topology.local, topology.master);
    return print.value();
}

size_t fingerprint_of(const fabric::Tables& tables) {
    Fingerprint print;
    print.add(tables.managers, tables.forwarding, tables.partitions, tables.lanes, tables.forwarding_gaps,
              tables.partition_gaps);
    return print.value();
}

std::map<mad::Guid, uint32_t> nodes_by_guid(const fabric::Topology& topology) {
    std::map<mad::Guid, uint32_t> nodes;
    std::set<mad::Guid> shared;
    for (uint32_t node = 0; node < topology.nodes.size(); ++node) {
        const mad::Guid guid = topology.nodes[node].info.guid;
        if (!nodes.emplace(guid, node).second) shared.insert(guid);
    }
    for (const mad::Guid guid : shared) nodes.erase(guid);
    return nodes;
}

std::string hardware_line(const fabric::Topology& topology, const fabric::Survey& survey, uint32_t node,
                          Nanoseconds uptime) {
    Json line = Json::object();
    line.set("guid", mad::guid_text(topology.nodes[node].info.guid))
        .set("uptime_ns", Json::exact(static_cast<uint64_t>(uptime.count())));
    if (const fabric::Hardware* hardware = survey.hardware_of(node)) {
        Json facts = Json::object();
        add_hardware(facts, *hardware);
        line.set("hardware", std::move(facts));
    }
    Json signals = Json::array();
    for (auto at = survey.ports.lower_bound({node, 0}); at != survey.ports.end() && at->first.node == node;
         ++at) {
        const auto read = static_cast<uint64_t>(at->second.uptime.count());
        signals.add(std::move(
            saved_signal(at->second.signal).set("port", at->first.port).set("uptime_ns", Json::exact(read))));
    }
    Json gaps = Json::array();
    for (const fabric::Gap& gap : survey.gaps) {
        if (gap.where.node == node)
            gaps.add(std::move(Json::object().set("port", gap.where.port).set("error", gap.message)));
    }
    return line.set("signals", std::move(signals)).set("gaps", std::move(gaps)).text() + '\n';
}

void add_hardware_line(const JsonInput& line, const fabric::Topology& topology, uint32_t node,
                       fabric::Survey& survey) {
    const auto end_of = [&](const JsonInput& item) {
        return fabric::End{node,
                           static_cast<uint8_t>(item.at("port").whole(topology.nodes[node].info.ports))};
    };
    if (const std::optional<JsonInput> hardware = line.find("hardware"))
        survey.nodes[node] = fabric::hardware_in(*hardware);
    for (const JsonInput& signal : line.at("signals").items())
        survey.ports[end_of(signal)] = {signal_in(signal), uptime_in(signal)};
    for (const JsonInput& gap : line.at("gaps").items())
        survey.gaps.push_back({end_of(gap), gap.at("error").text()});
}

}  // namespace rdmastat::files
