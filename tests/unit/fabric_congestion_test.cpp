#include <algorithm>
#include <map>
#include <set>

#include "base/text.h"
#include "exporter/service.h"
#include "tests/support/exposition.h"
#include "tests/support/json.h"
#include "tests/support/scripted_fabric.h"

namespace rdmastat::test {
namespace {

using namespace std::chrono_literals;
using testing::ContainsRegex;
using testing::StartsWith;

// h0, h1 and h2 are on leaf/1 to 3, and h3, h4 and h5 on leaf2/3 to 5. leaf/4 and leaf2/1 lead to spine/1 and
// 2, and leaf/5 and leaf2/2 to spine2/1 and 2. Each link carries 200 Gb/s.
class FabricCongestion : public FabricTest {
protected:
    // Of the time.
    struct Shares {
        double used = 0;
        double waiting = 0;
    };

    FabricCongestion() {
        for (const char* leaf : {"leaf", "leaf2"}) {
            for (const char* spine : {"spine", "spine2"}) fabric.cable(leaf, spine);
        }
        for (const char* host : {"h3", "h4", "h5"}) fabric.cable(host, "leaf2");
        for (ScriptedNode& node : fabric.nodes) node.agent_capabilities_2 = 2;
        fabric.tamper = [this](Exchange& exchange) {
            if (!exchange.is_lost) exchange.is_performance ? count(exchange) : manage(exchange);
        };
    }

    void count(Exchange& exchange) {
        const ScriptedNode& node = fabric.nodes[exchange.node];
        const uint8_t number = exchange.request[65];
        const std::string port = cat(node.description, '/', number);
        exchange.is_lost = silent.contains(port);
        if (exchange.attribute != 0x12 && exchange.attribute != 0x1d) return;
        const auto [peer, peer_port] = node.peers.at(number);
        const auto total = [&](double share, double bytes_each) {
            return static_cast<uint64_t>(share * in_seconds(clock.uptime() - start) * bytes_a_second /
                                         bytes_each);
        };
        const uint64_t ticks = total(loads[port].waiting, bytes_a_tick);
        mad::Datagram& bytes = exchange.reply.bytes;
        if (exchange.attribute == 0x12) return put(bytes, 64 + 40, 4, std::min<uint64_t>(ticks, UINT32_MAX));
        const double width = narrow.contains(port) ? 0.25 : 1;
        put(bytes, 64 + 8, 8, total(width * loads[port].used, 4));
        put(bytes, 64 + 16, 8,
            total(width * loads[cat(fabric.nodes[peer].description, '/', peer_port)].used, 4));
        put(bytes, 64 + 168, 8, ticks);
    }

    void manage(Exchange& exchange) {
        if (exchange.attribute != 0x15) return;
        const std::string port = cat(fabric.nodes[exchange.node].description, '/', exchange.request[23]);
        if (narrow.contains(port)) put(exchange.reply.bytes, 64 + 29, 3, 0x030301);
        if (down.contains(port)) put(exchange.reply.bytes, 64 + 32, 2, 0x0120);
        if (!is_qdr) return;
        put(exchange.reply.bytes, 64 + 35, 1, 0x44);
        put(exchange.reply.bytes, 64 + 62, 2, 0);
    }

    // "leaf2/3 incast", and then what is unexplained.
    std::string roots(const std::string& words = "") {
        last = run("-j fabric congestion " + words);
        std::vector<std::string> found;
        for (const char* list : {"/roots/", "/unexplained/"}) {
            for (size_t i = 0; pick(last.out, cat(list, i)) != "absent"; ++i) {
                const auto at = [&](const char* key) {
                    return cat(trim(pick(last.out, cat(list, i, key)), "\""));
                };
                found.push_back(cat(at("/name"), '/', at("/port"), ' ', at("/kind")));
            }
        }
        return join(found, ", ");
    }

    // h1 and h2 send to h3, and get no more through than it takes.
    void hold_back(Shares last_hop, double through) {
        loads = {{"h1/1", {through / 2, 1 - through / 2}},
                 {"h2/1", {through / 2, 1 - through / 2}},
                 {"leaf/4", {through, 1 - through}},
                 {"spine/2", {through, 1 - through}},
                 {"leaf2/3", last_hop}};
    }

    std::vector<std::string> commands(const std::string& words = "") {
        std::vector<std::string> found;
        const std::string out = run("fabric check only link-width " + words).out;
        for (const std::string_view line : split(out, '\n')) {
            if (const size_t at = line.find("ibportstate"); at != std::string::npos)
                found.emplace_back(line.substr(at));
        }
        return found;
    }

    std::map<std::string, Shares> loads;
    std::set<std::string> narrow, down, silent;
    Nanoseconds start = clock.uptime();
    double bytes_a_second = 25e9;
    double bytes_a_tick = 8;
    bool is_qdr = false;
    Result last;
};

TEST_F(FabricCongestion, AFabricThatIsOnlyBusyHasNone) {
    EXPECT_THAT(run("fabric congestion").out, StartsWith("No congestion on 20 ports in 1.0 s."));
    for (const char* port : {"h1/1", "leaf/4", "spine/2", "leaf2/3"}) loads[port] = {1, 0};
    for (const char* port : {"h2/1", "leaf/5", "spine2/2", "leaf2/4"}) loads[port] = {0.9, 0.09};
    EXPECT_EQ(roots(), "");
    // A lane waits for its turn while another is sent.
    loads["leaf2/3"] = {0.99, 0.5};
    EXPECT_EQ(roots(), "");
    EXPECT_EQ(last.status, 0);
}

TEST_F(FabricCongestion, ASlowReceiverIsTheRootAndNotThePortThatWaitsMost) {
    hold_back({0.11, 0.89}, 0.11);
    EXPECT_THAT(
        run("fabric congestion").out,
        StartsWith("leaf2/3 to h3/1: a slow receiver, 11% used; it holds back 2 senders and 378 Gb/s\n"
                   "  Held back: 2 hosts, h[1-2]\n"));
    EXPECT_EQ(roots(), "leaf2/3 slow-receiver");
    EXPECT_EQ(column(last.out, "/roots/0/senders", "name"), "h1 h2");
}

TEST_F(FabricCongestion, AnIncastDoesNotWaitItself) {
    hold_back({0.995, 0}, 0.5);
    loads["h4/1"] = {0.5, 0.5};
    loads["leaf2/5"] = {0.95, 0};
    EXPECT_EQ(roots(), "leaf2/3 incast");
    EXPECT_EQ(column(last.out, "/roots/0/senders", "name"), "h1 h2 h4");
    // With small packets a full link shows less.
    loads["leaf2/3"] = {0.9, 0};
    loads["leaf2/5"] = {0.6, 0};
    EXPECT_EQ(roots(), "leaf2/3 incast");
}

TEST_F(FabricCongestion, OfFullLinksInARowTheFirstIsTheRoot) {
    loads = {{"h1/1", {0.5, 0.5}},
             {"h2/1", {0.5, 0.5}},
             {"leaf/4", {1, 0}},
             {"spine/2", {1, 0}},
             {"leaf2/3", {1, 0}}};
    EXPECT_EQ(roots(), "leaf/4 full-link");
}

TEST_F(FabricCongestion, ALinkOnTheWayMayBeAllButFull) {
    hold_back({1, 0}, 0.94);
    EXPECT_EQ(roots(), "leaf2/3 incast");
}

TEST_F(FabricCongestion, ADegradedLinkIsToBeTakenOut) {
    narrow = {"leaf/4", "spine/1"};
    loads = {{"h1/1", {0.25, 0.75}}, {"leaf/4", {1, 0}}};
    EXPECT_EQ(roots(), "leaf/4 degraded-link");
    EXPECT_THAT(
        run("fabric congestion").out,
        AllOf(HasSubstr("(it runs at 1X"), HasSubstr(": ibportstate -G 0x02c9000000000101 4 disable\n")));
    loads = {{"h1/1", {0.2, 0}}, {"leaf/4", {0.8, 0}}};
    EXPECT_EQ(roots(), "");
}

TEST_F(FabricCongestion, TwoRootsMayShareASwitch) {
    hold_back({0.3, 0.7}, 0.3);
    loads["leaf2/4"] = {0.95, 0};
    EXPECT_EQ(roots(), "leaf2/3 slow-receiver");
    loads["leaf2/4"] = {1, 0};
    EXPECT_EQ(roots(), "leaf2/3 slow-receiver, leaf2/4 incast");
    // That is one flow at line rate.
    loads["h5/1"] = {1, 0};
    EXPECT_EQ(roots(), "leaf2/3 slow-receiver");
}

TEST_F(FabricCongestion, AFabricOfSlowReceiversIsShownInPart) {
    for (int host = 6; host < 76; ++host) {
        fabric.cable(cat('h', host), "leaf2");
        fabric.node(cat('h', host)).agent_capabilities_2 = 2;
        loads[cat('h', host, "/1")] = loads[cat("leaf2/", host)] = {0.5, 0.5};
    }
    EXPECT_THAT(run("fabric congestion").out, testing::EndsWith("\nAnd 60 more; -d lists them all.\n"));
    last = run("-j fabric congestion");
    EXPECT_EQ(pick(last.out, "/roots/69/sender_count"), "69");
    EXPECT_EQ(pick(last.out, "/roots/69/senders"), "absent");
    EXPECT_NE(pick(last.out, "/roots/63/senders/68"), "absent");
}

TEST_F(FabricCongestion, WhatCameDownDoesNotWaitForAnUplink) {
    hold_back({0.3, 0.7}, 0.3);
    loads["leaf2/2"] = {1, 0};
    EXPECT_EQ(roots(), "leaf2/3 slow-receiver");
    loads["h4/1"] = {0.5, 0.5};
    EXPECT_EQ(roots(), "leaf2/3 slow-receiver, leaf2/2 full-link");
    EXPECT_EQ(column(last.out, "/roots/1/senders", "name"), "h4");
}

TEST_F(FabricCongestion, WaitingWithoutARootIsNotPassedOverOrBlamedOnAnyone) {
    hold_back({0.6, 0}, 0.6);
    EXPECT_EQ(roots(), "spine/2 bursts");
    EXPECT_THAT(run("fabric congestion").out, HasSubstr("(the fullest is leaf2/3); it holds back 2 senders"));
    loads["leaf2/3"] = loads["leaf2/4"] = loads["h5/1"] = {1, 0};
    EXPECT_EQ(roots(), "spine/2 several-full");
    hold_back({0.2, 0.8}, 0.2);
    loads["leaf2/4"] = {0.9, 0};
    silent = {"leaf2/3"};
    EXPECT_EQ(roots(), "spine/2 unread");
    EXPECT_EQ(last.status, 1);
    EXPECT_THAT(last.err, HasSubstr("a root may hide at leaf2/3,"));
}

TEST_F(FabricCongestion, ADeadlockIsACircle) {
    for (const char* spine : {"spine", "spine2"}) {
        fabric.cable(cat('h', spine), spine);
        fabric.cable(cat("hh", spine), spine);
        fabric.cable(cat("hhh", spine), spine);
    }
    for (const char* port : {"h1/1", "leaf/4", "spine/2", "leaf2/2", "spine2/1"}) loads[port] = {0, 1};
    EXPECT_THAT(roots(), testing::MatchesRegex("[^,]* circle"));
    EXPECT_EQ(column(last.out, "/unexplained/0/senders", "name"), "h1");
}

TEST_F(FabricCongestion, ANarrowCounterShowsWaitingOnlyUntilItIsFull) {
    for (ScriptedNode& node : fabric.nodes) node.agent_capabilities_2 = 0;
    hold_back({0.1, 0.9}, 0.1);
    EXPECT_EQ(roots("interval 5"), "leaf2/3 slow-receiver");
    EXPECT_EQ(last.status, 0);
    const Result blind = run("fabric congestion");
    EXPECT_THAT(blind.out, StartsWith("No congestion on 15 of 20 ports"));
    EXPECT_THAT(blind.err, HasSubstr("port_xmit_wait is saturated"));
    EXPECT_EQ(blind.status, 1);
}

TEST_F(FabricCongestion, ThePortsOwnTickHoldsLiveAndInFiles) {
    bytes_a_tick = 128;
    for (ScriptedNode& node : fabric.nodes) node.counters[0x10] = {{2, 1, 127}};
    hold_back({0.25, 0.75}, 0.25);
    EXPECT_EQ(roots(), "leaf2/3 slow-receiver");
    EXPECT_EQ(std::ranges::count_if(
                  fabric.history,
                  [](const Exchange& sent) { return sent.is_performance && sent.attribute == 0x10; }),
              5)
        << "once for each node that waits";
    for (const char* name : {"before", "after"}) {
        run("fabric snapshot " + files.path(name));
        clock.pass(10s);
    }
    const std::string both = cat("from ", files.path("after"), " since ", files.path("before"));
    EXPECT_EQ(roots(both), "leaf2/3 slow-receiver");
    EXPECT_THAT(run("fabric counters leaf2 " + both).out, ContainsRegex("leaf2/3 [^\n]* 25.0 +75.0  none"));
    EXPECT_NEAR(std::stod(pick(run("-j fabric counters leaf2 3 " + both).out, "/0/waiting")), 0.75, 0.001);
    EXPECT_THAT(run("fabric congestion from " + files.path("after")), fails_with("add 'since OLDER'"));
    EXPECT_THAT(run(cat("fabric congestion from ", files.path("after"), " since ", files.path("after"))),
                fails_with("of the same time"));
}

TEST_F(FabricCongestion, AnOldLinkHasALongerTickAndLessRoomForData) {
    is_qdr = true;
    bytes_a_second = 4e9;
    bytes_a_tick = 128;
    hold_back({1, 0}, 0.5);
    EXPECT_THAT(run("fabric congestion").out,
                StartsWith("leaf2/3 to h3/1: an incast, 100% used; it holds back 2 senders and 48 Gb/s"));
}

TEST_F(FabricCongestion, TheExporterFindsTheSameRoots) {
    hold_back({0.2, 0.8}, 0.2);
    exporter::Settings settings = exporter::parse_settings(std::vector<std::string>{"--fabric", "--once"});
    settings.sysfs = files.root();
    exporter::Service service(
        std::make_shared<host::Machine>(connector, clock), settings, [](const std::string&) {},
        fabric_connector);
    EXPECT_THAT(exposition_text(service.answer().metrics), Not(HasSubstr("rdma_fabric_congestion")));
    clock.pass(15s);
    EXPECT_THAT(
        exposition_text(service.answer().metrics),
        AllOf(HasSubstr("rdma_fabric_congestion_roots 1\n"),
              ContainsRegex("congestion_senders.node=\"leaf2\"[^\n]*port=\"3\"[^\n]*slow-receiver\". 2\n"),
              ContainsRegex("rdma_fabric_port_tick_seconds.node=\"h1\"[^\n]* 3.2[0-9]*e-10\n")));
}

TEST_F(FabricCongestion, NoAdviceTakesOutALinkThatANodeNeeds) {
    using testing::ElementsAre;
    using testing::IsEmpty;
    narrow = {"leaf/2", "h1/1"};
    EXPECT_THAT(commands(), IsEmpty());
    narrow = {"leaf/4", "spine/1"};
    EXPECT_THAT(commands(), ElementsAre("ibportstate -G 0x02c9000000000101 4 disable"));
    EXPECT_THAT(commands("--csv"), ElementsAre(StartsWith("ibportstate -G 0x02c9000000000101 4 disable")));
    EXPECT_THAT(commands("-j"), ElementsAre(StartsWith("ibportstate -G 0x02c9000000000101 4 disable")));
    narrow.insert({"leaf/5", "spine2/1"});
    EXPECT_EQ(commands().size(), 1) << "each could go, but not both";
    narrow = {"leaf/4", "spine/1"};
    down = {"leaf/5", "spine2/1"};
    EXPECT_THAT(commands(), IsEmpty());
}

TEST_F(FabricCongestion, AWayThatGoesDownAndUpAgainIsNoReserve) {
    for (const char* far : {"spine", "spine2", "h6", "h7", "h8"}) fabric.cable("leaf3", far);
    narrow = {"leaf/4", "spine/1"};
    EXPECT_EQ(commands().size(), 1);
    down = {"leaf2/2", "spine2/2"};
    EXPECT_EQ(commands().size(), 0);
}

}  // namespace
}  // namespace rdmastat::test
