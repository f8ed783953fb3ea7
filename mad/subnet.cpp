#include "mad/subnet.h"

#include <algorithm>
#include <bit>

#include "base/text.h"
#include "mad/query.h"

namespace rdmastat::mad {
namespace {

struct SpeedRow {
    std::string_view name;
    double lane_gbps;
};

constexpr std::array<SpeedRow, 9> kSpeeds{{{"SDR", 2.5},
                                           {"DDR", 5},
                                           {"QDR", 10},
                                           {"FDR10", 10},
                                           {"FDR", 14},
                                           {"EDR", 25},
                                           {"HDR", 50},
                                           {"NDR", 100},
                                           {"XDR", 200}}};

// The bits of PortInfo's widths are not in the order of size.
constexpr std::array kLanesOfBit{1U, 4U, 8U, 12U, 2U};

uint16_t speed_set(uint64_t basic, uint64_t extended) {
    return static_cast<uint16_t>((basic & 0x7) | (extended & 0xf) << static_cast<unsigned>(Speed::kFdr));
}

uint16_t bit_of(Speed speed) { return static_cast<uint16_t>(1U << static_cast<unsigned>(speed)); }

template <class Value>
std::optional<Value> highest_in(unsigned set) {
    return set != 0 ? std::optional(static_cast<Value>(std::bit_width(set) - 1)) : std::nullopt;
}

void read_capabilities(const Reply& reply, PortInfo& port) {
    port.lid = reply.field<uint16_t>(IB_PORT_LID_F);
    port.lmc = reply.field<uint8_t>(IB_PORT_LMC_F);
    port.guid_capacity = reply.field<uint8_t>(IB_PORT_GUID_CAP_F);
    port.manager_lid = reply.field<uint16_t>(IB_PORT_SMLID_F);
    port.set_capabilities(reply.field<uint32_t>(IB_PORT_CAPMASK_F),
                          reply.field<uint16_t>(IB_PORT_CAPMASK2_F));
}

}  // namespace

std::string guid_text(Guid guid) { return "0x" + hex(guid, 16); }

std::optional<std::string> known_guid_text(Guid guid) {
    return guid != 0 ? std::optional(guid_text(guid)) : std::nullopt;
}

std::string_view name_of(NodeType type) {
    return std::array{"host", "switch", "router"}.at(static_cast<size_t>(type) - 1);
}

std::string_view name_of(PortState state) {
    return std::array{"DOWN", "INIT", "ARMED", "ACTIVE"}.at(static_cast<size_t>(state) - 1);
}

std::string_view name_of(ManagerState state) {
    return std::array{"inactive", "discovering", "standby", "master"}.at(static_cast<size_t>(state));
}

std::string_view name_of(Speed speed) { return kSpeeds.at(static_cast<size_t>(speed)).name; }

LinkMode LinkMode::parse(std::string_view text) {
    const size_t x = text.find_first_of("xX");
    if (x == std::string_view::npos) return {};
    const uint8_t lanes = to_number<uint8_t>(text.substr(0, x)).value_or(0);
    const auto* speed = std::ranges::find(kSpeeds, upper_case(text.substr(x + 1)), &SpeedRow::name);
    return {
        lanes > 0 ? std::optional(lanes) : std::nullopt,
        speed != kSpeeds.end() ? std::optional(static_cast<Speed>(speed - kSpeeds.begin())) : std::nullopt};
}

std::optional<double> LinkMode::gbps() const {
    if (!lanes || !speed) return std::nullopt;
    return *lanes * kSpeeds.at(static_cast<size_t>(*speed)).lane_gbps;
}

std::optional<double> LinkMode::data_gbps() const {
    const std::optional<double> nominal = gbps();
    if (!nominal) return std::nullopt;
    if (speed == Speed::kFdr) return *nominal * (14.0625 / 14) * 64 / 66;
    return speed <= Speed::kQdr ? *nominal * 8 / 10 : *nominal;
}

std::string LinkMode::text() const {
    return cat(lanes ? cat(*lanes) : "?", 'x', speed ? name_of(*speed) : "?");
}

uint16_t lane_set(uint64_t widths) {
    unsigned lanes = 0;
    for (size_t bit = 0; bit < kLanesOfBit.size(); ++bit) {
        if ((widths >> bit & 1) != 0) lanes |= 1U << kLanesOfBit.at(bit);
    }
    return static_cast<uint16_t>(lanes);
}

uint8_t width_mask(unsigned lanes) {
    unsigned widths = 0;
    for (size_t bit = 0; bit < kLanesOfBit.size(); ++bit) widths |= (lanes >> kLanesOfBit.at(bit) & 1) << bit;
    return static_cast<uint8_t>(widths);
}

void PortInfo::set_capabilities(uint32_t mask, uint16_t second_mask) {
    capabilities = mask;
    second_capabilities = (mask & 1 << 15) != 0 ? second_mask : uint16_t{0};
    has_manager = (mask & 1 << 1) != 0;
    has_extended_speeds = (mask & 1 << 14) != 0;
    has_extended_info = (second_capabilities & 1 << 1) != 0;
    has_second_extended_speeds = has_extended_speeds && (second_capabilities & 1 << 11) != 0;
}

void PortInfo::set_enforcement(std::optional<bool> inbound, std::optional<bool> outbound) {
    enforces_inbound = inbound;
    enforces_outbound = outbound;
    enforces_partitions = inbound.value_or(false) || outbound.value_or(false);
}

bool PortInfo::is_training() const {
    constexpr uint8_t kConfigurationTraining = 4;
    constexpr uint8_t kErrorRecovery = 6;
    return physical_state == kConfigurationTraining || physical_state == kErrorRecovery;
}

bool PortInfo::has_no_signal() const {
    return !is_linked() && physical_state_name() && physical_state != kPhysicalLinkUp;
}

std::optional<std::string_view> PortInfo::physical_state_name() const {
    constexpr std::array kNames{"Sleep",  "Polling",           "Disabled", "PortConfigurationTraining",
                                "LinkUp", "LinkErrorRecovery", "PhyTest"};
    if (physical_state == 0 || physical_state > kNames.size()) return std::nullopt;
    return kNames.at(physical_state - 1U);
}

std::optional<uint32_t> PortInfo::mtu() const {
    return mtu_code >= 1 && mtu_code <= 5 ? std::optional(128U << mtu_code) : std::nullopt;
}

std::optional<uint32_t> PortInfo::virtual_lanes() const {
    constexpr std::array kCounts{1U, 2U, 4U, 8U, 15U};
    if (virtual_lanes_code == 0 || virtual_lanes_code > kCounts.size()) return std::nullopt;
    return kCounts.at(virtual_lanes_code - 1U);
}

LinkMode best_common_mode(const PortInfo& a, const PortInfo& b) {
    return {highest_in<uint8_t>(a.enabled_lanes & b.enabled_lanes),
            highest_in<Speed>(a.enabled_speeds & b.enabled_speeds)};
}

std::optional<NodeInfo> node_info_in(const Reply& reply) {
    const NodeInfo node{reply.field<NodeType>(IB_NODE_TYPE_F),
                        reply.field<uint8_t>(IB_NODE_NPORTS_F),
                        reply.field<uint8_t>(IB_NODE_LOCAL_PORT_F),
                        reply.field<uint16_t>(IB_NODE_PARTITION_CAP_F),
                        reply.field<uint16_t>(IB_NODE_DEVID_F),
                        reply.field<uint32_t>(IB_NODE_VENDORID_F),
                        reply.field(IB_NODE_GUID_F),
                        reply.field(IB_NODE_PORT_GUID_F),
                        reply.field(IB_NODE_SYSTEM_GUID_F),
                        reply.field<uint32_t>(IB_NODE_REVISION_F)};
    const bool is_possible = node.type >= NodeType::kHost && node.type <= NodeType::kRouter &&
                             node.ports <= kHighestPort && node.entry_port <= node.ports &&
                             (node.entry_port > 0 || node.type == NodeType::kSwitch);
    return reply && is_possible ? std::optional(node) : std::nullopt;
}

std::optional<PortInfo> port_info_in(const Reply& reply, const PortInfo* switch_port_zero) {
    PortInfo port;
    port.state = reply.field<PortState>(IB_PORT_STATE_F);
    // A switch's port 0 need not have a state.
    if (field_of(reply.bytes, 0, IB_MAD_ATTRMOD_F) == 0) port.state = std::max(port.state, PortState::kDown);
    if (!reply || port.state < PortState::kDown || port.state > PortState::kActive) return std::nullopt;
    if (switch_port_zero == nullptr) read_capabilities(reply, port);
    port.physical_state = reply.field<uint8_t>(IB_PORT_PHYS_STATE_F);
    port.set_enforcement(reply.field<bool>(IB_PORT_PART_EN_INB_F), reply.field<bool>(IB_PORT_PART_EN_OUTB_F));

    port.mtu_code = reply.field<uint8_t>(IB_PORT_NEIGHBOR_MTU_F);
    port.virtual_lanes_code = reply.field<uint8_t>(IB_PORT_OPER_VLS_F);

    const PortInfo& announcer = switch_port_zero != nullptr ? *switch_port_zero : port;
    // The three fields for XDR share a byte, which libibmad has no names for.
    constexpr size_t kSecondExtendedSpeeds = 56;
    const auto speeds = [&](MAD_FIELDS basic, MAD_FIELDS extended, unsigned xdr_bit) {
        constexpr uint64_t kAllDisabled = 30;
        const bool counts = announcer.has_extended_speeds && reply.field(extended) != kAllDisabled;
        const bool has_xdr =
            announcer.has_second_extended_speeds && (reply.byte(kSecondExtendedSpeeds) >> xdr_bit & 1) != 0;
        return static_cast<uint16_t>(speed_set(reply.field(basic), counts ? reply.field(extended) : 0) |
                                     (has_xdr ? bit_of(Speed::kXdr) : 0));
    };
    port.supported_lanes = lane_set(reply.field(IB_PORT_LINK_WIDTH_SUPPORTED_F));
    port.enabled_lanes = lane_set(reply.field(IB_PORT_LINK_WIDTH_ENABLED_F)) & port.supported_lanes;
    port.supported_speeds = speeds(IB_PORT_LINK_SPEED_SUPPORTED_F, IB_PORT_LINK_SPEED_EXT_SUPPORTED_F, 3);
    port.enabled_speeds =
        speeds(IB_PORT_LINK_SPEED_ENABLED_F, IB_PORT_LINK_SPEED_EXT_ENABLED_F, 0) & port.supported_speeds;
    if (port.is_linked()) {
        port.active = {
            highest_in<uint8_t>(lane_set(reply.field(IB_PORT_LINK_WIDTH_ACTIVE_F))),
            highest_in<Speed>(speeds(IB_PORT_LINK_SPEED_ACTIVE_F, IB_PORT_LINK_SPEED_EXT_ACTIVE_F, 5))};
    }
    return port;
}

std::optional<SwitchInfo> switch_info_in(const Reply& reply) {
    const SwitchInfo info{
        reply.field<uint16_t>(IB_SW_LINEAR_FDB_TOP_F), reply.field<uint16_t>(IB_SW_PARTITION_ENFORCE_CAP_F),
        reply.field<bool>(IB_SW_ENHANCED_PORT0_F), reply.field<uint16_t>(IB_SW_MCAST_FDB_CAP_F),
        reply.field<uint16_t>(IB_SW_MCAST_FDB_TOP_F)};
    return reply && info.highest_lid <= kHighestUnicastLid ? std::optional(info) : std::nullopt;
}

std::optional<ManagerInfo> manager_info_in(const Reply& reply) {
    const ManagerInfo info{reply.field(IB_SMINFO_GUID_F), reply.field<ManagerState>(IB_SMINFO_STATE_F),
                           reply.field<uint8_t>(IB_SMINFO_PRIO_F), reply.field<uint32_t>(IB_SMINFO_ACT_F)};
    return reply && info.state <= ManagerState::kMaster ? std::optional(info) : std::nullopt;
}

void add_fdr10(PortInfo& port, const Reply& mlnx_ext_port_info) {
    const auto has_it = [&](size_t byte) {
        return mlnx_ext_port_info && (mlnx_ext_port_info.byte(byte) & 1) != 0;
    };
    if (has_it(7)) port.supported_speeds |= bit_of(Speed::kFdr10);
    if (has_it(7) && has_it(11)) port.enabled_speeds |= bit_of(Speed::kFdr10);
    if (has_it(15)) port.active.speed = Speed::kFdr10;
}

std::optional<std::string> fec_in(const Reply& port_info_extended) {
    constexpr std::array kNames{"none", "Fire code", "RS(528,514)", "RS(271,257)", "RS(544,514)"};
    if (!port_info_extended || (port_info_extended.field(IB_PORT_EXT_CAPMASK_F) & 1) == 0)
        return std::nullopt;
    const uint64_t code = port_info_extended.field(IB_PORT_EXT_FEC_MODE_ACTIVE_F);
    return code < kNames.size() ? kNames.at(code) : cat("standard mode ", code);
}

std::string description_in(const Reply& reply) {
    const auto* start = reply.bytes.begin() + kAttributeOffset;
    return {start, std::find(start, start + IB_SMP_DATA_SIZE, 0)};
}

std::string failure_of(const Attribute& attribute, const Reply& reply) {
    return cat(attribute.name, ' ', describe(reply ? Result::kMalformed : reply.result));
}

}  // namespace rdmastat::mad
