#include "base/text.h"
#include "mad/performance.h"
#include "tests/support/json.h"
#include "tests/support/scripted_fabric.h"

namespace rdmastat::test {
namespace {

constexpr uint16_t kNarrow = 0x12;
constexpr uint16_t kWide = 0x1d;
constexpr uint16_t kSpeeds = 0x1f;

class FabricCounters : public FabricTest {
protected:
    ScriptedNode& h1() { return fabric.node("h1"); }

    // The values of these counters of h1.
    std::string values(const std::string& words, const std::vector<std::string>& names) {
        result = run("-j fabric counters h1 " + words);
        return join(names, " ",
                    [&](const std::string& name) { return pick(result.out, "/0/counters/" + name); });
    }

    Result result{};
};

TEST_F(FabricCounters, AnMthcaGivesNarrowCountersThatSaturate) {
    h1().agent_capabilities = 0;
    h1().counters = {{kNarrow, {{24, 4, 0xffffffff}, {28, 4, 25}, {40, 4, 9}}}};
    EXPECT_EQ(values("", {"port_xmit_data", "port_rcv_data", "port_xmit_wait", "unicast_xmit_packets"}),
              "4294967295 25 absent absent");
    EXPECT_EQ(pick(result.out, "/0/saturated"), R"(["port_xmit_data"])");
    EXPECT_EQ(pick(result.out, "/0/tx_bytes") + pick(result.out, "/0/rx_bytes"), "absent100");
    EXPECT_THAT(run("fabric counters h1 interval 1").out, testing::ContainsRegex("tx_bytes +- +saturated"));
}

TEST_F(FabricCounters, ASaturatedCounterPassesNoLimit) {
    h1().counters[kNarrow] = {{4, 2, 0xffff}};
    EXPECT_EQ(run("fabric check only counter").status, 3);
    EXPECT_EQ(run("fabric check only counter interval 0 -P symbol_error=70000").status, 3);
    EXPECT_EQ(run("fabric check only counter interval 0 -P symbol_error=60000").status, 2);
    EXPECT_EQ(run("fabric check only counter interval 0 -P link_downed=0").status, 0);
    EXPECT_EQ(run("fabric check only counter ignore symbol_error").status, 0);
}

TEST_F(FabricCounters, Bit10GivesWideTrafficWithoutUnicastAndMulticast) {
    h1().agent_capabilities = 1 << 10;
    h1().counters[kWide] = {{8, 8, 0xffffffff}, {40, 8, 7}};
    EXPECT_EQ(values("", {"port_xmit_data", "unicast_xmit_packets"}), "4294967295 absent");
    EXPECT_EQ(pick(result.out, "/0/saturated"), "[]");
}

TEST_F(FabricCounters, CapabilityMask2WidensErrorCounters) {
    h1().agent_capabilities_2 = 2;
    h1().counters = {{kNarrow, {{4, 2, 0xffff}}}, {kWide, {{72, 8, 70000}, {88, 8, 300}, {168, 8, 5}}}};
    EXPECT_EQ(values("", {"symbol_error", "link_downed", "port_xmit_wait"}), "70000 300 5");
    EXPECT_EQ(
        column(run("-j fabric check only counter,saturated -P all interval 0").out, "/findings", "value"),
        "70000 300");
}

TEST_F(FabricCounters, TheHigherOfTwoErrorCountersHolds) {
    h1().agent_capabilities_2 = 2;
    h1().counters = {{kNarrow, {{4, 2, 900}, {7, 1, 55}, {8, 2, 3}}}, {kWide, {{88, 8, 2}, {96, 8, 7}}}};
    EXPECT_EQ(values("", {"symbol_error", "link_downed", "port_rcv_errors"}), "900 55 7");
    EXPECT_EQ(pick(result.out, "/0/saturated"), "[]");
    const auto queries = [&] {
        fabric.history.clear();
        run("fabric counters h1");
        return fabric.history.size();
    };
    const size_t with_both = queries();
    h1().agent_capabilities_2 = 0;
    EXPECT_EQ(with_both, queries());
}

TEST_F(FabricCounters, ANarrowCounterThatStopsAheadOfItsTwinIsSaturated) {
    h1().agent_capabilities_2 = 2;
    h1().counters = {{kNarrow, {{4, 2, 0xffff}, {8, 2, 0xffff}, {24, 4, 0xffffffff}}},
                     {kWide, {{8, 8, 12}, {96, 8, UINT64_MAX - 39}}}};
    EXPECT_EQ(values("", {"symbol_error", "port_rcv_errors", "port_xmit_data"}), "65535 65535 12");
    EXPECT_EQ(pick(result.out, "/0/saturated"), R"(["symbol_error","port_rcv_errors"])");
}

TEST_F(FabricCounters, ANarrowCounterIsFollowedFromZeroUntilItStopsAndIsCleared) {
    h1().agent_capabilities_2 = 2;
    const auto going_to = [&](uint64_t errors) {
        const std::string file = files.write("saved", run("fabric snapshot -").out);
        h1().counters[kNarrow] = {{4, 2, errors}};
        return run("fabric check only counter since " + file);
    };
    EXPECT_EQ(going_to(0).status, 0);
    EXPECT_THAT(going_to(900).out, AllOf(HasSubstr("WARNING: 1 warning;"), HasSubstr("rose by 900")));
    EXPECT_EQ(going_to(900).status, 0);
    EXPECT_THAT(going_to(0xffff).out,
                AllOf(HasSubstr("WARNING: 1 warning;"), HasSubstr("by at least 64635")));
    EXPECT_THAT(going_to(0).out, AllOf(HasSubstr("WARNING: 1 warning;"), HasSubstr("were reset")));
}

TEST_F(FabricCounters, AnAgentThatPromisesTooMuchFallsBack) {
    h1().counters = {{kNarrow, {{24, 4, 8}}}};
    EXPECT_EQ(values("", {"port_xmit_data"}), "8");
    EXPECT_EQ(result.status, 0);
}

TEST_F(FabricCounters, Qp1DroppedIsNotVl15Dropped) {
    h1().agent_capabilities |= 1 << 15;
    h1().counters[kNarrow] = {{20, 2, 3}, {22, 2, 4}};
    EXPECT_EQ(values("", {"qp1_dropped", "VL15_dropped"}), "3 4");
}

TEST_F(FabricCounters, PerSl) {
    h1().counters[0x36] = {{4 + 4 * 15, 4, 11}};
    EXPECT_EQ(values("per-sl", {"port_xmit_data_sl15", "port_rcv_data_sl15"}), "11 absent");
    EXPECT_EQ(values("", {"port_xmit_data_sl15"}), "absent");
}

TEST_F(FabricCounters, TheKindOfFecDecidesTheLayout) {
    const std::vector<std::string> names{"sync_header_err_cnt",
                                         "error_detection_counter_lane0",
                                         "fec_correctable_block_counter_lane3",
                                         "fec_correctable_block_counter_lane4",
                                         "fec_corrected_symbol_counter_lane1",
                                         "port_fec_uncorrectable_block_counter"};
    h1().agent_capabilities |= 1 << 14;
    h1().fec_mode = 1;
    h1().counters[kSpeeds] = {{16, 2, 1}, {20, 2, 2}, {56, 4, 3}};
    EXPECT_EQ(values("per-lane", names), "1 2 3 absent absent absent");
    h1().fec_mode = 2;
    h1().counters[kSpeeds] = {{16, 2, 1}, {48, 4, 5}, {144, 4, 6}};
    EXPECT_EQ(values("per-lane", names), "1 absent absent absent 5 6");
    EXPECT_EQ(values("extended-speeds", names), "1 absent absent absent absent 6");
    EXPECT_EQ(run("fabric check only counter interval 0 -P port_fec_uncorrectable_block_counter=5").status,
              2);
}

TEST_F(FabricCounters, AStallIsOneFindingThatNamesItsReason) {
    const std::string stall = "port_sw_hoq_lifetime_limit_discards";
    h1().counters[kNarrow] = {{14, 2, 50}};
    h1().counters[0x16] = {{4, 2, 10}, {10, 2, 40}};
    const auto found = [&](const std::string& limits) {
        result = run("-j fabric check only counter,saturated interval 0 -P " + limits);
        return column(result.out, "/findings", "counter");
    };
    EXPECT_EQ(found("all,port_looping_errors=0,port_neighbor_mtu_discards=0 ignore port_looping_errors"),
              "port_xmit_discards");
    EXPECT_THAT(result.out, HasSubstr(cat("(port_inactive_discards 10, ", stall, " 40)")));
    EXPECT_THAT(result.out, HasSubstr("stopped taking packets"));

    // The 10 others are the total's to judge.
    EXPECT_EQ(found(cat("port_xmit_discards=10,", stall, "=0")), stall);
    EXPECT_EQ(found(cat("port_xmit_discards=9,", stall, "=0")), "port_xmit_discards " + stall);
    EXPECT_EQ(found(cat("all=10,", stall, "=40")), "");
    EXPECT_EQ(found(cat("port_xmit_discards=10,", stall, "=40")), "port_xmit_discards");
    EXPECT_EQ(found(cat("port_xmit_discards=10,", stall, "=0:warning")), "port_xmit_discards " + stall)
        << "a warning does not stand for what is critical";

    h1().counters[0x16] = {{4, 2, 50}, {10, 2, 900}};
    EXPECT_EQ(found(cat("all=10,", stall, "=1000")), "port_xmit_discards")
        << "the stall is from before the total was cleared";

    h1().counters[0x16] = {{10, 2, 0xffff}};
    EXPECT_EQ(found("port_inactive_discards=0"), "") << "nobody asked about the saturated part";
}

TEST_F(FabricCounters, RatesUseEachPortsOwnTime) {
    clock.meanwhile = {[&] {
        h1().counters[kWide] = {{8, 8, 25'000'000'000}};
        clock.pass(std::chrono::seconds(6));
    }};
    const std::string out = run("-j fabric counters interval 2 busiest 1").out;
    EXPECT_EQ(column(out, "", "node"), "h1");
    EXPECT_NEAR(std::stod(pick(out, "/0/utilisation")), 0.5, 0.001);
}

TEST_F(FabricCounters, AFullNarrowLinkIsBusierThanAWideOneThatCarriesMore) {
    fabric.tamper = [](Exchange& exchange) {
        const bool is_link_of_h1 = exchange.node == 2 || (exchange.node == 1 && exchange.request[23] == 2);
        if (!exchange.is_performance && exchange.attribute == 0x15 && is_link_of_h1)
            exchange.reply.bytes[64 + 31] = 1;
    };
    clock.meanwhile = {[&] {
        h1().counters[kWide] = {{8, 8, 1'500'000'000}};
        fabric.node("h2").counters[kWide] = {{8, 8, 1'900'000'000}};
    }};
    EXPECT_EQ(column(run("-j fabric counters busiest 2").out, "", "node"), "h1 h2");
}

TEST_F(FabricCounters, OnlyResetWrites) {
    const auto writes = [&] {
        return std::ranges::count_if(fabric.history,
                                     [](const Exchange& sent) { return sent.request[3] != 1; });
    };
    fabric.node("h0").is_master = true;
    for (const char* words : {"counters all", "check all", "snapshot - all", "nodes", "links", "topology",
                              "sm", "routes leaf", "trace h0 h1", "ping h1"}) {
        fabric.history.clear();
        EXPECT_EQ(run(cat("fabric ", words)).status, 0) << words;
        EXPECT_FALSE(fabric.history.empty()) << words;
        EXPECT_EQ(writes(), 0) << words;
    }
    EXPECT_THAT(run("fabric reset all"), fails_with("needs --yes"));
    EXPECT_EQ(writes(), 0);

    EXPECT_EQ(run("fabric reset h1"), prints("cleared the counters of 1 port\n"));
    std::vector<uint16_t> written;
    for (const Exchange& sent : fabric.history) {
        if (sent.request[3] == 1) continue;
        EXPECT_TRUE(sent.is_performance && &fabric.nodes[sent.node] == &h1());
        written.push_back(sent.attribute);
    }
    EXPECT_THAT(written, testing::UnorderedElementsAre(kNarrow, kWide, 0x15, 0x16, 0x19, 0x1a, 0x1b, 0x1c,
                                                       kSpeeds, 0x30, 0x36, 0x37));
}

TEST(Attributes, OneThatIsAddedForReadingCannotBeCleared) {
    mad::Attribute details{"PortRcvErrorDetails", 0x15, mad::kPerformanceAgent, mad::kSelectsPort};
    mad::Query query{.attribute = &details, .route = mad::Route(1)};
    EXPECT_EQ(query.datagram(1)[3], 1);
    mad::make_clearing(query, 0, mad::Clearing::kEverything);
    EXPECT_THROW(query.datagram(1), Error);
    details.traits |= mad::kClearable;
    EXPECT_EQ(query.datagram(1)[3], 2);
}

TEST(Attributes, TheRowGivesClassAndQueuePair) {
    const mad::Attribute vendors{"GeneralInfo", 0x17, {0x0a, mad::QueuePair::kGeneral}};
    const mad::Query query{.attribute = &vendors, .route = mad::Route(7), .port = 3};
    const mad::Datagram bytes = query.datagram(1);
    EXPECT_EQ(bytes[1], 0x0a);
    EXPECT_EQ(get(bytes, 16, 2), 0x17);
    EXPECT_EQ(bytes[65], 0) << "it selects no port";
    EXPECT_EQ(query.destination().queue_pair, mad::QueuePair::kGeneral);
}

TEST_F(FabricCounters, ASharedLidIsNeverAsked) {
    h1().lid = fabric.node("h2").lid;
    EXPECT_EQ(values("", {"symbol_error"}), "absent");
    EXPECT_THAT(result, fails_with("is also that of h2"));
}

TEST_F(FabricCounters, ASnapshotOutlivesNewLidsAndAnotherTool) {
    h1().counters[kWide] = {{8, 8, (1ULL << 60) + 1}};
    const std::string file = files.write("saved", reformatted(run("fabric snapshot -").out));
    std::swap(h1().lid, fabric.node("h2").lid);
    h1().counters[kWide] = {{8, 8, (1ULL << 60) + 4}};
    EXPECT_EQ(pick(run("-j fabric counters h1 since " + file).out, "/0/delta/tx_bytes"), "12");
    EXPECT_THAT(run("diff " + file), fails_with("snapshot of a fabric"));
}

TEST_F(FabricCounters, CountersOfAnotherWidthAreNotSubtracted) {
    const std::string file = files.write("saved", run("fabric snapshot -").out);
    h1().agent_capabilities = 0x1000;
    result = run("-j fabric counters h1 since " + file);
    EXPECT_EQ(pick(result.out, "/0/delta/tx_bytes") + pick(result.out, "/0/delta/symbol_error"), "absent0");
    EXPECT_THAT(result, fails_with("another width"));
}

TEST_F(FabricCounters, TheShippedSnapshotOfVersion1StillOpens) {
    const Result checked =
        run("-d fabric check only topology topology " RDMASTAT_SOURCE_DIR "/examples/fabric.json");
    EXPECT_THAT(checked.out, HasSubstr("h3 mlx5_0/1 (to leaf1/2): this node is missing"));
}

}  // namespace
}  // namespace rdmastat::test
