#include "base/text.h"
#include "mad/port_choice.h"
#include "tests/support/json.h"
#include "tests/support/scripted_fabric.h"

namespace rdmastat::test {
namespace {

using namespace std::chrono_literals;

class FabricPace : public FabricTest {
protected:
    FabricPace() {
        for (int i = 3; i < 40; ++i) fabric.cable(cat("h", i), "leaf");
    }
    size_t count_of(uint16_t attribute, bool is_performance) const {
        return static_cast<size_t>(std::ranges::count_if(fabric.history, [&](const Exchange& exchange) {
            return exchange.attribute == attribute && exchange.is_performance == is_performance;
        }));
    }
};

TEST_F(FabricPace, TheLimitOnSmpsHoldsHoweverSlowTheyAre) {
    for (const Nanoseconds delay : {15ms, 300ms, 600ms}) {
        fabric.tamper = [&](Exchange& exchange) { exchange.delay = delay; };
        fabric.most_in_flight = 0;
        EXPECT_EQ(run("fabric check only unresponsive,retries").out,
                  "OK: no findings; 2 checks on 41 nodes and 40 links\n");
        EXPECT_THAT(fabric.most_in_flight, AllOf(testing::Gt(4U), testing::Le(8U)));
    }
}

TEST_F(FabricPace, AnSmpForAnIdleNodeGoesBeforeASecondForABusyOne) {
    std::map<size_t, Nanoseconds> busy_until;
    size_t queued = 0;
    fabric.tamper = [&](Exchange& exchange) {
        // NodeInfo goes to a node that is not yet known.
        if (exchange.node == 1 || exchange.attribute == 0x11) return void(exchange.delay = 1us);
        queued += clock.uptime() < busy_until[exchange.node] ? 1U : 0U;
        busy_until[exchange.node] = clock.uptime() + (exchange.delay = 5ms);
    };
    EXPECT_EQ(run("fabric nodes").status, 0);
    EXPECT_LT(queued, 8U) << "of 40 hosts, with two queries each";
}

TEST_F(FabricPace, AQueueOfOneIsNoFault) {
    Nanoseconds busy_until{};
    fabric.tamper = [&](Exchange& exchange) {
        if (exchange.is_performance) return;
        exchange.delay = 5ms;
        exchange.is_lost = clock.uptime() < busy_until;
        if (!exchange.is_lost) busy_until = clock.uptime() + exchange.delay;
    };
    const Result result = run("-j fabric check skip subnet-manager");
    EXPECT_EQ(result.status, 0) << result.out;
    EXPECT_EQ(column(result.out, "/notes", "check"), "retries unread");
    EXPECT_LT(std::ranges::count(fabric.history, true, &Exchange::is_lost), 40);
}

TEST_F(FabricPace, ABusyAgentGetsTime) {
    std::optional<Nanoseconds> first;
    fabric.tamper = [&](Exchange& exchange) {
        if (exchange.is_performance && clock.uptime() < *(first = first.value_or(clock.uptime())) + 1s)
            exchange.reply.bytes[5] = 1;
    };
    EXPECT_EQ(run("fabric counters h1").status, 0);
    EXPECT_LT(count_of(0x01, true), 8U);
}

TEST_F(FabricPace, AnAgentIsNotAskedAgainForWhatItRefused) {
    EXPECT_EQ(run("fabric counters leaf per-sl interval 1").status, 0);
    EXPECT_EQ(count_of(0x36, true), 1U);
    EXPECT_EQ(count_of(0x01, true), 1U);
}

TEST_F(FabricPace, ALostAnswerIsNeitherARefusalNorAClearing) {
    fabric.tamper = [](Exchange& exchange) {
        exchange.is_lost = exchange.is_performance && exchange.attribute == 0x1c;
    };
    EXPECT_THAT(run("fabric reset leaf 3"), fails_with("PortVLXmitWaitCounters gets no answer"));
    EXPECT_EQ(run("fabric check only counter interval 0 threshold port_xmit_wait_vl0=1").status, 3);
}

TEST_F(FabricPace, AQuestionAsksNoMoreThanItNeeds) {
    const auto cost = [&](const std::string& words) {
        fabric.history.clear();
        EXPECT_EQ(run("fabric " + words).status, 0) << words;
        return fabric.history.size();
    };
    EXPECT_EQ(cost("counters 2 3"), 7U);
    EXPECT_EQ(cost("counters 3"), 6U);
    EXPECT_EQ(column(run("-d -j fabric counters 2 3").out, "", "peer"), "h2");
    const size_t whole = cost("nodes");
    EXPECT_LT(cost("counters leaf 3"), whole / 4);
    EXPECT_LT(cost("counters 0x2c9000000000101 3"), whole / 4);
    EXPECT_LT(cost("trace 3 4"), whole / 4);
    cost("check skip subnet-manager");
    EXPECT_EQ(count_of(0x10, false), fabric.nodes.size()) << "check discovers once";
}

TEST_F(FabricPace, ALocalLinkThatDropsIsSaidOnceAndSoon) {
    fabric.tamper = [&](Exchange& exchange) {
        if (count_of(0x01, true) == 0) return;
        exchange.is_lost = exchange.node != 0 || exchange.is_performance;
        if (exchange.attribute == 0x15) put(exchange.reply.bytes, 64 + 32, 2, 0x0120);
    };
    const Nanoseconds start = clock.uptime();
    const Result result = run("-j fabric check interval 0");
    EXPECT_EQ(cat(result.status, ' ', column(result.out, "/findings", "check")), "3 local-port");
    EXPECT_LT(clock.uptime() - start, 2s);
    fabric.history.clear();
    EXPECT_EQ(split(trim(run("fabric counters").err), '\n').size(), 1U);
}

TEST_F(FabricPace, WatchOutlivesTheLocalLink) {
    const auto healthy = fabric.tamper;
    clock.meanwhile.emplace_back([&] {
        fabric.tamper = [](Exchange& exchange) {
            exchange.is_lost = exchange.node != 0 || exchange.is_performance;
            if (exchange.attribute == 0x15) put(exchange.reply.bytes, 64 + 32, 2, 0x0120);
        };
    });
    clock.meanwhile.emplace_back([&] { fabric.tamper = healthy; });
    clock.meanwhile.emplace_back([&] { fabric.node("h7").counters[0x12] = {{4, 2, 3}}; });
    const Result result = run("fabric watch 60 3");
    EXPECT_THAT(result, fails_with("the local port"));
    EXPECT_THAT(result.out, HasSubstr("symbol_error=3"));
}

TEST_F(FabricPace, ALossyLocalLinkIsBlamedAlone) {
    size_t sent = 0;
    fabric.tamper = [&](Exchange& exchange) { exchange.is_lost = exchange.node != 0 && ++sent % 7 == 0; };
    EXPECT_EQ(column(run("-j fabric check interval 0 skip subnet-manager").out, "/findings", "node"), "h0");
}

TEST_F(FabricPace, TheSitesSettingsAreHonouredAndItsKeyStaysOutOfSight) {
    LinkPatterns via;
    fabric_connector = [&](const LinkPatterns& wanted) { return fabric.connector()(via = wanted); };
    files.write("etc/infiniband-diags/ibdiag.conf",
                "# site\r\nCA = mlx5_3\r\nPort=2\ntimeout=50\nm_key=0x1122334455667788\nsa_key=1\n");
    const Result snapshot = run("fabric snapshot -");
    EXPECT_EQ(via.at(0).text(), "mlx5_3/2");
    EXPECT_THAT(snapshot.out, Not(HasSubstr("1122334455667788")));
    for (const Exchange& exchange : fabric.history)
        EXPECT_EQ(get(exchange.request, 24, 8), exchange.is_performance ? 0 : 0x1122334455667788U);

    run("fabric nodes via a --m-key-file " + files.write("key", "0x99\n"));
    EXPECT_EQ(cat(via.at(0).text(), ' ', get(fabric.history.back().request, 24, 8)), "a 153");
    EXPECT_THAT(run("fabric nodes --m-key-file " + files.write("key", "0x99secret")).err,
                AllOf(HasSubstr("key:1: "), Not(HasSubstr("secret"))));

    fabric.tamper = [](Exchange& exchange) { exchange.is_lost = exchange.node == 2; };
    const Nanoseconds start = clock.uptime();
    run("fabric nodes");
    EXPECT_LT(clock.uptime() - start, 600ms);
}

TEST(PortChoice, AMultiPlaneAdapterIsOnePortWithTwoDevices) {
    const std::vector<mad::Candidate> ports{
        {.link = {"mlx5_0", 1}, .has_smi = false, .guid = 5, .partition_keys = {0x8001, 0xffff}},
        {.link = {"mlx5_1", 1}, .guid = 6, .partition_keys = {0x7fff}},
        {.link = {"smi0", 1}, .state = mad::PortState::kDown, .guid = 5},
        {.link = {"smi0", 2}, .guid = 5},
        {.link = {"vf0", 1}, .has_smi = false, .guid = 7}};
    const auto chosen = [&](const LinkPatterns& via) {
        const mad::PortChoice choice = mad::choose_port(ports, via);
        return cat(choice.general.link.name(), ' ', choice.subnet.link.name(), ' ', choice.key_index, ' ',
                   choice.local.choices);
    };
    EXPECT_EQ(chosen({}), "mlx5_0/1 smi0/2 1 2");
    EXPECT_EQ(chosen({{"smi0", std::nullopt}}), "mlx5_0/1 smi0/2 1 1");
    EXPECT_EQ(mad::choose_port(ports, {{"mlx5_1", 1}}).local.membership,
              mad::LocalPort::Membership::kLimited);
}

}  // namespace
}  // namespace rdmastat::test
