// Congestion on one node: its shares, what is concluded from them, and the pause that `check` finds.
#include "health/host/congestion.h"

#include <gmock/gmock.h>

#include "base/text.h"
#include "health/host/host_history.h"
#include "output/host/congestion.h"

namespace rdmastat::test {
namespace {

constexpr uint64_t kBusyPackets = 9'000'000;

// A port of 400 Gb/s that counts from 0 to these values, beside so many packets each way.
struct Counted {
    explicit Counted(RawCounters end, uint64_t packets = kBusyPackets, int seconds = 1) {
        end.port.insert(end.port.end(), {{"port_xmit_packets", packets},
                                         {"port_rcv_packets", packets},
                                         {"port_xmit_data", packets * 100},
                                         {"port_rcv_data", packets * 100},
                                         {"symbol_error", 0}});
        RawCounters start = end;
        for (Counters* counters : {&start.port, &start.hw, &start.netdev}) {
            for (Counter& counter : *counters) counter.value = 0;
        }
        before.link = {"a", 1};
        before.info.state = "ACTIVE";
        before.info.rate_gbps = 400;
        after = before;
        before.readings = readings_of(std::move(start));
        after.readings = readings_of(std::move(end));
        after.uptime = std::chrono::seconds(seconds);
    }

    PortChange change() const { return change_of({&before, &after}, 0).value(); }
    std::string concluded() const { return join(conclusions_from(change()), " ", &Conclusion::key); }
    std::string found(const CounterRules& rules = {}) const {
        return join(judge_host({{{&before, &after}}, true}, {rules}), "; ", [](const Finding& finding) {
            return cat(name_of(finding.severity), ' ', name_of(finding.check), ": ", finding.message);
        });
    }

    PortSample before;
    PortSample after;
};

TEST(Congestion, EachDriverSpeaksTheSameVocabulary) {
    for (const char* name : {"rp_cnp_handled", "cc_rx_cnp_pkts", "rx_cnp_pkts", "cnpHandled"})
        EXPECT_EQ(Counted({.hw = {{name, 100'000}}}).concluded(), "throttled");
    for (const char* name : {"np_ecn_marked_roce_packets", "rx_ecn_marked_pkts", "RxECNMrkd", "cnpSent"})
        EXPECT_EQ(Counted({.hw = {{name, 100'000}}}).concluded(), "congested-receiver");
    EXPECT_EQ(Counted({.hw = {{"retrans_pkts", 100'000}}}).concluded(), "retransmitting");
}

TEST(Congestion, EachSignalMattersFromItsLimitOn) {
    const std::tuple<Counters RawCounters::*, const char*, uint64_t, const char*> signals[] = {
        {&RawCounters::hw, "np_ecn_marked_roce_packets", 90'000, "congested-receiver"},
        {&RawCounters::hw, "np_cnp_sent", 9'000, "congested-receiver"},
        {&RawCounters::hw, "rp_cnp_handled", 9'000, "throttled"},
        {&RawCounters::hw, "rp_cnp_ignored", 9'000, "ignoring-cnps"},
        {&RawCounters::hw, "packet_seq_err", 900, "retransmitting"},
        {&RawCounters::netdev, "rx_prio3_pause_duration", 20'000, "paused-by-network"},
        {&RawCounters::netdev, "tx_global_pause_duration", 20'000, "pausing-network"},
        {&RawCounters::netdev, "tx_priority_3_xoff.nic", 477, "pausing-network"},
        {&RawCounters::port, "port_xmit_wait", 125'000'000, "waiting-to-send"}};
    for (const auto& [source, name, limit, conclusion] : signals) {
        for (const uint64_t count : {uint64_t{1}, limit - 1, limit + 1}) {
            RawCounters raw;
            raw.*source = {{name, count}};
            EXPECT_EQ(Counted(raw).concluded(), count > limit ? conclusion : "nothing-seen")
                << name << ' ' << count;
        }
    }
    EXPECT_EQ(Counted({.hw = {{"rp_cnp_handled", 2}, {"packet_seq_err", 1}}}, 20).concluded(),
              "nothing-seen");
}

TEST(Congestion, ConclusionsGoNoFurtherThanTheNumbers) {
    EXPECT_EQ(Counted({.hw = {{"rp_cnp_handled", 0}, {"rp_cnp_ignored", 50'000}, {"cc_rx_cnp_pkts", 50'000}}})
                  .concluded(),
              "ignoring-cnps");
    EXPECT_EQ(Counted({.hw = {{"sent_pkts", 9}}}).concluded(), "unknown");
    Counted uncounted({.hw = {{"rp_cnp_handled", 900}}});
    std::erase_if(uncounted.after.readings,
                  [](const Reading& reading) { return reading.source == Source::kPort; });
    EXPECT_EQ(uncounted.concluded(), "unknown");
}

TEST(Congestion, AFullWaitCounterCannotTell) {
    Counted port({.port = {{"port_xmit_wait", UINT32_MAX}}, .hw = {{"packet_seq_err", 5000}}});
    EXPECT_EQ(port.concluded(), "waiting-to-send retransmitting") << "it filled up meanwhile";
    EXPECT_THAT(output::congestion_table({port.change()}), testing::HasSubstr(" 69%+!"));
    for (const uint64_t earlier : {uint64_t{UINT32_MAX}, uint64_t{UINT32_MAX} - 9, uint64_t{1} << 40}) {
        port.before.readings.front() = readings_of({.port = {{"port_xmit_wait", earlier}}}).front();
        EXPECT_EQ(port.concluded(), "retransmitting unknown") << earlier;
    }
    std::swap(port.before.readings.front(), port.after.readings.front());
    EXPECT_EQ(port.concluded(), "retransmitting unknown") << "32 bits, and then 64";
    EXPECT_THAT(output::congestion_table({port.change()}), testing::HasSubstr(" sat "));
}

TEST(Congestion, PauseIsSplitByPriorityWithoutCountingTwice) {
    const Counted port({.netdev = {{"rx_prio3_pause", 4},
                                   {"rx_global_pause", 1},
                                   {"rx_pause_ctrl_phy", 5},
                                   {"rx_priority_6_xoff.nic", 2}}});
    EXPECT_EQ(by_priority(port.change().difference, Role::kPausesReceived),
              (std::map<std::string, Amount>{{"3", {4}}, {"6", {2}}, {"global", {1}}}));
}

TEST(Congestion, TheExportersHistoryIsJudgedAsTwoSamplesAre) {
    const Counted port({.hw = {{"packet_seq_err", 1}}, .netdev = {{"tx_prio3_pause_duration", 600'000}}});
    HostHistory history({std::chrono::minutes(5), std::chrono::hours(1)});
    for (const PortSample& sample : {port.before, port.after}) history.advance({{}, {sample}}, sample.uptime);
    EXPECT_THAT(judge_host(history.evidence(), {}),
                testing::ElementsAre(testing::Field(&Finding::check, CheckId::kPauseStorm)));
}

TEST(Congestion, CheckFindsAPauseStorm) {
    const auto pause = [](uint64_t sent, uint64_t received) {
        return Counted({.netdev = {{"tx_prio3_pause_duration", sent}, {"rx_prio3_pause_duration", received}}},
                       kBusyPackets, 10);
    };
    EXPECT_EQ(pause(1'900'000, 4'900'000).found(), "");
    EXPECT_EQ(pause(6'000'000, 6'000'000).found(),
              "warning pause-storm: it pauses its switch 60% of the time");
    EXPECT_EQ(pause(0, 6'000'000).found(), "warning congestion: its switch pauses it 60% of the time");
    EXPECT_EQ(pause(6'000'000, 0).found({{}, {}, parse_counter_globs("tx_prio3_*")}), "");
    EXPECT_THAT(Counted({.netdev = {{"tx_priority_3_xoff.nic", 20'000}}}).found(),
                testing::HasSubstr("pause-storm"));
}

TEST(Congestion, CheckCountsLossesAgainstThePackets) {
    for (const char* name :
         {"packet_seq_err", "local_ack_timeout_err", "out_of_sequence", "to_retransmits"}) {
        EXPECT_EQ(Counted({.hw = {{name, 1}}}, 0).found(), "") << name;
        EXPECT_EQ(Counted({.hw = {{name, 899}}}).found(), "") << name;
        EXPECT_EQ(Counted({.hw = {{name, 901}}}).found(),
                  cat("warning increase: ", name, " rose by 901 in 1.0 s"));
        EXPECT_NE(Counted({.hw = {{name, 1}}}).found({{}, parse_increases("all=0"), {}}), "") << name;
    }
    EXPECT_NE(Counted({.port = {{"port_xmit_discards", 1}}}).found(), "");
}

}  // namespace
}  // namespace rdmastat::test
