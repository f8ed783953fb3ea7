#include <gmock/gmock.h>

#include <fstream>
#include <map>

#include "base/text.h"
#include "counters/catalogue/catalogue.h"

namespace rdmastat::test {
namespace {

// The names of each tier, joined by +.
using NamesByTier = std::map<int, std::string>;

struct DriverNames {
    std::string_view file;    // In tests/counters, with a hw counter on each line.
    std::string_view marked;  // The section that its marker selects, if it needs one.
    NamesByTier sent;
    NamesByTier received;
};

const std::vector<DriverNames>& known_drivers() {
    const NamesByTier bnxt_sent{{1, "tx_roce_only_bytes"}, {2, "tx_bytes"}};
    const NamesByTier bnxt_received{{1, "rx_roce_good_bytes"}, {2, "rx_bytes"}};
    const NamesByTier irdma_sent{{1, "ip4OutOctets+ip6OutOctets"}};
    const NamesByTier irdma_received{{1, "ip4InOctets+ip6InOctets"}};
    static const std::vector<DriverNames> drivers{
        {"mlx5", "", {{1, "rdma_tx_bytes"}}, {{1, "rdma_rx_bytes"}}},
        {"mlx5-representor", "", {}, {}},
        {"mlx4", "", {}, {}},
        {"rxe", "Soft-RoCE", {{1, "sent_bytes"}}, {{1, "rcvd_bytes"}}},
        {"bnxt_re", "bnxt_re", bnxt_sent, bnxt_received},
        {"bnxt_re-later", "bnxt_re", bnxt_sent, bnxt_received},
        {"bnxt_re-vendor", "bnxt_re", {{2, "tx_bytes"}}, {{2, "rx_bytes"}}},
        {"irdma", "", irdma_sent, irdma_received},
        {"irdma-later", "", irdma_sent, irdma_received},
        {"efa", "EFA", {{1, "tx_bytes"}}, {{1, "rx_bytes"}}},
        {"ionic",
         "",
         {{1, "tx_rdma_ucast_bytes+tx_rdma_mcast_bytes"}},
         {{1, "rx_rdma_ucast_bytes+rx_rdma_mcast_bytes"}}},
        {"mana", "mana", {{1, "tx_bytes"}}, {{1, "rx_bytes"}}},
        {"hns", "", {}, {}},
        {"erdma", "", {{1, "hw_tx_bytes_cnt"}}, {{1, "hw_rx_bytes_cnt"}}},
        {"hfi1", "", {}, {}},
        {"hfi1-device-errors", "", {}, {}},
    };
    return drivers;
}

// A driver's counters, looked up as those of a port are.
class ListedPort {
public:
    explicit ListedPort(std::string_view file) {
        std::ifstream lines(cat(RDMASTAT_SOURCE_DIR "/tests/counters/", file, ".txt"));
        for (std::string name; std::getline(lines, name);) {
            if (const CatalogueSection* section = section_marked_by(name)) marked.push_back(section);
            names.push_back(name);
        }
        EXPECT_FALSE(names.empty()) << file;
    }

    const CatalogueRow* row(std::string_view name) const {
        return find_row(name, Source::kHw, marked.empty() ? nullptr : marked.front());
    }

    NamesByTier feeding(Role role) const {
        NamesByTier tiers;
        for (const std::string& name : names) {
            const CatalogueRow* found = row(name);
            if (found == nullptr || found->role != role) continue;
            std::string& tier = tiers[found->tier];
            append(tier, tier.empty() ? "" : "+", name);
        }
        return tiers;
    }

    std::vector<std::string> names;
    std::vector<const CatalogueSection*> marked;
};

CatalogueRow known_row(std::string_view name, Source source = Source::kHw) {
    const CatalogueRow* row = find_row(name, source);
    if (row == nullptr) throw std::out_of_range(cat("no row for ", name));
    return *row;
}

TEST(CatalogueDrivers, EveryCounterHasARow) {
    for (const DriverNames& driver : known_drivers()) {
        const ListedPort port(driver.file);
        for (const std::string& name : port.names)
            EXPECT_NE(port.row(name), nullptr) << driver.file << ' ' << name;
    }
}

TEST(CatalogueDrivers, AMarkerBelongsToOneDriver) {
    for (const DriverNames& driver : known_drivers()) {
        EXPECT_EQ(join(ListedPort(driver.file).marked, "+", &CatalogueSection::origin), driver.marked)
            << driver.file;
    }
    for (const CatalogueSection& section : catalogue()) {
        if (section.marker.empty()) continue;
        EXPECT_EQ(look_up(section.marker).size(), 1U) << section.marker;
        EXPECT_EQ(section_marked_by(section.marker), &section) << section.marker;
    }
    EXPECT_EQ(section_marked_by(""), nullptr);
}

TEST(CatalogueDrivers, EachTierCountsTheTrafficOnce) {
    const auto shape = [](const NamesByTier& tiers) {
        std::map<int, size_t> sizes;
        for (const auto& [tier, names] : tiers) sizes[tier] = split(names, '+').size();
        return sizes;
    };
    for (const DriverNames& driver : known_drivers()) {
        SCOPED_TRACE(driver.file);
        const ListedPort port(driver.file);
        EXPECT_EQ(port.feeding(Role::kTxBytes), driver.sent);
        EXPECT_EQ(port.feeding(Role::kRxBytes), driver.received);
        if (driver.file == "hns") continue;
        EXPECT_EQ(shape(port.feeding(Role::kTxPackets)), shape(driver.sent));
        EXPECT_EQ(shape(port.feeding(Role::kRxPackets)), shape(driver.received));
    }
    EXPECT_EQ(ListedPort("hns").feeding(Role::kTxPackets), (NamesByTier{{1, "tx_pkt"}}));
    EXPECT_EQ(ListedPort("hns").feeding(Role::kRxPackets), (NamesByTier{{1, "rx_pkt"}}));
}

TEST(CatalogueDrivers, BroadcomCountsOnceEvenWithoutItsMarker) {
    EXPECT_NE(known_row("tx_bytes").tier, known_row("tx_roce_only_bytes").tier);
}

TEST(CatalogueDrivers, ASharedNameHasItsDriversWidthAndPace) {
    const ListedPort bnxt("bnxt_re-later");
    EXPECT_EQ(bnxt.row("tx_bytes")->bits, 48);
    EXPECT_EQ(bnxt.row("out_of_sequence")->bits, 64);
    for (const char* name : {"rx_bytes", "tx_pkts", "rx_roce_discards", "recoverable_errors"})
        EXPECT_TRUE(bnxt.row(name)->is_refreshed_each_second) << name;
    EXPECT_FALSE(bnxt.row("tx_roce_only_bytes")->is_refreshed_each_second);
    EXPECT_EQ(ListedPort("mlx5").row("out_of_sequence")->bits, 32);
    for (const char* file : {"efa", "mana"}) {
        EXPECT_EQ(ListedPort(file).row("tx_bytes")->bits, 64) << file;
        EXPECT_FALSE(ListedPort(file).row("tx_bytes")->is_refreshed_each_second) << file;
    }
}

TEST(CatalogueDrivers, RoceDriversGiveEachCongestionSignalOnce) {
    for (const char* file :
         {"mlx5", "bnxt_re", "bnxt_re-later", "bnxt_re-vendor", "irdma", "ionic", "mana", "hns"}) {
        for (const Role role : {Role::kEcnMarks, Role::kCnpsSent, Role::kCnpsReceived}) {
            const std::string preferred = ListedPort(file).feeding(role)[0];
            EXPECT_TRUE(!preferred.empty() && preferred.find('+') == std::string::npos)
                << file << ' ' << preferred;
        }
    }
}

TEST(CatalogueDrivers, FaultsAreErrors) {
    for (const char* name : {"no_completion_cmds", "rx_icrc_encapsulated", "total_fatal_error", "RcTimeOut",
                             "num_cqovf", "RcvHdrOvr106", "DcUnctblErr", "TxLaunchFifo8UncOrParityErr"})
        EXPECT_TRUE(is_error(known_row(name).kind)) << name;
}

TEST(CatalogueDrivers, ExceededRetriesOnlyWarn) {
    for (const char* name :
         {"req_transport_retries_exceeded", "req_rnr_retries_exceeded",
          "vport_req_transport_retries_exceeded", "vport_req_rnr_retries_exceeded", "retry_exceeded_err",
          "retry_rnr_exceeded_err", "max_retry_exceeded", "sq_num_tree", "sq_num_rree",
          "req_tx_retry_excd_err", "requester_retries_exceeded", "requester_rnr_nak_retries_exceeded"}) {
        const CatalogueRow row = known_row(name);
        EXPECT_EQ(std::tuple(row.kind, row.role, row.tier),
                  std::tuple(Kind::kError, Role::kRetriesExceeded, 0))
            << name;
    }
}

TEST(CatalogueDrivers, WhatRisesOnAHealthyMachineIsNoError) {
    for (const std::string_view name : split(
             "rnr_nak_retry_err duplicate_request req_cqe_flush_error roce_adp_retrans vport_resp_cqe_error "
             "rq_num_wrfe sq_num_rnr rq_num_dup req_rx_cqe_flush resp_rx_cqe_err req_rx_rnr_retry_err "
             "tx_rdma_retx_pkts requester_rnr_nak responder_dup_request reg_mr_err retrans_pkts "
             "pacing_alerts "
             "hw_bps_limit_drop_cnt RnrNak RcResend PktDrop DcTotCrc SwLinkUp,32",
             ' '))
        EXPECT_FALSE(is_error(known_row(name).kind)) << name;
}

TEST(CatalogueDrivers, LevelsAreGauges) {
    for (const char* name : {"current_rate", "active_qps", "watermark_mrs", "db_fifo_register"})
        EXPECT_EQ(known_row(name).kind, Kind::kGauge) << name;
}

TEST(CatalogueDrivers, ARepresentorRepeatsItsVfAndFeedsNoTotal) {
    for (const std::string& name : ListedPort("mlx5-representor").names) {
        const CatalogueRow row = known_row(name);
        const CatalogueRow own = known_row(name.substr(std::string_view("vport_").size()));
        EXPECT_EQ(std::tuple(row.kind, row.unit, row.bits, row.advice),
                  std::tuple(own.kind, own.unit, 32, own.advice))
            << name;
        EXPECT_EQ(row.role, own.role == Role::kRetriesExceeded ? own.role : Role::kNone) << name;
        EXPECT_THAT(std::string(row.meaning), testing::HasSubstr("VF")) << name;
    }
}

TEST(CatalogueDrivers, FlapsAndDamagedFramesHaveAnOrderOfPreference) {
    struct Case {
        std::string_view name;
        Source source;
        Role role;
        int tier;
    };
    for (const auto& [name, source, role, tier] : {
             Case{"link_downed", Source::kPort, Role::kFlaps, 0},
             Case{"link_downed", Source::kHw, Role::kFlaps, 0},
             Case{"SwLinkDown,32", Source::kHw, Role::kFlaps, 1},
             Case{"carrier_down_count", Source::kNetdev, Role::kFlaps, 1},
             Case{"link_down_events_phy", Source::kNetdev, Role::kFlaps, 2},
             Case{"link_down_events", Source::kNetdev, Role::kFlaps, 2},
             Case{"rx_crc_errors_phy", Source::kNetdev, Role::kCrcErrors, 0},
             Case{"rx_fcs_err_frames", Source::kNetdev, Role::kCrcErrors, 0},
             Case{"rx_crc_errors.nic", Source::kNetdev, Role::kCrcErrors, 0},
             Case{"frames_rx_bad_fcs", Source::kNetdev, Role::kCrcErrors, 0},
             Case{"rx_crc_errors", Source::kNetdev, Role::kCrcErrors, 1},
         }) {
        const CatalogueRow row = known_row(name, source);
        EXPECT_EQ(std::tuple(row.role, row.tier), std::tuple(role, tier)) << name;
        EXPECT_EQ(row.kind, role == Role::kFlaps ? Kind::kCriticalError : Kind::kError) << name;
        EXPECT_EQ(row.only_its_rise_counts, role == Role::kFlaps && tier > 0) << name;
    }
}

TEST(CatalogueDrivers, KnowsThePausesOfIceAndIonic) {
    EXPECT_EQ(known_row("link_xoff_rx.nic", Source::kNetdev).role, Role::kPausesReceived);
    EXPECT_EQ(known_row("frames_tx_pripause", Source::kNetdev).role, Role::kPausesSent);
    EXPECT_EQ(known_row("rx_pripause_3_1us_count", Source::kNetdev).role, Role::kPauseTimeReceived);
}

TEST(CatalogueDrivers, PcieErrorsCountOnlyWhenTheyRise) {
    EXPECT_EQ(name_of(Source::kPci), "pci");
    for (const auto& [name, kind] :
         {std::pair("pcie_correctable_errors", Kind::kError), std::pair("pcie_nonfatal_errors", Kind::kError),
          std::pair("pcie_fatal_errors", Kind::kCriticalError)}) {
        EXPECT_EQ(known_row(name, Source::kPci).kind, kind) << name;
        EXPECT_TRUE(known_row(name, Source::kPci).only_its_rise_counts) << name;
    }
}

// A list of counters is split at commas, and a command line at spaces.
TEST(CatalogueDrivers, AwkwardNamesCanBeTyped) {
    const auto meant = [](std::string_view typed) {
        return join(look_up(typed), "+", &CatalogueMatch::name);
    };
    EXPECT_EQ(meant("swlinkdown"), "SwLinkDown,32");
    EXPECT_EQ(meant("XmitDscdVl15"), "XmitDscdVl15,32");
    EXPECT_EQ(meant("crc_errors"), "CRC errors");
    EXPECT_EQ(find_row("TxDropped", Source::kHw), find_row("TxDropped,32", Source::kHw));
}

}  // namespace
}  // namespace rdmastat::test
