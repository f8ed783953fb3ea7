#include "files/fabric/fabric_snapshot_tables.h"

#include <algorithm>
#include <limits>

namespace rdmastat::files {
namespace {

using fabric::End;

Json json_at(End end) {
    Json json = Json::object();
    json.set("node", end.node).set("port", end.port);
    return json;
}

End end_in(const JsonInput& input, const fabric::Topology& topology) {
    const auto node = static_cast<uint32_t>(input.at("node").whole(topology.nodes.size() - 1));
    return {node, static_cast<uint8_t>(input.at("port").whole(topology.nodes[node].info.ports))};
}

template <class Info, class Visit>
void for_each_detail(Info& info, Visit visit) {
    visit(info.physical_state);
    visit(info.enabled_lanes);
    visit(info.enabled_speeds);
    visit(info.supported_lanes);
    visit(info.supported_speeds);
    visit(info.mtu_code);
    visit(info.virtual_lanes_code);
    visit(info.enforces_partitions);
    visit(info.lmc);
    visit(info.manager_lid);
}

Json managers_json(const fabric::Managers& managers) {
    Json list = Json::array();
    for (const auto& [end, info, failure] : managers.seen) {
        Json json = json_at(end);
        if (info) {
            json.set("guid", mad::guid_text(info->guid))
                .set("state", name_of(info->state))
                .set("priority", info->priority)
                .set("activity", info->activity);
        } else {
            json.set("error", failure);
        }
        list.add(std::move(json));
    }
    return list;
}

fabric::Managers managers_in(const JsonInput& document, const fabric::Topology& topology) {
    fabric::Managers managers;
    for (const JsonInput& item : document.items_at("managers")) {
        fabric::Manager& manager = managers.seen.emplace_back();
        manager.end = end_in(item, topology);
        manager.failure = item.text_at("error").value_or("");
        if (!manager.failure.empty()) continue;
        manager.info = {guid_in(item.at("guid")),
                        named(item.at("state"), mad::ManagerState::kInactive, mad::ManagerState::kMaster),
                        static_cast<uint8_t>(item.at("priority").whole(UINT8_MAX)),
                        static_cast<uint32_t>(item.at("activity").whole(UINT32_MAX))};
    }
    if (const std::optional<JsonInput> lid = document.find("unseen_master_lid"))
        managers.unseen_master = static_cast<uint16_t>(lid->whole(mad::kHighestUnicastLid));
    return managers;
}

// Long lists of numbers stand as one string of hexadecimal digits, which is far smaller as a tree.
template <class Number>
std::string digits_of(const std::vector<Number>& numbers) {
    return join(numbers, "", [](Number number) { return hex(number, 2 * sizeof(Number)); });
}

template <class Number>
std::vector<Number> numbers_in(const JsonInput& input) {
    constexpr size_t kWidth = 2 * sizeof(Number);
    const std::string digits = input.text();
    if (digits.size() % kWidth != 0) input.reject(cat("does not have ", kWidth, " digits for each entry"));
    std::vector<Number> numbers;
    for (size_t i = 0; i < digits.size(); i += kWidth) {
        const std::optional<Number> number =
            to_number<Number>(std::string_view(digits).substr(i, kWidth), 16);
        if (!number) input.reject("is not hexadecimal");
        numbers.push_back(*number);
    }
    return numbers;
}

Json forwarding_json(const fabric::ForwardingTables& tables) {
    Json list = Json::array();
    for (uint32_t node = 0; node < tables.size(); ++node) {
        if (!tables[node]) continue;
        list.add(std::move(json_at({node, 0}).set("table", digits_of(tables[node]->ports))));
    }
    return list;
}

fabric::ForwardingTables forwarding_in(const JsonInput& list, const fabric::Topology& topology) {
    fabric::ForwardingTables tables(topology.nodes.size());
    for (const JsonInput& item : list.items()) {
        std::vector<uint8_t> ports = numbers_in<uint8_t>(item.at("table"));
        const uint32_t node = end_in(item, topology).node;
        if (!topology.nodes[node].is_switch() || ports.size() > mad::kHighestUnicastLid + 1U)
            item.reject("is no switch's forwarding table");
        tables[node].emplace().ports = std::move(ports);
    }
    return tables;
}

Json lanes_json(const fabric::LaneTables& tables) {
    Json list = Json::array();
    for (uint32_t node = 0; node < tables.size(); ++node) {
        if (!tables[node]) continue;
        std::vector<uint64_t> maps;
        std::vector<uint16_t> pairs;
        for (const auto& from_one_port : *tables[node]) {
            for (const std::optional<fabric::LaneMap>& map : from_one_port) {
                if (map && std::ranges::count(maps, map->digits) == 0) maps.push_back(map->digits);
                pairs.push_back(
                    static_cast<uint16_t>(map ? std::ranges::find(maps, map->digits) - maps.begin() + 1 : 0));
            }
        }
        list.add(std::move(json_at({node, 0}).set("maps", digits_of(maps)).set("pairs", digits_of(pairs))));
    }
    return list;
}

fabric::LaneTables lanes_in(const JsonInput& list, const fabric::Topology& topology) {
    fabric::LaneTables tables(topology.nodes.size());
    for (const JsonInput& item : list.items()) {
        const std::vector<uint64_t> maps = numbers_in<uint64_t>(item.at("maps"));
        const std::vector<uint16_t> pairs = numbers_in<uint16_t>(item.at("pairs"));
        const uint32_t node = end_in(item, topology).node;
        const size_t ports = topology.nodes[node].ports.size();
        if (!topology.nodes[node].is_switch() || pairs.size() != ports * ports ||
            std::ranges::max(pairs) > maps.size())
            item.reject("is no switch's SL-to-VL table");
        fabric::LaneTable& table = tables[node].emplace(ports, fabric::LaneTable::value_type(ports));
        for (size_t pair = 0; pair < pairs.size(); ++pair) {
            if (pairs[pair] != 0) table[pair / ports][pair % ports] = {maps[pairs[pair] - 1U]};
        }
    }
    return tables;
}

fabric::PartitionTables partitions_in(const JsonInput& list, const fabric::Topology& topology) {
    fabric::PartitionTables tables;
    for (const JsonInput& item : list.items()) {
        const End end = end_in(item, topology);
        if (!topology.port(end).peer || (topology.node(end).is_switch() && !topology.port(end).info))
            item.reject("is of a port without a link");
        fabric::PartitionKeys& keys = tables[end];
        for (const JsonInput& key : item.at("keys").items())
            keys.insert(static_cast<uint16_t>(key.whole(UINT16_MAX)));
    }
    return tables;
}

}  // namespace

void add_tables(Json& document, const fabric::Sweep& sweep, const fabric::Tables& tables) {
    if (const std::optional<End> local = sweep.topology->local) document.set("local", json_at(*local));
    if (!sweep.topology->has_states) document.set("has_states", false);
    document.set("remark_on_modules", sweep.survey.remark_on_modules);
    if (tables.managers)
        document.set("managers", managers_json(*tables.managers))
            .set("unseen_master_lid", tables.managers->unseen_master);
    if (tables.forwarding) document.set("forwarding", forwarding_json(*tables.forwarding));
    if (!tables.lanes.empty()) document.set("lanes", lanes_json(tables.lanes));
    if (tables.partitions) {
        Json list = Json::array();
        for (const auto& [end, keys] : *tables.partitions)
            list.add(std::move(json_at(end).set("keys", keys)));
        document.set("partitions", std::move(list));
    }
    const auto add_gaps = [&](std::string_view key, const fabric::Gaps& gaps) {
        Json list = Json::array();
        for (const fabric::Gap& gap : gaps) list.add(std::move(json_at(gap.where).set("error", gap.message)));
        if (!gaps.empty()) document.set(key, std::move(list));
    };
    add_gaps("gaps", sweep.topology->gaps);
    add_gaps("hardware_gaps", sweep.survey.gaps);
    add_gaps("forwarding_gaps", tables.forwarding_gaps);
    add_gaps("partition_gaps", tables.partition_gaps);
}

fabric::Tables tables_in(const JsonInput& document, fabric::Topology& topology, fabric::Survey& survey) {
    const auto gaps_at = [&](std::string_view key) {
        fabric::Gaps gaps;
        for (const JsonInput& item : document.items_at(key))
            gaps.push_back({end_in(item, topology), item.at("error").text()});
        return gaps;
    };
    fabric::Tables tables;
    if (const std::optional<JsonInput> local = document.find("local"))
        topology.local = end_in(*local, topology);
    topology.has_states = document.flag_at("has_states").value_or(true);
    if (document.find("managers")) tables.managers = managers_in(document, topology);
    if (const std::optional<JsonInput> list = document.find("forwarding"))
        tables.forwarding = forwarding_in(*list, topology);
    if (const std::optional<JsonInput> list = document.find("lanes"))
        tables.lanes = lanes_in(*list, topology);
    if (const std::optional<JsonInput> list = document.find("partitions"))
        tables.partitions = partitions_in(*list, topology);
    topology.gaps = gaps_at("gaps");
    survey.gaps = gaps_at("hardware_gaps");
    survey.remark_on_modules = document.text_at("remark_on_modules");
    tables.forwarding_gaps = gaps_at("forwarding_gaps");
    tables.partition_gaps = gaps_at("partition_gaps");
    for (const uint32_t node : topology.switches()) {
        const bool is_explained =
            std::ranges::count(tables.forwarding_gaps, End{node, 0}, &fabric::Gap::where) > 0;
        if (tables.forwarding && !(*tables.forwarding)[node] && !is_explained)
            tables.forwarding_gaps.push_back({{node, 0}, "the file lacks its forwarding table"});
    }
    return tables;
}

Json port_details(const mad::PortInfo& info) {
    Json json = Json::array();
    for_each_detail(info, [&](uint64_t value) { json.add(value); });
    return json;
}

void add_port_details(mad::PortInfo& info, const JsonInput& details) {
    const std::vector<JsonInput> items = details.items();
    size_t next = 0;
    for_each_detail(info, [&]<class Number>(Number& value) {
        if (next < items.size())
            value = static_cast<Number>(items[next++].whole(std::numeric_limits<Number>::max()));
    });
    if (info.lmc > mad::kHighestLmc ||
        (info.enabled_speeds | info.supported_speeds) >> static_cast<int>(mad::Speed::kXdr) > 1)
        details.reject("has an LMC or a speed that no port can have");
}

mad::Guid guid_in(const JsonInput& input) {
    const std::optional<mad::Guid> guid = to_decimal_or_hex<mad::Guid>(input.text());
    if (!guid) input.reject("is not a GUID");
    return *guid;
}

}  // namespace rdmastat::files
