#include <algorithm>
#include <bit>
#include <set>
#include <unordered_map>

#include "base/error.h"
#include "base/text.h"
#include "fabric/addresses.h"
#include "fabric/port_labels.h"
#include "files/ibdiagnet/db_csv_codes.h"
#include "files/ibdiagnet/db_csv_file.h"
#include "files/ibdiagnet/db_csv_sections.h"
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
        constexpr uint8_t kHighestLmc = 7;
        info.lid = code<uint16_t>(lid_);
        info.lmc = code(lmc_);
        if (info.lmc > kHighestLmc) rows_.reject(lmc_, "is more than 7");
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

// "42C" or "1.5 m", for the unit "cC" or "mM".
std::optional<double> measure_in(const Section& rows, Column column, std::string_view unit) {
    if (!rows.cell(column)) return std::nullopt;
    std::string digits(trim(trim(*rows.cell(column), unit)));
    std::ranges::replace(digits, ',', '.');
    const bool is_negative = digits.starts_with('-');
    const std::optional<double> value = to_real(digits.substr(is_negative ? 1 : 0));
    return value && is_negative ? -*value : value;
}

std::optional<double> celsius_in(const Section& rows, Column column) {
    const std::optional<double> value = measure_in(rows, column, "cC");
    if (!value && rows.cell(column)) rows.reject(column, "is not a temperature");
    return value;
}

class DatabaseReader {
public:
    fabric::Sweep read(std::string_view text, const std::string& name) {
        std::map<std::string, Section> sections =
            sections_in(text, name,
                        {"NODES", "PORTS", "LINKS", "PORT_HIERARCHY_INFO", "PM_INFO", "NODES_INFO",
                         "SYSTEM_GENERAL_INFORMATION", "TEMP_SENSING", "FANS_SPEED", "CABLE_INFO"});
        for (const char* needed : {"NODES", "PORTS", "LINKS"}) {
            if (!sections.contains(needed))
                throw Error(cat(name, " has no section ", needed, "; is it cut short?"));
        }
        if (text.find(kDbCsvOpening) != std::string_view::npos &&
            text.rfind(kDbCsvClosing) == std::string_view::npos)
            throw Error(name + " lacks its last line; is it cut short?");
        // Two such files have no clock in common but the calendar.
        sweep_.uptime = std::chrono::seconds(timestamp_in(text).value_or(0));
        sweep_.origin.time = in_seconds(sweep_.uptime);
        sweep_.groups = 0;

        read_nodes(sections.at("NODES"));
        if (topology_.nodes.empty()) throw Error(name + " has no nodes");
        read_links(sections.at("LINKS"));
        read_ports(sections.at("PORTS"));
        note_gaps();
        find_master();
        const auto read_if_there = [&](const char* section, void (DatabaseReader::*read_rows)(Section&)) {
            if (sections.contains(section)) (this->*read_rows)(sections.at(section));
        };
        read_if_there("PORT_HIERARCHY_INFO", &DatabaseReader::read_port_labels);
        read_if_there("PM_INFO", &DatabaseReader::read_counters);
        read_if_there("NODES_INFO", &DatabaseReader::read_firmware);
        read_if_there("SYSTEM_GENERAL_INFORMATION", &DatabaseReader::read_labels);
        read_if_there("TEMP_SENSING", &DatabaseReader::read_temperatures);
        read_if_there("FANS_SPEED", &DatabaseReader::read_fans);
        read_if_there("CABLE_INFO", &DatabaseReader::read_cables);
        sweep_.topology = std::make_shared<fabric::Topology>(std::move(topology_));
        return std::move(sweep_);
    }

private:
    void index_nodes() {
        for (uint32_t node = 0; node < topology_.nodes.size(); ++node)
            by_guid_[topology_.nodes[node].info.guid] = node;
    }

    uint32_t node_in(const Section& rows, Column guid) const {
        const auto found = by_guid_.find(rows.number<mad::Guid>(guid).value_or(0));
        if (found == by_guid_.end()) rows.reject(guid, "is not in NODES");
        return found->second;
    }

    End end_in(const Section& rows, Column guid, Column port) const {
        const uint32_t node = node_in(rows, guid);
        const std::optional<uint8_t> number = rows.number<uint8_t>(port);
        const fabric::Node& owner = topology_.nodes[node];
        if (!number || *number > owner.info.ports || (*number == 0 && !owner.is_switch()))
            rows.reject(port, "is no port of " + quote(owner.name()));
        return {node, *number};
    }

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
            if (!by_guid_.emplace(info.guid, 0).second) rows.reject(guid, "stands twice");
            tally.add(info.ports);
            topology_.nodes.push_back(
                {info, rows.any_text(description), {}, std::vector<fabric::Port>(info.ports + 1U)});
        });
        topology_.sort();
        index_nodes();
    }

    // Each may stand once or twice.
    void read_links(Section& rows) {
        const std::array columns{rows.require("NodeGuid1"), rows.require("PortNum1"),
                                 rows.require("NodeGuid2"), rows.require("PortNum2")};
        rows.for_each_row([&] {
            rows.require_whole_row();
            const End a = end_in(rows, columns[0], columns[1]);
            const End b = end_in(rows, columns[2], columns[3]);
            const bool is_possible = a.port != 0 && b.port != 0 && a != b;
            if (!is_possible || topology_.port(a).peer.value_or(b) != b ||
                topology_.port(b).peer.value_or(a) != a)
                throw Error(cat(topology_.name_of(a), " leads to ", topology_.name_of(b),
                                is_possible ? ", but another line says otherwise" : ", which cannot be"));
            topology_.connect(a, b);
        });
    }

    void read_ports(Section& rows) {
        const Column guid = rows.require("NodeGuid");
        const Column number = rows.require("PortNum");
        const Column port_guid = rows.find("PortGuid");
        const PortColumns columns(rows);
        rows.for_each_row([&] {
            rows.require_whole_row();
            const End end = end_in(rows, guid, number);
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
            const End end = end_in(rows, guid, number);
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

    static void add_counter(fabric::PortCounters& port, size_t field, uint64_t value) {
        // A small negative number that was printed without a sign is no count.
        if (value == UINT64_MAX - 1) return;
        const auto most = [&] { return mad::counter_fields()[field].maximum(); };
        if (value == UINT64_MAX && value > most()) return;
        if (value > most() && has_wider_twin(field)) ++field;
        port.set(field, std::min(value, most()));
    }

    void read_counters(Section& rows) {
        const Column guid = rows.require("NodeGUID");
        const Column number = rows.require("PortNumber");
        std::vector<std::pair<size_t, Column>> columns;
        for (const std::string_view title : rows.titles()) {
            if (const std::optional<size_t> field = field_titled(title))
                columns.emplace_back(*field, rows.find(title));
        }
        std::set<End> counted;
        rows.for_each_row([&] {
            rows.require_whole_row();
            fabric::PortCounters port(end_in(rows, guid, number));
            for (const auto& [field, column] : columns) {
                if (const std::optional<uint64_t> value = rows.number<uint64_t>(column))
                    add_counter(port, field, *value);
            }
            port.uptime = sweep_.uptime;
            port.shrink();
            if (port.empty()) return;
            if (!counted.insert(port.end).second)
                throw Error(topology_.name_of(port.end) + " stands twice in PM_INFO");
            sweep_.ports.push_back(std::move(port));
        });
        for (const mad::CounterField* field : sweep_.given_fields()) sweep_.groups |= field->group;
        // The link to an aggregation node is inside a chip, so nothing is amiss if it has no row.
        for (const End end : topology_.linked_ports()) {
            const bool is_inner =
                topology_.node(end).is_aggregation_node() ||
                topology_.node(topology_.port(end).peer.value_or(end)).is_aggregation_node();
            if (is_inner && !counted.contains(end)) sweep_.ports.emplace_back(end);
        }
        std::ranges::sort(sweep_.ports, {}, &fabric::PortCounters::end);
    }

    // These sections hold much text from devices. A row that it has spoilt is a gap, and hides no other.
    void for_each_device(Section& rows, const std::function<void(uint32_t)>& read_row) {
        const Column guid = rows.require("NodeGUID");
        rows.for_each_row([&] {
            const uint32_t node = node_in(rows, guid);
            try {
                rows.require_whole_row();
                read_row(node);
            } catch (const Error& error) {
                if (spoilt_.insert(node).second) sweep_.survey.gaps.push_back({{node, 0}, error.what()});
            }
        });
    }

    fabric::Hardware& hardware_of(uint32_t node) {
        fabric::Hardware& hardware = sweep_.survey.nodes[node];
        hardware.general.device = topology_.nodes[node].info.device;
        return hardware;
    }

    void read_firmware(Section& rows) {
        const Column psid = rows.find("FWInfo_PSID");
        const auto columns_of = [&](std::string_view stem) {
            return std::array{rows.find(cat(stem, "Major")), rows.find(cat(stem, "Minor")),
                              rows.find(cat(stem, "SubMinor"))};
        };
        const auto version_in = [&](const std::array<Column, 3>& columns) -> std::optional<std::string> {
            std::array<uint64_t, 3> parts{};
            for (size_t i = 0; i < parts.size(); ++i) {
                if (!rows.cell(columns.at(i))) return std::nullopt;
                const std::string digits = lower_case(*rows.cell(columns.at(i)));
                const auto part = to_number<uint32_t>(digits.substr(digits.starts_with("0x") ? 2 : 0), 16);
                if (!part) rows.reject(columns.at(i), "is not a hexadecimal number");
                parts.at(i) = *part;
            }
            return mad::firmware_text(parts);
        };
        const std::array extended = columns_of("FWInfo_Extended_");
        const std::array old = columns_of("FWInfo_");
        for_each_device(rows, [&](uint32_t node) {
            std::optional<std::string> version = version_in(extended);
            if (!version) version = version_in(old);
            if (!version) return;
            mad::GeneralInfo& general = hardware_of(node).general;
            general.firmware = std::move(version);
            general.psid = rows.text(psid);
        });
    }

    void read_labels(Section& rows) {
        const Column serial = rows.find("SerialNumber");
        const Column part = rows.find("PartNumber");
        for_each_device(rows, [&](uint32_t node) {
            if (rows.cell(serial) || rows.cell(part))
                hardware_of(node).label = {rows.text(serial), rows.text(part)};
        });
    }

    void read_temperatures(Section& rows) {
        const Column column = rows.find("CurrentTemperature");
        for_each_device(rows, [&](uint32_t node) {
            constexpr double kHottest = 150;
            // A chip without a sensor says 0.
            const double celsius = celsius_in(rows, column).value_or(0);
            if (celsius < 0 || celsius > kHottest) rows.reject(column, "cannot be true");
            if (celsius > 0) hardware_of(node).temperature.now = celsius;
        });
    }

    void read_fans(Section& rows) {
        const Column index = rows.find("SensorIndex");
        const Column speed = rows.find("FanSpeed");
        for_each_device(rows, [&](uint32_t node) {
            const std::optional<uint8_t> number = rows.number<uint8_t>(index);
            const std::optional<uint16_t> rpm = rows.number<uint16_t>(speed);
            if (!number || !rpm) return;
            std::vector<fabric::Fan>& fans = hardware_of(node).fans;
            const auto place = std::ranges::lower_bound(fans, *number, {}, &fabric::Fan::number);
            if (place != fans.end() && place->number == *number) rows.reject(index, "stands twice");
            fans.insert(place, {*number, rpm});
        });
    }

    void read_cables(Section& rows) {
        const Column guid = rows.require("NodeGuid");
        const Column number = rows.require("PortNum");
        const Column vendor = rows.find("Vendor");
        const Column part = rows.find("PN");
        const Column serial = rows.find("SN");
        const Column length = rows.find("LengthDesc");
        const Column temperature = rows.find("Temperature");
        for_each_device(rows, [&](uint32_t) {
            const End end = end_in(rows, guid, number);
            Module module;
            module.vendor = rows.text(vendor);
            module.part = rows.text(part);
            module.serial = rows.text(serial);
            // A fibre that can be unplugged has no length, and copper no temperature.
            if (const std::optional<double> metres = measure_in(rows, length, "mM"); metres > 0)
                module.length_m = metres;
            if (const std::optional<double> celsius = celsius_in(rows, temperature); celsius != 0)
                module.temperature = celsius;
            module.drop_nonsense();
            if (!module.vendor && !module.part && !module.serial) return;
            fabric::PortSignal& port = sweep_.survey.ports[end];
            port.signal.module = std::move(module);
            port.uptime = sweep_.uptime;
        });
    }

    fabric::Topology topology_;
    fabric::Sweep sweep_;
    std::unordered_map<mad::Guid, uint32_t> by_guid_;
    std::set<uint32_t> spoilt_;
};

}  // namespace

bool is_db_csv(std::string_view text) { return has_section(text, "NODES"); }

fabric::Sweep parse_db_csv(std::string_view text, const std::string& name) {
    if (text.size() > kMostFileBytes)
        throw Error(cat(name, " is larger than the limit of ", kMostFileBytes >> 20, " MiB"));
    if (!is_db_csv(text) && text.find('\0') != std::string_view::npos)
        throw Error(cat(name, ": ", kHoldsNulBytes));
    return DatabaseReader().read(text, name);
}

}  // namespace rdmastat::files
