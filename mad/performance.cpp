#include "mad/performance.h"

#include "base/text.h"
#include "mad/port_registers.h"

namespace rdmastat::mad {
namespace {

struct BasicCounter {
    std::string_view name;
    MAD_FIELDS narrow;
    MAD_FIELDS wide;
    Group group = kErrors;
    unsigned needs = 0;
};

constexpr BasicCounter kBasicCounters[] = {
    {"port_xmit_data", IB_PC_XMT_BYTES_F, IB_PC_EXT_XMT_BYTES_F, kTraffic},
    {"port_rcv_data", IB_PC_RCV_BYTES_F, IB_PC_EXT_RCV_BYTES_F, kTraffic},
    {"port_xmit_packets", IB_PC_XMT_PKTS_F, IB_PC_EXT_XMT_PKTS_F, kTraffic},
    {"port_rcv_packets", IB_PC_RCV_PKTS_F, IB_PC_EXT_RCV_PKTS_F, kTraffic},
    {"unicast_xmit_packets", IB_NO_FIELD, IB_PC_EXT_XMT_UPKTS_F, kTraffic, kCastCounters},
    {"unicast_rcv_packets", IB_NO_FIELD, IB_PC_EXT_RCV_UPKTS_F, kTraffic, kCastCounters},
    {"multicast_xmit_packets", IB_NO_FIELD, IB_PC_EXT_XMT_MPKTS_F, kTraffic, kCastCounters},
    {"multicast_rcv_packets", IB_NO_FIELD, IB_PC_EXT_RCV_MPKTS_F, kTraffic, kCastCounters},
    {"port_xmit_wait", IB_PC_XMT_WAIT_F, IB_PC_EXT_XMT_WAIT_F, kErrors, kTransmitWait},
    {"symbol_error", IB_PC_ERR_SYM_F, IB_PC_EXT_ERR_SYM_F},
    {"link_error_recovery", IB_PC_LINK_RECOVERS_F, IB_PC_EXT_LINK_RECOVERS_F},
    {"link_downed", IB_PC_LINK_DOWNED_F, IB_PC_EXT_LINK_DOWNED_F},
    {"port_rcv_errors", IB_PC_ERR_RCV_F, IB_PC_EXT_ERR_RCV_F},
    {"port_rcv_remote_physical_errors", IB_PC_ERR_PHYSRCV_F, IB_PC_EXT_ERR_PHYSRCV_F},
    {"port_rcv_switch_relay_errors", IB_PC_ERR_SWITCH_REL_F, IB_PC_EXT_ERR_SWITCH_REL_F},
    {"port_xmit_discards", IB_PC_XMT_DISCARDS_F, IB_PC_EXT_XMT_DISCARDS_F},
    {"port_xmit_constraint_errors", IB_PC_ERR_XMTCONSTR_F, IB_PC_EXT_ERR_XMTCONSTR_F},
    {"port_rcv_constraint_errors", IB_PC_ERR_RCVCONSTR_F, IB_PC_EXT_ERR_RCVCONSTR_F},
    {"local_link_integrity_errors", IB_PC_ERR_LOCALINTEG_F, IB_PC_EXT_ERR_LOCALINTEG_F},
    {"excessive_buffer_overrun_errors", IB_PC_ERR_EXCESS_OVR_F, IB_PC_EXT_ERR_EXCESS_OVR_F},
    {"VL15_dropped", IB_PC_VL15_DROPPED_F, IB_PC_EXT_VL15_DROPPED_F},
    {"qp1_dropped", IB_PC_QP1_DROP_F, IB_PC_EXT_QP1_DROP_F, kErrors, kQp1Dropped},
};

// Counters whose names end in a number, and whose fields follow each other.
struct Series {
    std::string_view stem;
    uint8_t count;  // 0 for a single counter, whose name has no number.
    Group group;
    const Attribute& attribute;
    MAD_FIELDS first;
    unsigned needs = 0;
};

constexpr Series kSeries[] = {
    {"port_op_packets_vl", 16, kPerVl, kPortVLOpPackets, IB_PC_PORT_VL_OP_PACKETS0_F},
    {"port_op_data_vl", 16, kPerVl, kPortVLOpData, IB_PC_PORT_VL_OP_DATA0_F},
    {"port_xmit_flow_ctl_update_errors_vl", 16, kPerVl, kPortVLXmitFlowCtlUpdateErrors,
     IB_PC_PORT_VL_XMIT_FLOW_CTL_UPDATE_ERRORS0_F},
    {"port_xmit_wait_vl", 16, kPerVl, kPortVLXmitWaitCounters, IB_PC_PORT_VL_XMIT_WAIT0_F},
    {"sw_port_congestion_vl", 16, kPerVl, kSwPortVLCongestion, IB_PC_SW_PORT_VL_CONGESTION0_F},
    {"port_xmit_data_sl", 16, kPerSl, kPortXmitDataSL, IB_PC_XMT_DATA_SL0_F},
    {"port_rcv_data_sl", 16, kPerSl, kPortRcvDataSL, IB_PC_RCV_DATA_SL0_F},
    {"sync_header_err_cnt", 0, kExtendedSpeeds, kPortExtendedSpeedsCounters, IB_PESC_SYNC_HDR_ERR_CTR_F},
    {"unknown_block_cnt", 0, kExtendedSpeeds, kPortExtendedSpeedsCounters, IB_PESC_UNK_BLOCK_CTR_F},
    {"error_detection_counter_lane", 12, kPerLane, kPortExtendedSpeedsCounters, IB_PESC_ERR_DET_CTR_LANE0_F,
     kRunsOtherFec},
    // Without Reed-Solomon there are no totals for the port, so these come without per-lane too.
    {"fec_correctable_block_counter_lane", 12, kExtendedSpeeds, kPortExtendedSpeedsCounters,
     IB_PESC_FEC_CORR_BLOCK_CTR_LANE0_F, kRunsOtherFec},
    {"fec_uncorrectable_block_counter_lane", 12, kExtendedSpeeds, kPortExtendedSpeedsCounters,
     IB_PESC_FEC_UNCORR_BLOCK_CTR_LANE0_F, kRunsOtherFec},
    {"fec_corrected_symbol_counter_lane", 12, kPerLane, kPortExtendedSpeedsCounters,
     IB_PESC_RSFEC_FEC_CORR_SYMBOL_CTR_LANE0_F, kRunsRsFec},
    {"port_fec_correctable_block_counter", 0, kExtendedSpeeds, kPortExtendedSpeedsCounters,
     IB_PESC_PORT_FEC_CORR_BLOCK_CTR_F, kRunsRsFec},
    {"port_fec_uncorrectable_block_counter", 0, kExtendedSpeeds, kPortExtendedSpeedsCounters,
     IB_PESC_PORT_FEC_UNCORR_BLOCK_CTR_F, kRunsRsFec},
    {"port_fec_corrected_symbol_counter", 0, kExtendedSpeeds, kPortExtendedSpeedsCounters,
     IB_PESC_PORT_FEC_CORR_SYMBOL_CTR_F, kRunsRsFec},
    {"port_inactive_discards", 0, kErrorDetails, kPortXmitDiscardDetails, IB_PC_XMT_INACT_DISC_F},
    {"port_neighbor_mtu_discards", 0, kErrorDetails, kPortXmitDiscardDetails, IB_PC_XMT_NEIGH_MTU_DISC_F},
    {"port_sw_lifetime_limit_discards", 0, kErrorDetails, kPortXmitDiscardDetails, IB_PC_XMT_SW_LIFE_DISC_F},
    {"port_sw_hoq_lifetime_limit_discards", 0, kErrorDetails, kPortXmitDiscardDetails,
     IB_PC_XMT_SW_HOL_DISC_F},
    {"port_local_physical_errors", 0, kErrorDetails, kPortRcvErrorDetails, IB_PC_RCV_LOCAL_PHY_ERR_F},
    {"port_malformed_packet_errors", 0, kErrorDetails, kPortRcvErrorDetails, IB_PC_RCV_MALFORMED_PKT_ERR_F},
    {"port_buffer_overrun_errors", 0, kErrorDetails, kPortRcvErrorDetails, IB_PC_RCV_BUF_OVR_ERR_F},
    {"port_dlid_mapping_errors", 0, kErrorDetails, kPortRcvErrorDetails, IB_PC_RCV_DLID_MAP_ERR_F},
    {"port_vl_mapping_errors", 0, kErrorDetails, kPortRcvErrorDetails, IB_PC_RCV_VL_MAP_ERR_F},
    {"port_looping_errors", 0, kErrorDetails, kPortRcvErrorDetails, IB_PC_RCV_LOOPING_ERR_F},
};

constexpr CounterAttribute kAttributes[] = {
    {kPortCounters, kBasicGroups},
    {kPortCountersExtended, kTraffic, kWideTraffic},
    {kPortVLOpPackets, kPerVl},
    {kPortVLOpData, kPerVl},
    {kPortVLXmitFlowCtlUpdateErrors, kPerVl},
    {kPortVLXmitWaitCounters, kPerVl},
    {kSwPortVLCongestion, kPerVl},
    {kPortXmitDataSL, kPerSl},
    {kPortRcvDataSL, kPerSl},
    {kPortExtendedSpeedsCounters, kExtendedSpeeds},
    {kPortXmitDiscardDetails, kErrorDetails},
    {kPortRcvErrorDetails, kErrorDetails},
};

std::vector<CounterField> make_fields() {
    std::vector<CounterField> fields;
    for (const auto& [name, narrow, wide, group, needs] : kBasicCounters) {
        const CounterKey key = CounterKey::of(std::string(name), Source::kPort);
        if (narrow != IB_NO_FIELD)
            fields.push_back({key, key.row->bits, group, &kPortCounters, narrow, needs});
        fields.push_back({key, 64, group, &kPortCountersExtended, wide,
                          needs | (group == kErrors ? kWideErrors : kWideTraffic)});
    }
    for (const auto& [stem, count, group, attribute, first, needs] : kSeries) {
        for (uint8_t i = 0; i < std::max<uint8_t>(count, 1); ++i) {
            const CounterKey key = CounterKey::of(cat(stem, count > 0 ? cat(i) : ""), Source::kPort);
            fields.push_back({key, key.row->bits, group, &attribute, static_cast<MAD_FIELDS>(first + i),
                              needs, attribute == kPortExtendedSpeedsCounters ? i : uint8_t{0}});
        }
    }
    for (const std::string_view name : kRetransmissionCounters)
        fields.push_back({CounterKey::of(std::string(name), Source::kPort), 64, kRetransmissions,
                          &kAccessRegister, IB_NO_FIELD});
    return fields;
}

}  // namespace

unsigned abilities_in(const Reply& class_port_info) {
    const auto has = [&](unsigned bit, unsigned abilities, MAD_FIELDS mask = IB_CPI_CAPMASK_F) {
        return (class_port_info.field(mask) >> bit & 1) != 0 ? abilities : 0;
    };
    return has(9, kWideTraffic | kCastCounters) | has(10, kWideTraffic) | has(12, kTransmitWait) |
           has(14, kKnowsRsFec) | has(15, kQp1Dropped) | has(1, kWideErrors, IB_CPI_CAPMASK2_F);
}

unsigned fec_ability_in(const Reply& port_info_extended) {
    constexpr uint64_t kFireCode = 1;
    const bool knows_mode = (port_info_extended.field(IB_PORT_EXT_CAPMASK_F) & 1) != 0;
    return knows_mode && port_info_extended.field(IB_PORT_EXT_FEC_MODE_ACTIVE_F) > kFireCode ? kRunsRsFec
                                                                                             : kRunsOtherFec;
}

std::optional<uint8_t> tick_in(const Reply& port_samples_control) {
    if (!port_samples_control) return std::nullopt;
    return static_cast<uint8_t>(port_samples_control.field(IB_PSC_TICK_F));
}

uint64_t CounterField::value_in(const Reply& reply) const {
    // libibmad puts this one on top of VL15Dropped. It is in the two bytes before that.
    return field == IB_PC_QP1_DROP_F ? reply.word(10) : reply.field(field);
}

std::span<const CounterField> counter_fields() {
    static const std::vector<CounterField> fields = make_fields();
    return fields;
}

std::vector<const CounterAttribute*> attributes_for(unsigned groups, unsigned abilities) {
    std::vector<const CounterAttribute*> rows;
    for (const CounterAttribute& row : kAttributes) {
        const bool has_wide_errors = row.attribute == kPortCountersExtended && (abilities & kWideErrors) != 0;
        if (has_wide_errors || ((row.groups & groups) != 0 && (row.needs & ~abilities) == 0))
            rows.push_back(&row);
    }
    return rows;
}

void make_clearing(Query& query, unsigned abilities, Clearing clearing) {
    constexpr unsigned kErrorBits = 0xfff;
    const bool is_all = clearing == Clearing::kEverything;
    const auto bit_if = [&](Ability ability, unsigned bits) { return (abilities & ability) != 0 ? bits : 0; };
    const unsigned late_counters = bit_if(kTransmitWait, is_all ? 1 : 0) | bit_if(kQp1Dropped, 2);
    query.cleared = !is_all                                           ? kErrorBits
                    : *query.attribute == kPortExtendedSpeedsCounters ? UINT64_MAX
                                                                      : 0xffff;
    if (*query.attribute == kPortCounters) query.cleared_too = static_cast<uint16_t>(late_counters);
    if (*query.attribute == kPortCountersExtended) {
        query.cleared = is_all ? 0xf | bit_if(kCastCounters, 0xf0) : 0;
        query.cleared_too = static_cast<uint16_t>(bit_if(kWideErrors, kErrorBits | late_counters << 12));
    }
}

}  // namespace rdmastat::mad
