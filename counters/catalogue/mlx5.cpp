#include "counters/catalogue/derived_rows.h"
#include "counters/catalogue/mlx5_queue.h"
#include "counters/catalogue/packed_rows.h"
#include "counters/catalogue/sections.h"

namespace rdmastat {
namespace {

constexpr CatalogueRow kMlx5PortRows[] = {
    // Optional counters.
    {.name = "rdma_tx_bytes",
     .kind = Kind::kTraffic,
     .unit = Unit::kBytes,
     .role = Role::kTxBytes,
     .tier = 1,
     .meaning = "RDMA bytes sent while this optional counter was on."},
    {.name = "rdma_rx_bytes",
     .kind = Kind::kTraffic,
     .unit = Unit::kBytes,
     .role = Role::kRxBytes,
     .tier = 1,
     .meaning = "RDMA bytes received while this optional counter was on."},
    {.name = "rdma_tx_packets",
     .kind = Kind::kTraffic,
     .unit = Unit::kPackets,
     .role = Role::kTxPackets,
     .tier = 1,
     .meaning = "RDMA packets sent while this optional counter was on."},
    {.name = "rdma_rx_packets",
     .kind = Kind::kTraffic,
     .unit = Unit::kPackets,
     .role = Role::kRxPackets,
     .tier = 1,
     .meaning = "RDMA packets received while this optional counter was on."},
    {.name = "cc_rx_ce_pkts",
     .kind = Kind::kCongestion,
     .unit = Unit::kPackets,
     .role = Role::kEcnMarks,
     .tier = 1,
     .meaning = "Packets received with an ECN congestion mark while this optional counter was on.",
     .advice = kReceiverCongestedAdvice},
    {.name = "cc_tx_cnp_pkts",
     .kind = Kind::kCongestion,
     .unit = Unit::kPackets,
     .role = Role::kCnpsSent,
     .tier = 1,
     .meaning = "Congestion notifications sent while this optional counter was on.",
     .advice = kReceiverCongestedAdvice},
    {.name = "cc_rx_cnp_pkts",
     .kind = Kind::kCongestion,
     .unit = Unit::kPackets,
     .role = Role::kCnpsReceived,
     .tier = 1,
     .meaning = "Congestion notifications received while this optional counter was on.",
     .advice = kThrottledAdvice},
    // Congestion control and the physical port.
    {.name = "np_ecn_marked_roce_packets",
     .kind = Kind::kCongestion,
     .unit = Unit::kPackets,
     .role = Role::kEcnMarks,
     .is_for_whole_port = true,
     .meaning = "RoCE packets received with an ECN mark, which a congested switch sets.",
     .advice = kReceiverCongestedAdvice},
    {.name = "np_cnp_sent",
     .kind = Kind::kCongestion,
     .unit = Unit::kPackets,
     .role = Role::kCnpsSent,
     .is_for_whole_port = true,
     .meaning = "Congestion notifications sent to ask a sender to slow down.",
     .advice = kReceiverCongestedAdvice},
    {.name = "rp_cnp_handled",
     .kind = Kind::kCongestion,
     .unit = Unit::kPackets,
     .role = Role::kCnpsReceived,
     .is_for_whole_port = true,
     .meaning = "Congestion notifications that made this port slow down.",
     .advice = kThrottledAdvice},
    {.name = "rp_cnp_ignored",
     .kind = Kind::kCongestion,
     .unit = Unit::kPackets,
     .role = Role::kCnpsIgnored,
     .is_for_whole_port = true,
     .meaning = "Congestion notifications that this port received and did not act on.",
     .advice = kCnpIgnoredAdvice},
    {.name = "rx_icrc_encapsulated",
     .kind = Kind::kError,
     .unit = Unit::kPackets,
     .role = Role::kDamage,
     .is_for_whole_port = true,
     .meaning = "RoCE packets whose end-to-end checksum was wrong.",
     .advice = kIcrcAdvice},
};

struct VportText {
    std::array<char, 200> letters{};
    size_t size = 0;

    constexpr void add(std::string_view text) {
        for (const char letter : text) letters.at(size++) = letter;
    }
    constexpr std::string_view view() const { return {letters.data(), size}; }
};

struct VportTexts {
    VportText name;
    VportText meaning;
};

constexpr auto kVportTexts = [] {
    std::array<VportTexts, std::size(kMlx5QueueRows)> texts{};
    for (size_t i = 0; i < texts.size(); ++i) {
        texts[i].name.add("vport_");
        texts[i].name.add(kMlx5QueueRows[i].name);
        texts[i].meaning.add(kMlx5QueueRows[i].meaning);
        texts[i].meaning.add(" Counted for the VF that this representor stands for.");
    }
    return texts;
}();

constexpr auto kVportRows = [] {
    auto rows = std::to_array(kMlx5QueueRows);
    for (size_t i = 0; i < rows.size(); ++i) {
        rows[i].name = kVportTexts[i].name.view();
        rows[i].meaning = kVportTexts[i].meaning.view();
        // The VF's own port already feeds the totals.
        if (rows[i].role != Role::kRetriesExceeded) rows[i].role = Role::kNone;
        rows[i].tier = 0;
    }
    return rows;
}();

constexpr auto kMlx5Rows = joined_rows(kMlx5PortRows, kMlx5QueueRows, kVportRows);

}  // namespace

std::span<const CatalogueRow> mlx5_rows() { return rows_on_demand<kMlx5Rows>(); }

}  // namespace rdmastat
