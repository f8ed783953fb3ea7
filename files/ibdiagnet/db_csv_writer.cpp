#include <algorithm>

#include "base/text.h"
#include "fabric/compare/comparison.h"
#include "fabric/port_labels.h"
#include "files/ibdiagnet/db_csv_codes.h"
#include "files/ibdiagnet/db_csv_file.h"
#include "files/ibdiagnet/db_csv_sections.h"
#include "files/limits.h"

namespace rdmastat::files {
namespace {

using fabric::End;
using mad::guid_text;

constexpr std::string_view kNodeTitles =
    "NodeDesc,NumPorts,NodeType,ClassVersion,BaseVersion,SystemImageGUID,NodeGUID,PortGUID,DeviceID,"
    "PartitionCap,revision,VendorID,LocalPortNum";
constexpr std::string_view kPortTitles =
    "NodeGuid,PortGuid,PortNum,MKey,GIDPrfx,MSMLID,LID,CapMsk,M_KeyLeasePeriod,DiagCode,LinkWidthActv,"
    "LinkWidthSup,LinkWidthEn,LocalPortNum,LinkSpeedEn,LinkSpeedActv,LMC,MKeyProtBits,LinkDownDefState,"
    "PortPhyState,PortState,LinkSpeedSup,VLArbHighCap,VLHighLimit,InitType,VLCap,MSMSL,NMTU,FilterRawOutb,"
    "FilterRawInb,PartEnfOutb,PartEnfInb,OpVLs,HoQLife,VLStallCnt,MTUCap,InitTypeReply,VLArbLowCap,"
    "PKeyViolations,MKeyViolations,SubnTmo,MulticastPKeyTrapSuppressionEnabled,ClientReregister,GUIDCap,"
    "QKeyViolations,MaxCreditHint,OverrunErrs,LocalPhyError,RespTimeValue,LinkRoundTripLatency,OOOSLMask,"
    "CapMsk2,FECActv,RetransActv";
constexpr std::string_view kSwitchTitles =
    "NodeGUID,LinearFDBCap,RandomFDBCap,MCastFDBCap,LinearFDBTop,DefPort,DefMCastPriPort,DefMCastNotPriPort,"
    "LifeTimeValue,PortStateChange,OptimizedSLVLMapping,LidsPerPort,PartEnfCap,InbEnfCap,OutbEnfCap,"
    "FilterRawInbCap,FilterRawOutbCap,ENP0,MCastFDBTop";
constexpr std::string_view kCounterTitles =
    "LinkDownedCounter,LinkErrorRecoveryCounter,SymbolErrorCounter,PortRcvRemotePhysicalErrors,"
    "PortRcvErrors,PortXmitDiscards,PortRcvSwitchRelayErrors,ExcessiveBufferOverrunErrors,"
    "LocalLinkIntegrityErrors,PortRcvConstraintErrors,PortXmitConstraintErrors,VL15Dropped,PortXmitData,"
    "PortRcvData,PortXmitPkts,PortRcvPkts,PortXmitWait,PortXmitDataExtended,PortRcvDataExtended,"
    "PortXmitPktsExtended,PortRcvPktsExtended,PortUniCastXmitPkts,PortUniCastRcvPkts,"
    "PortMultiCastXmitPkts,PortMultiCastRcvPkts,SymbolErrorCounterExt,LinkErrorRecoveryCounterExt,"
    "LinkDownedCounterExt,PortRcvErrorsExt,PortRcvRemotePhysicalErrorsExt,PortRcvSwitchRelayErrorsExt,"
    "PortXmitDiscardsExt,PortXmitConstraintErrorsExt,PortRcvConstraintErrorsExt,"
    "LocalLinkIntegrityErrorsExt,ExcessiveBufferOverrunErrorsExt,VL15DroppedExt,PortXmitWaitExt,"
    "QP1DroppedExt,retransmission_per_sec, max_retransmission_rate,PortLocalPhysicalErrors,"
    "PortMalformedPacketErrors,PortBufferOverrunErrors,PortDLIDMappingErrors,PortVLMappingErrors,"
    "PortLoopingErrors,PortInactiveDiscards,PortNeighborMTUDiscards,PortSwLifetimeLimitDiscards,"
    "PortSwHOQLifetimeLimitDiscards";
constexpr std::string_view kNodeInfoTitles =
    "NodeGUID,HWInfo_DeviceID,HWInfo_DeviceHWRevision,HWInfo_technology,HWInfo_UpTime,FWInfo_SubMinor,"
    "FWInfo_Minor,FWInfo_Major,FWInfo_BuildID,FWInfo_Year,FWInfo_Day,FWInfo_Month,FWInfo_Hour,FWInfo_PSID,"
    "FWInfo_INI_File_Version,FWInfo_Extended_Major,FWInfo_Extended_Minor,FWInfo_Extended_SubMinor,"
    "SWInfo_SubMinor,SWInfo_Minor,SWInfo_Major,CapabilityMask_0,CapabilityMask_1,CapabilityMask_2,"
    "CapabilityMask_3";

// Writes a section at the end of a text. A cell that is not set is N/A.
class SectionWriter {
public:
    SectionWriter(std::string& text, std::string_view name, std::string_view titles)
        : text_(text), name_(name), titles_(split(titles, ',')), cells_(titles_.size()) {}

    SectionWriter& set(std::string_view title, std::string cell) {
        cells_.at(static_cast<size_t>(std::ranges::find(titles_, title) - titles_.begin())) = std::move(cell);
        return *this;
    }
    SectionWriter& set(std::string_view title, uint64_t number) { return set(title, cat(number)); }

    // For the fields where 0 means that they are not known.
    SectionWriter& set_known(std::string_view title, uint64_t number) {
        return set(title, number != 0 ? cat(number) : "");
    }
    SectionWriter& set_guid(std::string_view title, mad::Guid guid) {
        return set(title, mad::known_guid_text(guid).value_or(""));
    }
    SectionWriter& set_text(std::string_view title, const std::optional<std::string>& text) {
        return set(title, text ? cat('"', escaped_text(*text), '"') : "");
    }

    void end_row() {
        begin();
        for (std::string& cell : cells_) append(text_, cell.empty() ? "N/A" : std::exchange(cell, ""), ',');
        text_.back() = '\n';
    }

    // Without this, a section that gets no row is left out.
    void begin() {
        if (!std::exchange(has_begun_, true))
            append(text_, "\nSTART_", name_, '\n', join(titles_, ","), '\n');
    }
    void end() {
        if (has_begun_) append(text_, "END_", name_, '\n');
    }

private:
    std::string& text_;
    std::string_view name_;
    std::vector<std::string_view> titles_;
    std::vector<std::string> cells_;
    bool has_begun_ = false;
};

class DatabaseWriter {
public:
    explicit DatabaseWriter(const fabric::Sweep& sweep) : sweep_(sweep), topology_(*sweep.topology) {}

    std::string text(const fabric::Sweep* before, const fabric::SwitchInfos& switches,
                     const fabric::Tables& tables) {
        std::optional<fabric::Baseline> baseline;
        if (before != nullptr && sweep_.has_counters()) baseline.emplace(*before, sweep_);
        text_ = cat(kOwnDbCsvHead, kDbCsvOpening, '\n');
        add_run_info(baseline ? std::optional(baseline->seconds()) : std::nullopt);
        add_nodes();
        add_ports();
        add_switches(switches);
        add_port_labels();
        add_links();
        if (tables.managers) add_managers(*tables.managers);
        if (sweep_.has_counters()) add_counters("PM_INFO", values_of);
        if (baseline) add_rises(*baseline);
        add_firmware();
        if (tables.partitions) add_partitions(*tables.partitions);
        add_labels();
        add_temperatures();
        add_fans();
        add_cables();
        append(text_, '\n', kDbCsvClosing, '\n');
        return std::move(text_);
    }

private:
    // By field.
    using Values = std::vector<std::optional<uint64_t>>;

    mad::Guid guid_of(uint32_t node) const { return topology_.nodes[node].info.guid; }
    mad::Guid port_guid_of(End end) const { return topology_.port(topology_.addressed(end)).guid; }

    void add_run_info(std::optional<double> pause) {
        SectionWriter rows(text_, "RUN_INFO",
                           "IBDIAGNET_Version,IBDIAG_Version,IBDM_Version,IBIS_Version,Date,Args");
        rows.set_text("IBDIAGNET_Version", "rdmastat")
            .set_text("Date", time_text(sweep_.origin.time))
            .set_text("Args", pause ? cat(' ', kPauseOption, ' ', compact(*pause)) : "")
            .end_row();
        rows.end();
    }

    void add_nodes() {
        SectionWriter rows(text_, "NODES", kNodeTitles);
        for (const fabric::Node& node : topology_.nodes) {
            const mad::NodeInfo& info = node.info;
            rows.set_text("NodeDesc", node.description)
                .set("NumPorts", info.ports)
                .set("NodeType", static_cast<uint8_t>(info.type))
                .set_guid("SystemImageGUID", info.system_guid)
                .set_guid("NodeGUID", info.guid)
                .set_guid("PortGUID", info.port_guid)
                .set_known("DeviceID", info.device)
                .set_known("PartitionCap", info.partition_capacity)
                .set_known("revision", info.revision)
                .set_known("VendorID", info.vendor)
                .set_known("LocalPortNum", info.entry_port)
                .end_row();
        }
        rows.end();
    }

    void add_port(SectionWriter& rows, End end, const mad::PortInfo& info) const {
        const auto flag = [](std::optional<bool> value) { return value ? cat(*value ? 1 : 0) : ""; };
        const mad::LinkMode& mode = info.active;
        rows.set_guid("NodeGuid", guid_of(end.node))
            .set_guid("PortGuid", port_guid_of(end))
            .set("PortNum", end.port)
            .set("PortState", static_cast<uint8_t>(info.state))
            .set_known("PortPhyState", info.physical_state)
            .set_known("LinkWidthActv",
                       mode.lanes && *mode.lanes < 16 ? mad::width_mask(1U << *mode.lanes) : 0)
            .set_known("LinkWidthSup", mad::width_mask(info.supported_lanes))
            .set_known("LinkWidthEn", mad::width_mask(info.enabled_lanes))
            .set_known("LinkSpeedActv",
                       mode.speed ? mask_of_speeds(1U << static_cast<unsigned>(*mode.speed)) : 0)
            .set_known("LinkSpeedSup", mask_of_speeds(info.supported_speeds))
            .set_known("LinkSpeedEn", mask_of_speeds(info.enabled_speeds))
            .set_known("NMTU", info.mtu_code)
            .set_known("OpVLs", info.virtual_lanes_code)
            .set("PartEnfInb", flag(info.enforces_inbound))
            .set("PartEnfOutb", flag(info.enforces_outbound));
        // A switch has them on port 0, and 0 on the others.
        const mad::PortInfo own = topology_.addressed(end) == end ? info : mad::PortInfo{};
        rows.set("LID", own.lid).set("LMC", own.lmc).set("MSMLID", own.manager_lid);
        rows.set_known("CapMsk", info.capabilities)
            .set_known("CapMsk2", info.second_capabilities)
            .set_known("GUIDCap", info.guid_capacity)
            .end_row();
    }

    void add_ports() {
        SectionWriter rows(text_, "PORTS", kPortTitles);
        rows.begin();
        for (uint32_t node = 0; node < topology_.nodes.size(); ++node) {
            for (End end{node, 0}; end.port < topology_.nodes[node].ports.size(); ++end.port) {
                const std::optional<mad::PortInfo>& info = topology_.port(end).info;
                if (info && (end.port != 0 || topology_.node(end).is_switch())) add_port(rows, end, *info);
            }
        }
        rows.end();
    }

    void add_switches(const fabric::SwitchInfos& switches) {
        SectionWriter rows(text_, "SWITCHES", kSwitchTitles);
        for (uint32_t node = 0; node < switches.size(); ++node) {
            if (!switches[node]) continue;
            const mad::SwitchInfo& info = *switches[node];
            rows.set_guid("NodeGUID", guid_of(node))
                .set("MCastFDBCap", info.multicast_capacity)
                .set("LinearFDBTop", info.highest_lid)
                .set("PartEnfCap", info.partition_capacity)
                .set("ENP0", info.has_enhanced_port_zero ? 1U : 0U)
                .set("MCastFDBTop", info.highest_multicast_lid)
                .end_row();
        }
        rows.end();
    }

    void add_port_labels() {
        SectionWriter rows(text_, "PORT_HIERARCHY_INFO",
                           "NodeGUID,PortGUID,PortNum,Label,Bus,Device,Function,Type,SlotType,SlotValue,ASIC,"
                           "Cage,Port,Split");
        constexpr std::array kParts{"ASIC", "Cage", "Port", "Split"};
        for (const End end : topology_.counting_ports()) {
            const std::optional<std::string> label = port_label(topology_.node(end), end.port);
            if (!label) continue;
            // A Quantum's have only the last two parts.
            const std::vector<std::string_view> parts = split(*label, '/');
            const size_t first = parts.size() > 2 ? 0 : 2;
            for (size_t i = 0; i < parts.size() && first + i < kParts.size(); ++i) {
                if (const auto number = to_number<uint8_t>(parts[i])) rows.set(kParts.at(first + i), *number);
            }
            rows.set_guid("NodeGUID", guid_of(end.node))
                .set_guid("PortGUID", port_guid_of(end))
                .set("PortNum", end.port)
                .set_text("Label", label)
                .end_row();
        }
        rows.end();
    }

    void add_managers(const fabric::Managers& managers) {
        if (managers.unseen_master) return;
        SectionWriter rows(text_, "SM_INFO",
                           "NodeGUID,PortGUID,PortNumber,GUID,Sm_Key,ActCount,SmState,Priority");
        for (const fabric::Manager& manager : managers.seen) {
            if (!manager.info) continue;
            rows.set_guid("NodeGUID", guid_of(manager.end.node))
                .set_guid("PortGUID", port_guid_of(manager.end))
                .set("PortNumber", manager.end.port)
                .set_guid("GUID", manager.info->guid)
                .set("ActCount", manager.info->activity)
                .set("SmState", static_cast<uint8_t>(manager.info->state))
                .set("Priority", manager.info->priority)
                .end_row();
        }
        rows.end();
    }

    void add_partitions(const fabric::PartitionTables& tables) {
        SectionWriter rows(text_, "PKEY", "NodeGUID,PortGUID,LocalPortNum,BlockNum,Index,PKey,Membership");
        for (const auto& [end, keys] : tables) {
            for (const uint16_t key : keys) {
                rows.set_guid("NodeGUID", guid_of(end.node))
                    .set_guid("PortGUID", port_guid_of(end))
                    .set("LocalPortNum", end.port)
                    .set("PKey", partition_text(key))
                    .set("Membership", key >= kFullMember ? 1U : 0U)
                    .end_row();
            }
        }
        rows.end();
    }

    void add_links() {
        SectionWriter rows(text_, "LINKS", "NodeGuid1,PortNum1,NodeGuid2,PortNum2");
        rows.begin();
        for (const End end : topology_.links()) {
            const std::optional<End> peer = topology_.port(end).peer;
            if (!peer) continue;
            rows.set_guid("NodeGuid1", guid_of(end.node))
                .set("PortNum1", end.port)
                .set_guid("NodeGuid2", guid_of(peer->node))
                .set("PortNum2", peer->port)
                .end_row();
        }
        rows.end();
    }

    void add_firmware() {
        constexpr std::array kParts{"FWInfo_Extended_Major", "FWInfo_Extended_Minor",
                                    "FWInfo_Extended_SubMinor"};
        SectionWriter rows(text_, "NODES_INFO", kNodeInfoTitles);
        for (const auto& [node, hardware] : sweep_.survey.nodes) {
            if (!hardware.general.firmware) continue;
            const std::vector<std::string_view> parts = split(*hardware.general.firmware, '.');
            for (size_t i = 0; i < std::min(parts.size(), kParts.size()); ++i) {
                if (const auto part = to_number<uint32_t>(parts[i]))
                    rows.set(kParts.at(i), "0x" + hex(*part, 8));
            }
            if (const std::optional<uint32_t> uptime = hardware.general.uptime)
                rows.set("HWInfo_UpTime", "0x" + hex(*uptime, 8));
            if (const uint16_t device = hardware.general.device; device != 0)
                rows.set("HWInfo_DeviceID", "0x" + hex(device, 4));
            rows.set_guid("NodeGUID", guid_of(node))
                .set("FWInfo_PSID", escaped_text(hardware.general.psid.value_or("")))
                .end_row();
        }
        rows.end();
    }

    void add_labels() {
        SectionWriter rows(text_, "SYSTEM_GENERAL_INFORMATION",
                           "NodeGuid,SerialNumber,PartNumber,Revision,ProductName");
        for (const auto& [node, hardware] : sweep_.survey.nodes) {
            if (!hardware.label.serial && !hardware.label.part) continue;
            rows.set_guid("NodeGuid", guid_of(node))
                .set_text("SerialNumber", hardware.label.serial)
                .set_text("PartNumber", hardware.label.part)
                .end_row();
        }
        rows.end();
    }

    void add_temperatures() {
        SectionWriter rows(text_, "TEMP_SENSING", "NodeGUID,CurrentTemperature");
        for (const auto& [node, hardware] : sweep_.survey.nodes) {
            if (const std::optional<double> now = hardware.temperature.now)
                rows.set_guid("NodeGUID", guid_of(node)).set("CurrentTemperature", fixed(*now, 0)).end_row();
        }
        rows.end();
    }

    void add_fans() {
        SectionWriter rows(text_, "FANS_SPEED", "NodeGuid,SensorIndex,FanSpeed");
        for (const auto& [node, hardware] : sweep_.survey.nodes) {
            for (const fabric::Fan& fan : hardware.fans) {
                if (fan.rpm)
                    rows.set_guid("NodeGuid", guid_of(node))
                        .set("SensorIndex", fan.number)
                        .set("FanSpeed", *fan.rpm)
                        .end_row();
            }
        }
        rows.end();
    }

    void add_cables() {
        SectionWriter rows(text_, "CABLE_INFO",
                           "NodeGuid,PortGuid,PortNum,Vendor,PN,SN,LengthDesc,Temperature");
        for (const auto& [end, port] : sweep_.survey.ports) {
            const std::optional<Module>& module = port.signal.module;
            if (!module || (!module->vendor && !module->part && !module->serial)) continue;
            rows.set_guid("NodeGuid", guid_of(end.node))
                .set_guid("PortGuid", port_guid_of(end))
                .set("PortNum", end.port)
                .set_text("Vendor", module->vendor)
                .set_text("PN", module->part)
                .set_text("SN", module->serial)
                .set("LengthDesc", module->length_m ? cat('"', compact(*module->length_m), " m\"") : "")
                .set("Temperature", module->temperature ? fixed(*module->temperature, 0) + 'C' : "")
                .end_row();
        }
        rows.end();
    }

    // Scripts look for the narrow columns too, so each gets what its wide twin says, as far as it counts.
    static void add_value(Values& values, size_t field, uint64_t value) {
        values[field] = value;
        if (field > 0 && has_wider_twin(field - 1))
            values[field - 1] = std::min(value, UINT64_MAX >> (64 - mad::counter_fields()[field - 1].bits));
    }

    static Values values_of(const fabric::PortCounters& port) {
        Values values(mad::counter_fields().size());
        for (size_t i = 0; i < port.fields().size(); ++i)
            add_value(values, port.fields()[i], port.values()[i]);
        return values;
    }

    void add_rises(const fabric::Baseline& baseline) {
        add_counters("PM_DELTA", [&](const fabric::PortCounters& port) {
            Values values(mad::counter_fields().size());
            const std::vector<Change> changes = baseline.difference_of(port).value_or(Difference{}).changes;
            for (const uint16_t field : port.fields()) {
                const auto change =
                    std::ranges::find(changes, mad::counter_fields()[field].key.name, &Change::name);
                if (change != changes.end() && (change->amount.is_exact() || change->amount.delta > 0))
                    add_value(values, field, change->amount.delta);
            }
            return values;
        });
    }

    void add_counters(std::string_view name,
                      const std::function<Values(const fabric::PortCounters&)>& values_at) {
        const std::vector<const mad::CounterField*> given = sweep_.given_fields();
        std::string titles(kCounterTitles);
        std::vector<std::optional<size_t>> fields;
        for (const std::string_view title : split(kCounterTitles, ',')) fields.push_back(field_titled(title));
        for (size_t field = 0; field < mad::counter_fields().size(); ++field) {
            if (std::ranges::count(given, &mad::counter_fields()[field]) == 0 ||
                std::ranges::count(fields, std::optional(field)) > 0)
                continue;
            append(titles, ',', title_of_field(field));
            fields.emplace_back(field);
        }
        append(text_, "\nSTART_", name, "\nNodeGUID,PortGUID,PortNumber,", titles, '\n');
        for (const fabric::PortCounters& port : sweep_.ports) {
            if (port.empty()) continue;
            append(text_, guid_text(guid_of(port.end.node)), ',',
                   mad::known_guid_text(port_guid_of(port.end)).value_or("N/A"), ',', port.end.port);
            const Values values = values_at(port);
            for (const std::optional<size_t> field : fields)
                field&& values[*field] ? append(text_, ',', *values[*field]) : append(text_, ",-1");
            text_ += '\n';
        }
        append(text_, "END_", name, '\n');
    }

    const fabric::Sweep& sweep_;
    const fabric::Topology& topology_;
    std::string text_;
};

}  // namespace

std::string db_csv_text(const fabric::Sweep& sweep, const fabric::Sweep* before,
                        const fabric::SwitchInfos& switches, const fabric::Tables& tables) {
    std::string text = DatabaseWriter(sweep).text(before, switches, tables);
    require_readable("database", text.size(), [&] { require_within_limits(*sweep.topology); });
    return text;
}

}  // namespace rdmastat::files
