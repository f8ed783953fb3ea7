#include <algorithm>
#include <map>
#include <set>

#include "base/error.h"
#include "base/text.h"
#include "files/ibdiagnet/db_csv_parts.h"

namespace rdmastat::files {
namespace {

using fabric::End;
using Column = Section::Column;

// Sm_Key stands in these rows, and in a spoilt one perhaps in any cell. So no message quotes a cell, and the
// manager's GUID is taken from its port.
fabric::Managers managers_of(const Database& database, Section& rows) {
    const fabric::Topology& topology = database.topology;
    const Column guid = rows.require("NodeGUID");
    const Column number = rows.require("PortNumber");
    const Column state = rows.require("SmState");
    const Column priority = rows.find("Priority");
    const Column activity = rows.find("ActCount");
    std::map<End, mad::ManagerInfo> infos;
    rows.for_each_row([&] {
        rows.require_whole_row();
        try {
            const End end = topology.addressed(database.end_in(rows, guid, number));
            const uint8_t code = rows.number<uint8_t>(state).value_or(UINT8_MAX);
            const mad::ManagerInfo info{topology.port(end).guid, static_cast<mad::ManagerState>(code),
                                        rows.number<uint8_t>(priority).value_or(0),
                                        rows.number<uint32_t>(activity).value_or(0)};
            if (info.state <= mad::ManagerState::kMaster && infos.emplace(end, info).second) return;
        } catch (const Error&) {
            throw Error("a row of SM_INFO has no port of NODES, or a cell that is not a whole number");
        }
        throw Error("a row of SM_INFO stands twice, or has no SmState from 0 to 3");
    });
    fabric::Managers managers;
    for (const auto& [end, info] : infos) managers.seen.push_back({end, info, ""});
    for (const End end : topology.addressed_ports()) {
        if (const auto& info = topology.port(end).info; info && info->has_manager && !infos.contains(end))
            managers.seen.push_back({end, std::nullopt, "the file lacks its SMInfo"});
    }
    return managers;
}

// Those without room for keys let all of them pass.
std::set<uint32_t> switches_without_keys(Database& database) {
    std::set<uint32_t> nodes;
    Section* rows = database.find("SWITCHES");
    if (rows == nullptr) return nodes;
    const Column guid = rows->require("NodeGUID");
    const Column capacity = rows->find("PartEnfCap");
    rows->for_each_row([&] {
        if (rows->number<uint16_t>(capacity) == 0) nodes.insert(database.node_in(*rows, guid));
    });
    return nodes;
}

// Only the keys that are set have rows, so an empty table looks like one that was not read.
void read_partition_keys(Database& database, Section& rows, fabric::Tables& tables) {
    const fabric::Topology& topology = database.topology;
    const Column guid = rows.require("NodeGUID");
    const Column number = rows.require("LocalPortNum");
    const Column key = rows.require("PKey");
    const Column membership = rows.require("Membership");
    fabric::PartitionTables all;
    rows.for_each_row([&] {
        rows.require_whole_row();
        fabric::PartitionKeys& keys = all[database.end_in(rows, guid, number)];
        const uint16_t base = rows.number<uint16_t>(key).value_or(0);
        const bool is_full = rows.number<bool>(membership).value_or(false);
        if ((base & ~kFullMember) != 0)
            keys.insert(static_cast<uint16_t>(is_full ? base | kFullMember : base));
    });
    if (all.empty()) return;

    const std::set<uint32_t> open_switches = switches_without_keys(database);
    tables.partitions.emplace();
    for (const End end : topology.linked_ports()) {
        const fabric::Port& port = topology.port(end);
        if (!port.peer || !port.info || open_switches.contains(end.node) || topology.joins_switches(end))
            continue;
        if (!tables.partitions->insert(all.extract(end)).inserted && !open_switches.contains(port.peer->node))
            tables.partition_gaps.push_back({end, "the file lacks its P_Key table"});
    }
}

// The first virtual port is the physical one.
fabric::AliasGuids virtual_ports_of(const Database& database, Section& rows) {
    const Column guid = rows.require("NodeGuid");
    const Column number = rows.require("PortNum");
    const Column own = rows.require("VPortGuid");
    fabric::AliasGuids aliases;
    for (const End end : database.topology.addressed_ports()) aliases.try_emplace(end);
    rows.for_each_row([&] {
        rows.require_whole_row();
        const End end = database.topology.addressed(database.end_in(rows, guid, number));
        const mad::Guid alias = rows.number<mad::Guid>(own).value_or(0);
        if (alias != 0 && alias != database.topology.port(end).guid) aliases[end].push_back(alias);
    });
    return aliases;
}

// A switch that has it off has no row.
void read_adaptive_routing(Database& database, Section& rows) {
    const Column guid = rows.require("NodeGUID");
    const Column enabled = rows.require("e");
    for (const uint32_t node : database.topology.switches())
        database.topology.nodes[node].has_adaptive_routing = false;
    rows.for_each_row([&] {
        database.topology.nodes[database.node_in(rows, guid)].has_adaptive_routing =
            rows.number<bool>(enabled);
    });
}

}  // namespace

void read_management_sections(Database& database, fabric::SavedFabric& saved) {
    if (Section* rows = database.find("SM_INFO")) {
        const std::vector<End> masters =
            saved.tables.managers.emplace(managers_of(database, *rows)).masters();
        if (masters.size() == 1) database.topology.master = database.topology.node(masters.front()).info.guid;
    }
    if (Section* rows = database.find("PKEY")) read_partition_keys(database, *rows, saved.tables);
    if (Section* rows = database.find("VPORTS")) saved.aliases = virtual_ports_of(database, *rows);
    if (Section* rows = database.find("AR_INFO")) read_adaptive_routing(database, *rows);
}

}  // namespace rdmastat::files
