#include "base/text.h"
#include "tests/support/json.h"
#include "tests/support/scripted_fabric.h"

namespace rdmastat::test {
namespace {

using namespace std::chrono_literals;

class FabricFaults : public FabricTest {
protected:
    void add_hosts(int count) {
        for (int i = 0; i < count; ++i) fabric.cable(cat("h", i + 3), "leaf");
    }
    bool is_for(const Exchange& exchange, std::string_view name) const {
        return fabric.nodes.at(exchange.node).description == name;
    }
};

TEST_F(FabricFaults, TheWindowsAreKept) {
    add_hosts(100);
    EXPECT_EQ(run("fabric counters --window 10").status, 0);
    EXPECT_EQ(fabric.most_in_flight, 10);
    EXPECT_EQ(fabric.most_for_one_agent, 2);
    fabric.most_in_flight = 0;
    EXPECT_EQ(run("fabric nodes").status, 0);
    EXPECT_EQ(fabric.most_in_flight, 8);
    EXPECT_THAT(run("fabric nodes --window 0"), fails_with("--window: '0' is not a number from 1 to 256"));
}

TEST_F(FabricFaults, ASilentLocalAdapterEndsEveryCommand) {
    fabric.tamper = [](Exchange& exchange) { exchange.is_lost = true; };
    for (const char* words : {"check", "nodes", "links", "topology", "sm", "port 3", "counters",
                              "counters 3 1", "snapshot -", "routes 2", "trace 1 3", "ping 3", "watch",
                              "paths h1,h2", "cables", "inventory", "reset h1", "nodes --retries 0"}) {
        const Nanoseconds start = clock.uptime();
        const Result result = run(cat("fabric ", words));
        EXPECT_NE(result.status, 0) << words;
        EXPECT_THAT(result.out + result.err, HasSubstr("M_Key")) << words;
        EXPECT_LT(clock.uptime() - start, 20s) << words;
    }
}

TEST_F(FabricFaults, AnAdapterThatFallsSilentIsNotBlamedOnTheNodes) {
    add_hosts(200);
    fabric.tamper = [is_silent = false](Exchange& exchange) mutable {
        exchange.is_lost = is_silent = is_silent || exchange.is_performance;
    };
    const Nanoseconds start = clock.uptime();
    const Result result = run("-j fabric check interval 0");
    EXPECT_EQ(column(result.out, "/findings", "check"), "local-port");
    EXPECT_THAT(result.out, HasSubstr("M_Key"));
    EXPECT_LT(clock.uptime() - start, 30s);
}

TEST_F(FabricFaults, DeadNodesShareTheirTimeOuts) {
    add_hosts(50);
    fabric.tamper = [](Exchange& exchange) { exchange.is_lost = exchange.node > 3; };
    const Nanoseconds start = clock.uptime();
    const Result result = run("-j fabric check only unresponsive");
    EXPECT_LT(clock.uptime() - start, 50 * 5s / 7) << "eight wait at a time";
    EXPECT_EQ(result.status, 2);
    EXPECT_THAT(pick(result.out, "/findings/49/message"), HasSubstr("directed route 0,1,53"));
}

TEST_F(FabricFaults, ASwitchThatDiesMidwayCostsOneTimeOutAndNotOneAPort) {
    add_hosts(50);
    fabric.tamper = [&](Exchange& exchange) {
        exchange.is_lost = is_for(exchange, "leaf") && exchange.is_performance && exchange.attribute != 1;
    };
    const Nanoseconds start = clock.uptime();
    EXPECT_EQ(run("fabric counters").err,
              "rdmastat: leaf: PortCounters gets no answer at LID 2; it is at directed route 0,1\n");
    EXPECT_LT(clock.uptime() - start, 5100ms);
}

TEST_F(FabricFaults, LostBusyAndLateRepliesAreAskedForAgain) {
    const Result clean = run("-j fabric counters");
    std::map<std::string, int> tries;
    fabric.tamper = [&](Exchange& exchange) {
        const int attempt =
            tries[std::string(exchange.request.begin() + 16, exchange.request.end()) + cat(exchange.node)]++;
        exchange.is_lost = attempt == 0;
        if (attempt == 1) exchange.reply.bytes[5] = 1;
        if (attempt == 2) exchange.delay = 1200ms;
        if (attempt < 2) std::fill_n(exchange.reply.bytes.begin() + 68, 30, 0xff);
    };
    EXPECT_EQ(run("-j fabric counters --retries 3"), clean);
}

TEST_F(FabricFaults, AMalformedReplyIsNeverAValue) {
    const std::function<void(Exchange&)> faults[] = {
        [](Exchange& e) { e.reply.condition = mad::Transport::Condition::kCutShort; },
        [](Exchange& e) { e.reply.bytes[3] = 1; },
        [](Exchange& e) { e.reply.bytes[17] = 0x13; },
        [](Exchange& e) { e.reply.bytes[65] = 2; },
        [](Exchange& e) { e.reply.bytes[5] = 2; },
        [](Exchange& e) { e.reply.bytes[12] ^= 0x40; },
    };
    for (const auto& fault : faults) {
        fabric.tamper = [&](Exchange& exchange) {
            if (is_for(exchange, "h1") && exchange.is_performance && exchange.attribute == 0x12)
                fault(exchange);
        };
        const Result result = run("-j fabric counters");
        EXPECT_THAT(result, fails_with("h1/1 (to leaf/2): PortCounters"));
        EXPECT_EQ(pick(result.out, "/4/counters") + pick(result.out, "/5/counters/symbol_error"), "{}0");
        EXPECT_EQ(run("fabric check only counter").status, 3);
    }
}

TEST_F(FabricFaults, AnImpossibleNodeIsAGap) {
    fabric.tamper = [&](Exchange& exchange) {
        if (is_for(exchange, "h1") && exchange.attribute == 0x11) exchange.reply.bytes[64 + 36] = 9;
    };
    EXPECT_THAT(run("fabric nodes"), fails_with("NodeInfo gets a malformed answer at directed route 0,1,2"));
}

TEST_F(FabricFaults, TwinsHideNothingWhereverTheyArePluggedIn) {
    for (const char* twin : {"a", "b"}) {
        fabric.cable(twin, "leaf");
        fabric.cable(twin, "spine");
        fabric.cable(twin, cat("h", twin));
        fabric.node(twin).guid = 7;
    }
    EXPECT_EQ(column(run("-j fabric nodes").out, "", "node"), "a b leaf spine h0 h1 h2 ha hb");
    EXPECT_EQ(column(run("-j fabric links").out, "", "peer"), "leaf spine ha leaf spine hb h0 h1 h2");
    EXPECT_EQ(column(run("-j fabric check only duplicate-guid").out, "/findings", "node"), "b");
    EXPECT_THAT(run("fabric reset 0x0000000000000007"), fails_with("ambiguous"));
}

TEST_F(FabricFaults, ALinkThatComesUpDuringTheSweepIsNoDuplicate) {
    fabric.cable("leaf", "spine");
    fabric.cable("leaf", "spine");
    fabric.tamper = [&](Exchange& exchange) {
        if (is_for(exchange, "leaf") && exchange.attribute == 0x15 && exchange.request[23] == 5)
            exchange.reply.bytes[64 + 32] = 1;
    };
    EXPECT_EQ(run("fabric check only duplicate-guid"),
              prints("OK: no findings; 1 check on 5 nodes and 5 links\n"));
}

TEST_F(FabricFaults, ALinkBelowWhatBothEndsEnable) {
    fabric.tamper = [](Exchange& exchange) {
        if (!exchange.is_performance && exchange.attribute == 0x15) exchange.reply.bytes[64 + 31] = 16;
    };
    EXPECT_THAT(run("fabric check only link-width").out,
                HasSubstr("it runs at 2X, but both ends have 4X enabled"));
}

TEST_F(FabricFaults, ALinkThatGoesDownBetweenTheSamples) {
    clock.meanwhile = {[&] {
        fabric.tamper = [&](Exchange& exchange) {
            if (is_for(exchange, "leaf") && exchange.attribute == 0x15 && exchange.request[23] == 2)
                exchange.reply.bytes[64 + 32] = 1;
        };
    }};
    EXPECT_THAT(run("fabric check only link-state interval 1").out,
                HasSubstr("leaf/2 (to h1/1): the link was up, and is gone"));
}

TEST_F(FabricFaults, AggregationNodesAndDisabledSpeedsAreNoFaults) {
    fabric.node("h1").description = fabric.node("h2").description = "aggregation";
    const std::string words = "fabric check only duplicate-description,link-speed";
    EXPECT_EQ(run(words).status, 1);
    fabric.tamper = [](Exchange& exchange) {
        if (exchange.attribute == 0x11 && exchange.node > 1) {
            put(exchange.reply.bytes, 64 + 30, 2, 0xcf09);
            put(exchange.reply.bytes, 64 + 37, 3, 0x2c9);
        }
        if (exchange.attribute == 0x15) put(exchange.reply.bytes, 64 + 62, 2, 0x0700 | 30);
    };
    EXPECT_EQ(run(words).status, 0);
}

TEST_F(FabricFaults, DescriptionsStayText) {
    fabric.node("h1").description = "h\x1b[2J\"\\N&lt;\n";
    for (const char* words :
         {"nodes", "links", "counters", "-d counters", "topology", "topology graphviz", "-j links", "ping 3"})
        EXPECT_THAT(run(cat("fabric ", words)).out,
                    AllOf(HasSubstr("[2J"), Not(HasSubstr("\x1b")), Not(HasSubstr("lt;\n"))))
            << words;
    EXPECT_THAT(run("fabric -d topology graphviz").out, HasSubstr(R"(label="h\\x1b[2J\"\\N&amp;lt;\\x0a")"));
    EXPECT_EQ(
        run("fabric check only topology topology " + files.write("saved", run("fabric topology").out)).status,
        0);
}

TEST_F(FabricFaults, WordsThatWouldCheckNothingAreRefused) {
    EXPECT_THAT(run("fabric check only topology"), fails_with("needs topology FILE", 3));
    EXPECT_THAT(run("fabric check only ber interval 0"), fails_with("two samples", 3));
    EXPECT_THAT(run("fabric check only routing -P all"), fails_with("need the check 'counter'", 3));
    EXPECT_THAT(run("fabric check skip rooting"), fails_with("no check 'rooting'", 3));
    EXPECT_THAT(run("fabric check -P symbol_eror=1"), fails_with("did you mean", 3));
}

}  // namespace
}  // namespace rdmastat::test
