#include "counters/catalogue/packed_rows.h"
#include "counters/catalogue/sections.h"

namespace rdmastat {
namespace {

constexpr std::string_view kInstanceLimitAdvice =
    "The instance has reached its limit. Spread the traffic, or choose a larger instance.";
constexpr std::string_view kDisabledAdvice =
    "Check with the cloud provider that RDMA is enabled on this interface.";

constexpr CatalogueRow kErdmaRows[] = {
    {.name = "hw_tx_bytes_cnt",
     .kind = Kind::kTraffic,
     .unit = Unit::kBytes,
     .role = Role::kTxBytes,
     .tier = 1,
     .meaning = "Bytes sent by the RDMA device."},
    {.name = "hw_rx_bytes_cnt",
     .kind = Kind::kTraffic,
     .unit = Unit::kBytes,
     .role = Role::kRxBytes,
     .tier = 1,
     .meaning = "Bytes received by the RDMA device."},
    {.name = "hw_tx_packets_cnt",
     .kind = Kind::kTraffic,
     .unit = Unit::kPackets,
     .role = Role::kTxPackets,
     .tier = 1,
     .meaning = "Packets sent by the RDMA device."},
    {.name = "hw_rx_packets_cnt",
     .kind = Kind::kTraffic,
     .unit = Unit::kPackets,
     .role = Role::kRxPackets,
     .tier = 1,
     .meaning = "Packets received by the RDMA device."},
    {.name = "hw_tx_reqs_cnt", .kind = Kind::kTraffic, .meaning = "Requests sent."},
    // A busy instance reaches its limits without any fault.
    {.name = "hw_bps_limit_drop_cnt",
     .kind = Kind::kCongestion,
     .unit = Unit::kPackets,
     .meaning = "Outgoing packets dropped by the limit on bandwidth.",
     .advice = kInstanceLimitAdvice},
    {.name = "hw_pps_limit_drop_cnt",
     .kind = Kind::kCongestion,
     .unit = Unit::kPackets,
     .meaning = "Outgoing packets dropped by the limit on packets per second.",
     .advice = kInstanceLimitAdvice},
    {.name = "hw_rx_bps_limit_drop_cnt",
     .kind = Kind::kCongestion,
     .unit = Unit::kPackets,
     .meaning = "Incoming packets dropped by the limit on bandwidth.",
     .advice = kInstanceLimitAdvice},
    {.name = "hw_rx_pps_limit_drop_cnt",
     .kind = Kind::kCongestion,
     .unit = Unit::kPackets,
     .meaning = "Incoming packets dropped by the limit on packets per second.",
     .advice = kInstanceLimitAdvice},
    {.name = "hw_disable_drop_cnt",
     .kind = Kind::kError,
     .unit = Unit::kPackets,
     .meaning = "Outgoing packets dropped because sending was disabled.",
     .advice = kDisabledAdvice},
    {.name = "hw_rx_disable_drop_cnt",
     .kind = Kind::kError,
     .unit = Unit::kPackets,
     .meaning = "Incoming packets dropped because receiving was disabled.",
     .advice = kDisabledAdvice},
};

}  // namespace

std::span<const CatalogueRow> erdma_rows() { return rows_on_demand<kErdmaRows>(); }

}  // namespace rdmastat
