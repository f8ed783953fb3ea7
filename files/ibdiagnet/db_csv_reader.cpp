#include <algorithm>
#include <bit>
#include <set>

#include "base/error.h"
#include "base/text.h"
#include "fabric/addresses.h"
#include "fabric/port_labels.h"
#include "files/fabric/line_parts.h"
#include "files/ibdiagnet/db_csv_codes.h"
#include "files/ibdiagnet/db_csv_file.h"
#include "files/ibdiagnet/db_csv_parts.h"
#include "files/limits.h"

namespace rdmastat::files {
namespace {

using fabric::End;
using Column = Section::Column;

// The columns of PORTS that PortInfo has a place for.
class PortColumns {
public:
    explicit PortColumns(const Section& rows) : rows_(rows) {}

    // Absent if the row lacks what the checks would take for a fault if it were 0.
    std::optional<mad::PortInfo> info_of(uint8_t port, bool has_address) const {
        // A switch's port 0 need not have a state.
        const uint8_t state = std::max<uint8_t>(code(state_), port == 0 ? 1 : 0);
        if (state > static_cast<uint8_t>(mad::PortState::kActive))
            rows_.reject(state_, "is no state of a port");
        if (state == 0 || (has_address && !rows_.cell(lid_))) return std::nullopt;
        mad::PortInfo info;
        info.state = static_cast<mad::PortState>(state);
        info.physical_state = code(physical_state_);
        info.mtu_code = code(mtu_);
        info.virtual_lanes_code = code(virtual_lanes_);
        info.set_enforcement(rows_.number<bool>(inbound_), rows_.number<bool>(outbound_));
        add_modes(info);
        if (has_address) add_address(info);
        return info;
    }

private:
    // For the fields where 0 means that they are not known.
    template <class Number = uint8_t>
    Number code(Column column) const {
        return rows_.number<Number>(column).value_or(0);
    }

    void add_modes(mad::PortInfo& info) const {
        info.supported_lanes = mad::lane_set(code(supported_widths_));
        info.enabled_lanes = mad::lane_set(code(enabled_widths_)) & info.supported_lanes;
        info.supported_speeds = speeds_in_mask(code<uint32_t>(supported_speeds_));
        info.enabled_speeds = speeds_in_mask(code<uint32_t>(enabled_speeds_)) & info.supported_speeds;
        if (!info.is_linked()) return;
        if (const unsigned lanes = mad::lane_set(code(width_)); lanes != 0)
            info.active.lanes = static_cast<uint8_t>(std::bit_width(lanes) - 1);
        info.active.speed = active_speed_in(code<uint32_t>(speed_));
    }

    void add_address(mad::PortInfo& info) const {
        info.lid = code<uint16_t>(lid_);
        info.lmc = code(lmc_);
        if (info.lmc > mad::kHighestLmc) rows_.reject(lmc_, "is more than 7");
        info.manager_lid = code<uint16_t>(manager_lid_);
        info.guid_capacity = code(guid_capacity_);
        info.set_capabilities(code<uint32_t>(capabilities_), code<uint16_t>(second_capabilities_));
    }

    const Section& rows_;
    Column state_ = rows_.require("PortState");
    Column lid_ = rows_.require("LID");
    Column width_ = rows_.require("LinkWidthActv");
    Column speed_ = rows_.require("LinkSpeedActv");
    Column physical_state_ = rows_.find("PortPhyState");
    Column supported_widths_ = rows_.find("LinkWidthSup");
    Column enabled_widths_ = rows_.find("LinkWidthEn");
    Column supported_speeds_ = rows_.find("LinkSpeedSup");
    Column enabled_speeds_ = rows_.find("LinkSpeedEn");
    Column mtu_ = rows_.find("NMTU");
    Column virtual_lanes_ = rows_.find("OpVLs");
    Column inbound_ = rows_.find("PartEnfInb");
    Column outbound_ = rows_.find("PartEnfOutb");
    Column lmc_ = rows_.find("LMC");
    Column manager_lid_ = rows_.find("MSMLID");
    Column guid_capacity_ = rows_.find("GUIDCap");
    Column capabilities_ = rows_.find("CapMsk");
    Column second_capabilities_ = rows_.find("CapMsk2");
};

class DatabaseTopologyReader {
public:
    explicit DatabaseTopologyReader(Database& database) : database_(database) {}

    void read(const std::string& name) {
        for (const char* needed : {"NODES", "PORTS", "LINKS"}) {
            if (database_.find(needed) == nullptr)
                throw Error(cat(name, " has no section ", needed, "; is it cut short?"));
        }
        read_nodes(*database_.find("NODES"));
        if (topology_.nodes.empty()) throw Error(name + " has no nodes");
        read_links(*database_.find("LINKS"));
        read_ports(*database_.find("PORTS"));
        if (Section* rows = database_.find("PORT_HIERARCHY_INFO")) read_port_labels(*rows);
        note_gaps();
        find_master();
    }

private:
    void read_nodes(Section& rows) {
        const Column guid = rows.require("NodeGUID");
        const Column description = rows.require("NodeDesc");
        const Column type = rows.require("NodeType");
        const Column ports = rows.require("NumPorts");
        const Column entry_port = rows.find("LocalPortNum");
        const Column partitions = rows.find("PartitionCap");
        const Column device = rows.find("DeviceID");
        const Column vendor = rows.find("VendorID");
        const Column port_guid = rows.find("PortGUID");
        const Column system_guid = rows.find("SystemImageGUID");
        const Column revision = rows.find("revision");
        NodeTally tally;
        rows.for_each_row([&] {
            rows.require_whole_row();
            const mad::NodeInfo info{static_cast<mad::NodeType>(rows.number<uint8_t>(type).value_or(0)),
                                     rows.number<uint8_t>(ports).value_or(0),
                                     rows.number<uint8_t>(entry_port).value_or(0),
                                     rows.number<uint16_t>(partitions).value_or(0),
                                     rows.number<uint16_t>(device).value_or(0),
                                     rows.number<uint32_t>(vendor).value_or(0),
                                     rows.number<mad::Guid>(guid).value_or(0),
                                     rows.number<mad::Guid>(port_guid).value_or(0),
                                     rows.number<mad::Guid>(system_guid).value_or(0),
                                     rows.number<uint32_t>(revision).value_or(0)};
            if (info.type < mad::NodeType::kHost || info.type > mad::NodeType::kRouter)
                rows.reject(type, "is not 1, 2 or 3");
            if (!rows.cell(ports) || info.ports > mad::kHighestPort)
                rows.reject(ports, "is not from 0 to 254");
            if (info.guid == 0) rows.reject(guid, "is not a GUID");
            if (!database_.by_guid.emplace(info.guid, 0).second) rows.reject(guid, "stands twice");
            tally.add(info.ports);
            topology_.nodes.push_back(
                {info, rows.any_text(description), {}, std::vector<fabric::Port>(info.ports + 1U)});
        });
        topology_.sort();
        for (uint32_t node = 0; node < topology_.nodes.size(); ++node)
            database_.by_guid[topology_.nodes[node].info.guid] = node;
    }

    // Each may stand once or twice.
    void read_links(Section& rows) {
        const std::array columns{rows.require("NodeGuid1"), rows.require("PortNum1"),
                                 rows.require("NodeGuid2"), rows.require("PortNum2")};
        rows.for_each_row([&] {
            rows.require_whole_row();
            const End a = database_.end_in(rows, columns[0], columns[1]);
            const End b = database_.end_in(rows, columns[2], columns[3]);
            connect_once(topology_, a, b);
        });
    }

    void read_ports(Section& rows) {
        const Column guid = rows.require("NodeGuid");
        const Column number = rows.require("PortNum");
        const Column port_guid = rows.find("PortGuid");
        const PortColumns columns(rows);
        rows.for_each_row([&] {
            rows.require_whole_row();
            const End end = database_.end_in(rows, guid, number);
            fabric::Node& node = topology_.nodes[end.node];
            fabric::Port& port = topology_.port(end);
            if (port.info || port.unseen) throw Error(topology_.name_of(end) + " stands twice in PORTS");
            const bool has_address = topology_.addressed(end) == end;
            const bool is_seen = node.is_switch() || port.peer || topology_.nodes.size() == 1;
            (is_seen ? port.info : port.unseen) = columns.info_of(end.port, has_address);
            if (has_address) port.guid = rows.number<mad::Guid>(port_guid).value_or(0);
            // The file has no directed routes for messages to give.
            if (has_address && port.info) node.route = mad::Route(port.info->lid);
        });
    }

    void read_port_labels(Section& rows) {
        const Column guid = rows.require("NodeGUID");
        const Column number = rows.require("PortNum");
        const Column label = rows.find("Label");
        rows.for_each_row([&] {
            const End end = database_.end_in(rows, guid, number);
            set_port_label(topology_.nodes[end.node], end.port, rows.cell(label).value_or(""));
        });
    }

    void note_gaps() {
        for (const End end : topology_.addressed_ports()) {
            if (!topology_.port(end).info) topology_.gaps.push_back({end, "the file lacks its PortInfo"});
        }
        for (const End end : topology_.links()) {
            const std::optional<End> peer = topology_.port(end).peer;
            if (peer && topology_.node(*peer).is_switch() && !topology_.state_of(end))
                topology_.gaps.push_back({end, "the file lacks its PortInfo"});
        }
        std::ranges::stable_sort(topology_.gaps, {}, &fabric::Gap::where);
    }

    void find_master() {
        std::set<uint16_t> lids;
        for (const End end : topology_.addressed_ports())
            lids.insert(topology_.port(end).info.value_or(mad::PortInfo{}).manager_lid);
        lids.erase(0);
        if (lids.size() != 1) return;
        const std::vector<End> owners = fabric::Addresses(topology_).owners_of(*lids.begin());
        if (owners.size() == 1) topology_.master = topology_.node(owners.front()).info.guid;
    }

    Database& database_;
    fabric::Topology& topology_ = database_.topology;
};

struct RunInfo {
    std::optional<int64_t> time;
    Nanoseconds pause{};  // Between the two samples of the counters, or 0 if that is not known.
};

// ibdiagnet waits for a second, unless it was told otherwise.
Nanoseconds pause_in(std::string_view arguments) {
    constexpr double kLongest = 1e9;
    const size_t option = arguments.find(kPauseOption);
    if (option == std::string_view::npos) return std::chrono::seconds(1);
    arguments = trim(arguments.substr(option + kPauseOption.size()), "= ");
    const double seconds = std::min(to_real(take_word(arguments)).value_or(0), kLongest);
    return std::chrono::duration_cast<Nanoseconds>(std::chrono::duration<double>(seconds));
}

RunInfo run_info_of(Database& database) {
    RunInfo run;
    Section* rows = database.find("RUN_INFO");
    if (rows == nullptr) return run;
    const Column date = rows->find("Date");
    const Column arguments = rows->find("Args");
    rows->for_each_row([&] {
        run = {time_in(rows->cell(date).value_or("")), pause_in(rows->cell(arguments).value_or(""))};
    });
    return run;
}

}  // namespace

Section* Database::find(const std::string& name) {
    const auto found = sections.find(name);
    return found != sections.end() ? &found->second : nullptr;
}

uint32_t Database::node_in(const Section& rows, Column guid) const {
    const auto found = by_guid.find(rows.number<mad::Guid>(guid).value_or(0));
    if (found == by_guid.end()) rows.reject(guid, "is not in NODES");
    return found->second;
}

End Database::end_in(const Section& rows, Column guid, Column port) const {
    const uint32_t node = node_in(rows, guid);
    const std::optional<uint8_t> number = rows.number<uint8_t>(port);
    const fabric::Node& owner = topology.nodes[node];
    if (!number || *number > owner.info.ports || (*number == 0 && !owner.is_switch()))
        rows.reject(port, "is no port of " + quote(owner.name()));
    return {node, *number};
}

// A piece with SM_INFO must not get to a reader that would quote its lines.
bool is_db_csv(std::string_view text) { return has_section(text, {"NODES", "RUN_INFO", "PORTS", "SM_INFO"}); }

fabric::SavedFabric parse_db_csv(std::string_view text, const std::string& name) {
    Database database{
        sections_in(text, name,
                    {"RUN_INFO", "NODES", "PORTS", "SWITCHES", "PORT_HIERARCHY_INFO", "AR_INFO", "LINKS",
                     "SM_INFO", "PM_INFO", "PM_DELTA", "PM_PORT_SAMPLES_CONTROL", "NODES_INFO", "VPORTS",
                     "PKEY", "SYSTEM_GENERAL_INFORMATION", "TEMP_SENSING", "FANS_SPEED", "CABLE_INFO"})};
    DatabaseTopologyReader(database).read(name);
    if (text.find(kDbCsvOpening) != std::string_view::npos &&
        text.rfind(kDbCsvClosing) == std::string_view::npos)
        throw Error(name + " lacks its last line; is it cut short?");
    const RunInfo run = run_info_of(database);
    fabric::SavedFabric saved(name, sweep_of_time(run.time ? run.time : timestamp_in(text)));
    read_counter_sections(database, saved.sweep);
    saved.earlier = read_earlier_sample(database, saved.sweep, run.pause);
    read_hardware_sections(database, saved.sweep);
    read_management_sections(database, saved);
    saved.set_topology(std::move(database.topology));
    return saved;
}

}  // namespace rdmastat::files
