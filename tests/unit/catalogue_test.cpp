#include "counters/catalogue/catalogue.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <cctype>
#include <map>
#include <set>
#include <tuple>

#include "base/text.h"

namespace rdmastat::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

std::set<std::string> names_for(std::string_view typed) {
    std::set<std::string> names;
    for (const CatalogueMatch& match : look_up(typed)) names.insert(match.name);
    return names;
}

std::string upper_case(std::string_view text) {
    std::string upper(text);
    for (char& letter : upper) letter = static_cast<char>(std::toupper(letter));
    return upper;
}

std::vector<CatalogueMatch> all_rows() {
    std::vector<CatalogueMatch> rows;
    for (const CatalogueSection& section : catalogue()) {
        for (const CatalogueRow& row : section.rows) rows.push_back({&section, &row, std::string(row.name)});
    }
    return rows;
}

const CatalogueRow& row_of(std::string_view name, Source source) {
    const CatalogueRow* row = find_row(name, source);
    if (row == nullptr) throw std::out_of_range(cat("no row for ", name));
    return *row;
}

struct PortCounter {
    std::string_view spellings;  // Those of sysfs, perfquery and ibdiagnet, in that order.
    uint8_t bits;
};

constexpr PortCounter kPortCounters[] = {
    {"symbol_error SymbolErrorCounter symbol_error_counter", 16},
    {"link_error_recovery LinkErrorRecoveryCounter link_error_recovery_counter", 8},
    {"link_downed LinkDownedCounter link_down_counter", 8},
    {"port_rcv_errors PortRcvErrors", 16},
    {"port_rcv_remote_physical_errors PortRcvRemotePhysicalErrors", 16},
    {"port_rcv_switch_relay_errors PortRcvSwitchRelayErrors", 16},
    {"port_xmit_discards PortXmitDiscards port_xmit_discard", 16},
    {"port_xmit_constraint_errors PortXmitConstraintErrors", 8},
    {"port_rcv_constraint_errors PortRcvConstraintErrors", 8},
    {"local_link_integrity_errors LocalLinkIntegrityErrors", 4},
    {"excessive_buffer_overrun_errors ExcessiveBufferOverrunErrors excessive_buffer_errors", 4},
    {"VL15_dropped VL15Dropped vl15_dropped", 16},
    {"port_xmit_wait PortXmitWait", 32},
    {"port_xmit_data PortXmitData port_xmit_data_extended", 32},
    {"port_rcv_data PortRcvData port_rcv_data_extended", 32},
    {"port_xmit_packets PortXmitPkts port_xmit_pkts port_xmit_pkts_extended", 32},
    {"port_rcv_packets PortRcvPkts port_rcv_pkts port_rcv_pkts_extended", 32},
    {"unicast_xmit_packets PortUnicastXmitPkts port_unicast_xmit_pkts", 64},
    {"unicast_rcv_packets PortUnicastRcvPkts port_unicast_rcv_pkts", 64},
    {"multicast_xmit_packets PortMulticastXmitPkts port_multicast_xmit_pkts", 64},
    {"multicast_rcv_packets PortMulticastRcvPkts port_multicast_rcv_pkts", 64},
};

TEST(Catalogue, KnowsEachPortCounterInEverySpellingAndCase) {
    for (const PortCounter& counter : kPortCounters) {
        const std::vector<std::string_view> spellings = split(counter.spellings, ' ');
        const std::string name(spellings.front());
        EXPECT_EQ(row_of(name, Source::kPort).bits, counter.bits) << name;
        for (const std::string_view spelling : spellings) {
            for (const std::string& typed :
                 {std::string(spelling), lower_case(spelling), upper_case(spelling)})
                EXPECT_THAT(names_for(typed), ElementsAre(name)) << typed;
        }
    }
}

TEST(Catalogue, NoSpellingMeansTwoNames) {
    for (const auto& [section, row, name] : all_rows()) {
        std::vector<std::string_view> spellings{row->name};
        if (!row->aliases.empty()) std::ranges::copy(split(row->aliases, ' '), std::back_inserter(spellings));
        for (const std::string_view spelling : spellings) {
            EXPECT_THAT(names_for(spelling), ElementsAre(name)) << spelling;
            EXPECT_LE(std::ranges::count(spelling, '#'), 1) << spelling;
        }
    }
}

TEST(Catalogue, DriversThatShareANameAgreeOnItOrAreMarked) {
    const auto sense = [](const CatalogueRow& row) { return std::tuple(row.kind, row.unit, row.role); };
    const auto detail = [](const CatalogueRow& row) {
        return std::tuple(row.tier, row.bits, row.only_its_rise_counts, row.is_refreshed_each_second);
    };
    std::set<std::pair<std::string_view, std::string>> seen;
    for (const auto& [section, row, name] : all_rows()) {
        EXPECT_TRUE(seen.emplace(section->origin, name).second) << name << " twice in " << section->origin;
        const CatalogueRow& usual = row_of(name, section->source);
        EXPECT_EQ(sense(*row), sense(usual)) << name;
        EXPECT_TRUE(detail(*row) == detail(usual) || !section->marker.empty()) << name;
        EXPECT_EQ(find_row(name, section->source, section), row) << name;
        EXPECT_LE(row->tier, 2) << name;
    }
}

TEST(Catalogue, EveryRowHasAMeaningAndEveryProblemHasAdvice) {
    for (const auto& [section, row, name] : all_rows()) {
        EXPECT_TRUE(row->meaning.ends_with('.')) << name;
        if (is_error(row->kind) || row->kind == Kind::kCongestion) {
            EXPECT_TRUE(row->advice.ends_with('.')) << name;
        }
        EXPECT_TRUE(std::ranges::all_of(cat(row->meaning, row->advice), [](char c) {
            return c >= ' ' && c <= '~';
        })) << name;
    }
}

TEST(Catalogue, DriverTrafficCountersYieldToPortCounters) {
    for (const auto& [section, row, name] : all_rows()) {
        if (row->kind != Kind::kTraffic || row->role == Role::kNone || row->role == Role::kTxBytesOfPriority)
            continue;
        EXPECT_EQ(row->tier == 0, section->source == Source::kPort) << name;
    }
}

TEST(Catalogue, CountersOfTheSameEventsAreInDifferentTiers) {
    for (const auto& [preferred, other] :
         std::map<std::string_view, std::string_view>{{"np_cnp_sent", "cc_tx_cnp_pkts"},
                                                      {"rp_cnp_handled", "cc_rx_cnp_pkts"},
                                                      {"np_ecn_marked_roce_packets", "cc_rx_ce_pkts"},
                                                      {"local_ack_timeout_err", "roce_adp_retrans"}}) {
        EXPECT_EQ(row_of(preferred, Source::kHw).role, row_of(other, Source::kHw).role) << other;
        EXPECT_LT(row_of(preferred, Source::kHw).tier, row_of(other, Source::kHw).tier) << other;
    }
}

TEST(Catalogue, ARowRefersOnlyToCountersThatCanBeRead) {
    for (const auto& [section, row, name] : all_rows()) {
        for (const std::string_view other : {row->part_of, row->nearest}) {
            if (other.empty()) continue;
            EXPECT_EQ(row_of(other, Source::kPort).nearest, "") << name;
        }
    }
}

TEST(Catalogue, APatternMatchesNumbersOnly) {
    EXPECT_EQ(row_of("rx_prio3_pause", Source::kNetdev).role, Role::kPausesReceived);
    EXPECT_EQ(row_of("tx_prio7_pause_duration", Source::kNetdev).role, Role::kPauseTimeSent);
    EXPECT_THAT(names_for("errordetectioncounterlane11"), ElementsAre("error_detection_counter_lane11"));
    for (const char* name : {"rx_prio_pause", "rx_prioX_pause", "rx_prio3_pause_transition", "rx_prio"})
        EXPECT_THAT(names_for(name), IsEmpty()) << name;
}

TEST(Catalogue, ANameBelongsToItsSource) {
    EXPECT_EQ(row_of("rx_bytes", Source::kHw).role, Role::kRxBytes);
    EXPECT_EQ(find_row("rx_bytes", Source::kNetdev), nullptr);  // There it counts what is not RDMA.
}

TEST(Catalogue, SuggestsTheNearestSpelling) {
    EXPECT_THAT(unknown_counter_message("symbol_eror"), HasSubstr("did you mean symbol_error?"));
    EXPECT_THAT(unknown_counter_message("portxmitwiat"), HasSubstr("did you mean PortXmitWait?"));
    EXPECT_THAT(unknown_counter_message("vendor_thng", {"vendor_thing"}),
                HasSubstr("did you mean vendor_thing?"));
}

}  // namespace
}  // namespace rdmastat::test
