#include "counters/difference.h"

#include <gmock/gmock.h>

#include "base/clock.h"
#include "base/text.h"
#include "counters/totals.h"
#include "tests/support/program.h"
#include "tests/support/property.h"

namespace rdmastat::test {
namespace {

Difference moved(RawCounters before, RawCounters after, double seconds = 1) {
    return difference(readings_of(std::move(before)), readings_of(std::move(after)), seconds);
}

Amount of_port(const char* name, uint64_t before, uint64_t after) {
    return moved({.port = {{name, before}}}, {.port = {{name, after}}}).changes.at(0).amount;
}

Amount of_hw(const char* name, uint64_t before, uint64_t after, double seconds = 1) {
    return moved({.hw = {{name, before}}}, {.hw = {{name, after}}}, seconds).changes.at(0).amount;
}

TEST(Difference, ASaturatedCounterGivesOnlyALowerBound) {
    EXPECT_EQ(of_port("link_downed", 255, 255), (Amount{0, Movement::kSaturated}));
    EXPECT_EQ(of_port("link_downed", 250, 255), (Amount{5, Movement::kSaturated}));
    EXPECT_EQ(of_port("link_downed", 255, 3), (Amount{3, Movement::kReset}));
    EXPECT_EQ(of_port("link_downed", 255, 300), Amount{45});
}

TEST(Difference, AnExtendedCounterPassesTheOldMaximum) {
    const RawCounters before{.port = {{"port_xmit_data", 1}}, .extended = true};
    EXPECT_EQ(
        moved(before, {.port = {{"port_xmit_data", UINT32_MAX}}, .extended = true}).changes.at(0).amount,
        Amount{UINT32_MAX - 1});
    EXPECT_EQ(moved(before, {.port = {{"port_xmit_data", UINT32_MAX}, {"port_rcv_data", 1ULL << 33}}})
                  .changes.at(0)
                  .amount,
              Amount{UINT32_MAX - 1});
}

TEST(Difference, AWrapIsFollowedOnlyWhereItIsPlausible) {
    EXPECT_EQ(of_hw("out_of_sequence", UINT32_MAX - 4, 5), Amount{10});
    EXPECT_EQ(of_hw("out_of_sequence", 1000, 5).movement, Movement::kReset);
    EXPECT_EQ(of_hw("out_of_sequence", UINT32_MAX - 100'000'000, 5, 0.01).movement, Movement::kReset);
    EXPECT_EQ(of_hw("never_heard_of", UINT32_MAX - 4, 5).movement, Movement::kReset);
    EXPECT_EQ(of_port("port_xmit_data", UINT32_MAX - 4, 5).movement, Movement::kReset);

    const Difference cleared = moved({.hw = {{"out_of_sequence", UINT32_MAX - 4}, {"packet_seq_err", 9}}},
                                     {.hw = {{"out_of_sequence", 0}, {"packet_seq_err", 0}}});
    EXPECT_THAT(cleared.names_that_are(Movement::kReset), testing::SizeIs(2));
}

TEST(Difference, AGaugeHasNoChangeAndACounterOfOneSideIsMissing) {
    const Difference result = moved({.hw = {{"active_qps", 9}, {"cc_rx_ce_pkts", 1}, {"a", 1}}},
                                    {.hw = {{"a", 3}, {"active_qps", 2}, {"cc_tx_cnp_pkts", 7}}});
    ASSERT_EQ(result.changes.size(), 3U);
    EXPECT_EQ(result.changes[0].amount, Amount{2});
    EXPECT_THAT(result.names_that_are(Movement::kMissing),
                testing::ElementsAre("cc_tx_cnp_pkts", "cc_rx_ce_pkts"));
}

TEST(Difference, TrafficThatFellShowsThatErrorsAtZeroWereReset) {
    const auto reset = [](RawCounters before, RawCounters after) {
        return join(moved(std::move(before), std::move(after), 3600).names_that_are(Movement::kReset), " ");
    };
    EXPECT_EQ(reset({.port = {{"port_rcv_data", 9}, {"symbol_error", 0}, {"link_downed", 2}},
                     .hw = {{"out_of_buffer", 0}}},
                    {.port = {{"port_rcv_data", 1}, {"symbol_error", 0}, {"link_downed", 2}},
                     .hw = {{"out_of_buffer", 0}}}),
              "port_rcv_data symbol_error");
    EXPECT_EQ(reset({.hw = {{"rcvd_pkts", 9}, {"send_err", 0}}}, {.hw = {{"rcvd_pkts", 1}, {"send_err", 0}}}),
              "rcvd_pkts send_err");
    // A narrow counter may have wrapped, and an optional one been enabled again.
    EXPECT_EQ(reset({.port = {{"port_rcv_data", 1}},
                     .hw = {{"rx_write_requests", 9}, {"rdma_rx_bytes", 9}, {"out_of_buffer", 0}}},
                    {.port = {{"port_rcv_data", 9}},
                     .hw = {{"rx_write_requests", 1}, {"rdma_rx_bytes", 1}, {"out_of_buffer", 0}}}),
              "rx_write_requests rdma_rx_bytes");
}

TEST(Totals, BytesComeFromWhicheverCountersHoldThem) {
    const auto sent = [](RawCounters raw) { return total_of(readings_of(std::move(raw)), Role::kTxBytes); };
    EXPECT_EQ(sent({.port = {{"port_xmit_data", 10}}, .hw = {{"rdma_tx_bytes", 7}}}), 40U);
    EXPECT_EQ(sent({.port = {{"port_xmit_data", UINT32_MAX}}, .hw = {{"rdma_tx_bytes", 7}}}), 7U);
    EXPECT_EQ(sent({.hw = {{"ip4OutOctets", 1}, {"ip6OutOctets", 2}}}), 3U);
    EXPECT_EQ(sent({.netdev = {{"tx_bytes", 1}}}), std::nullopt);
    EXPECT_EQ(sent({.port = {{"port_xmit_data", UINT64_MAX / 2}}}), std::nullopt);
}

TEST(Readings, NamesThatTwoSourcesShareStayApart) {
    const Readings readings =
        readings_of({.port = {{"link_downed", 1}}, .hw = {{"link_downed", 2}}, .netdev = {{"tx_bytes", 3}}});
    ASSERT_EQ(readings.size(), 3U);
    EXPECT_EQ(readings[1].name, "hw_link_downed");
    EXPECT_EQ(readings[2].name, "netdev_tx_bytes");
    EXPECT_EQ(readings[2].name_at_source(), "tx_bytes");
}

TEST(DifferenceProperty, AWrappingCounterGivesWhatWasCounted) {
    check_property([] {
        const uint32_t start = UINT32_MAX - *rc::gen::arbitrary<uint32_t>();
        const uint32_t counted = *rc::gen::inRange(0U, 400'000'000U);
        RC_ASSERT(of_hw("packet_seq_err", start, start + counted) == Amount{counted});
    });
}

TEST(DifferenceProperty, AStoppingCounterIsExactOrMarkedAndNeverTooHigh) {
    check_property([] {
        const uint64_t start = *rc::gen::inRange(0U, 256U);
        const uint64_t counted = *rc::gen::inRange(0U, 300U);
        const Amount amount = of_port("link_downed", start, std::min<uint64_t>(start + counted, 255));
        RC_ASSERT(amount.is_exact() == (start + counted < 255));
        RC_ASSERT((amount.is_exact() ? amount.delta == counted : amount.delta <= counted));
    });
}

TEST(DifferenceProperty, NoPairOfValuesGivesAHugeRate) {
    check_property([](uint64_t before, uint64_t after) {
        const int shift = *rc::gen::element(0, 32, 48);
        before >>= shift;
        after >>= shift;
        for (const Amount& amount : {of_hw("packet_seq_err", before, after), of_hw("x", before, after),
                                     of_port("port_rcv_data", before, after)}) {
            if (after >= before) RC_ASSERT(amount.delta == after - before);
            if (after < before && amount.is_exact()) RC_ASSERT(amount.delta <= 400'000'000U);
            RC_ASSERT((Difference{1, {}}.rate_of(amount).has_value()) == amount.is_exact());
        }
    });
}

TEST(Ticker, KeepsItsBeatAndDropsWhatWasMissed) {
    using namespace std::chrono_literals;
    ScriptedClock clock;
    Ticker ticker(clock, 1s);
    clock.pass(300ms);
    EXPECT_EQ(ticker.next(), 101s);
    clock.pass_until(103500ms);
    EXPECT_EQ(ticker.next(), 104s);
}

}  // namespace
}  // namespace rdmastat::test
