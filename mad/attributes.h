#pragma once

#include <infiniband/mad.h>

#include <cstdint>
#include <string_view>

#include "mad/transport.h"

// Every attribute that rdmastat asks for.
namespace rdmastat::mad {

// Who answers.
struct Agent {
    uint8_t management_class;
    QueuePair queue_pair;
    uint8_t data_offset = 64;
};

inline constexpr Agent kSubnetAgent{IB_SMI_CLASS, QueuePair::kSubnet};
inline constexpr Agent kPerformanceAgent{IB_PERFORMANCE_CLASS, QueuePair::kGeneral};

// The class means something else to other vendors' nodes.
inline constexpr Agent kMellanoxAgent{0x0a, QueuePair::kGeneral, 32};

// Bits. An attribute without kClearable is only ever read: no Set can be made of it.
enum Trait : unsigned {
    kSelectsPort = 1,  // It names its port in PortSelect, and not in the modifier.
    kClearable = 2,
};

struct Attribute {
    std::string_view name;
    uint16_t id;  // Within its class.
    Agent agent;
    unsigned traits = 0;

    constexpr bool has(Trait trait) const { return (traits & trait) != 0; }
    constexpr bool operator==(const Attribute& other) const {
        return id == other.id && agent.management_class == other.agent.management_class;
    }
};

inline constexpr Attribute kNodeDescription{"NodeDescription", IB_ATTR_NODE_DESC, kSubnetAgent};
inline constexpr Attribute kNodeInfo{"NodeInfo", IB_ATTR_NODE_INFO, kSubnetAgent};
inline constexpr Attribute kSwitchInfo{"SwitchInfo", IB_ATTR_SWITCH_INFO, kSubnetAgent};
inline constexpr Attribute kGuidInfo{"GUIDInfo", IB_ATTR_GUID_INFO, kSubnetAgent};
inline constexpr Attribute kPortInfo{"PortInfo", IB_ATTR_PORT_INFO, kSubnetAgent};
inline constexpr Attribute kPKeyTable{"P_KeyTable", IB_ATTR_PKEY_TBL, kSubnetAgent};
inline constexpr Attribute kLinearForwardingTable{"LinearForwardingTable", IB_ATTR_LINEARFORWTBL,
                                                  kSubnetAgent};
inline constexpr Attribute kMulticastForwardingTable{"MulticastForwardingTable", IB_ATTR_MULTICASTFORWTBL,
                                                     kSubnetAgent};
inline constexpr Attribute kSLtoVLMappingTable{"SLtoVLMappingTable", IB_ATTR_SLVL_TABLE, kSubnetAgent};
inline constexpr Attribute kSMInfo{"SMInfo", IB_ATTR_SMINFO, kSubnetAgent};
inline constexpr Attribute kPortInfoExtended{"PortInfoExtended", IB_ATTR_PORT_INFO_EXT, kSubnetAgent};
inline constexpr Attribute kMlnxExtPortInfo{"MlnxExtPortInfo", IB_ATTR_MLNX_EXT_PORT_INFO, kSubnetAgent};

inline constexpr Attribute kClassPortInfo{"ClassPortInfo", CLASS_PORT_INFO, kPerformanceAgent};
inline constexpr Attribute kPortSamplesControl{"PortSamplesControl", IB_GSI_PORT_SAMPLES_CONTROL,
                                               kPerformanceAgent, kSelectsPort};
inline constexpr Attribute kPortCounters{"PortCounters", IB_GSI_PORT_COUNTERS, kPerformanceAgent,
                                         kSelectsPort | kClearable};
inline constexpr Attribute kPortCountersExtended{"PortCountersExtended", IB_GSI_PORT_COUNTERS_EXT,
                                                 kPerformanceAgent, kSelectsPort | kClearable};
inline constexpr Attribute kPortRcvErrorDetails{"PortRcvErrorDetails", IB_GSI_PORT_RCV_ERROR_DETAILS,
                                                kPerformanceAgent, kSelectsPort | kClearable};
inline constexpr Attribute kPortXmitDiscardDetails{"PortXmitDiscardDetails", IB_GSI_PORT_XMIT_DISCARD_DETAILS,
                                                   kPerformanceAgent, kSelectsPort | kClearable};
inline constexpr Attribute kPortVLOpPackets{"PortVLOpPackets", IB_GSI_PORT_PORT_VL_OP_PACKETS,
                                            kPerformanceAgent, kSelectsPort | kClearable};
inline constexpr Attribute kPortVLOpData{"PortVLOpData", IB_GSI_PORT_PORT_VL_OP_DATA, kPerformanceAgent,
                                         kSelectsPort | kClearable};
inline constexpr Attribute kPortVLXmitFlowCtlUpdateErrors{"PortVLXmitFlowCtlUpdateErrors",
                                                          IB_GSI_PORT_PORT_VL_XMIT_FLOW_CTL_UPDATE_ERRORS,
                                                          kPerformanceAgent, kSelectsPort | kClearable};
inline constexpr Attribute kPortVLXmitWaitCounters{"PortVLXmitWaitCounters",
                                                   IB_GSI_PORT_PORT_VL_XMIT_WAIT_COUNTERS, kPerformanceAgent,
                                                   kSelectsPort | kClearable};
inline constexpr Attribute kSwPortVLCongestion{"SwPortVLCongestion", IB_GSI_SW_PORT_VL_CONGESTION,
                                               kPerformanceAgent, kSelectsPort | kClearable};
inline constexpr Attribute kPortXmitDataSL{"PortXmitDataSL", IB_GSI_PORT_XMIT_DATA_SL, kPerformanceAgent,
                                           kSelectsPort | kClearable};
inline constexpr Attribute kPortRcvDataSL{"PortRcvDataSL", IB_GSI_PORT_RCV_DATA_SL, kPerformanceAgent,
                                          kSelectsPort | kClearable};
inline constexpr Attribute kPortExtendedSpeedsCounters{"PortExtendedSpeedsCounters",
                                                       IB_GSI_PORT_EXT_SPEEDS_COUNTERS, kPerformanceAgent,
                                                       kSelectsPort | kClearable};

inline constexpr Attribute kGeneralInfo{"GeneralInfo", 0x17, kMellanoxAgent};
inline constexpr Attribute kAccessRegister{"AccessRegister", 0x51, kMellanoxAgent};

}  // namespace rdmastat::mad
