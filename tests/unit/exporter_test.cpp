#include <filesystem>

#include "base/text.h"
#include "exporter/fabric/fabric_history.h"
#include "exporter/fabric/fabric_surveys.h"
#include "exporter/http/gzip.h"
#include "exporter/service.h"
#include "fabric/read/discovery.h"
#include "tests/support/exposition.h"
#include "tests/support/scripted_mellanox.h"
#include "tests/support/sysfs.h"

namespace rdmastat::test {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::IsEmpty;

class Exporter : public SysfsTest {
protected:
    std::string scrape(Nanoseconds after = 15s) {
        if (!service_) {
            exporter::Settings settings = exporter::parse_settings(words);
            settings.sysfs = files.path("sys");
            service_.emplace(std::make_shared<host::Machine>(connector, clock), settings,
                             [](const std::string&) {});
        }
        clock.pass(after);
        return exposition_text(service_->answer().metrics);
    }

    static auto has(std::string_view name, std::string_view value, std::string_view labels = "") {
        return HasSubstr(cat('\n', name, R"({device="a",port="1")", labels, "} ", value, '\n'));
    }

    // As "CHECK SEVERITY DEVICE PORT COUNTER".
    std::vector<std::string> findings(Nanoseconds after = 15s) {
        std::vector<std::string> found;
        const std::string text = scrape(after);
        for (const std::string_view line : split(text, '\n')) {
            if (!line.starts_with("rdma_check_findings{")) continue;
            const std::vector<std::string_view> parts = split(line, '"');
            found.emplace_back(trim(join(std::array{parts[1], parts[3], parts[5], parts[7], parts[9]}, " ")));
        }
        return found;
    }

    void reload() { service_->reload(); }

    std::vector<std::string> words;

private:
    std::optional<exporter::Service> service_;
};

TEST_F(Exporter, GivesBytesAndUnknownCountersAndNoZeroForWhatIsAbsent) {
    add_device("a", {{"port_xmit_data", 25}, {"VL15_dropped", 2}, {"symbol_error", 65535}});
    set_hw_counters("a", {{"Never-Heard", 7}});
    EXPECT_THAT(scrape(),
                AllOf(has("rdma_port_transmit_bytes_total", "100"), has("rdma_port_xmit_data_total", "25"),
                      has("rdma_vl15_dropped_total", "2"), has("rdma_never_heard_total", "7"),
                      has("rdma_counter_saturated", "1", R"(,counter="symbol_error")"),
                      has("rdma_port_state", "4"), Not(HasSubstr("receive_bytes"))));
}

TEST_F(Exporter, ACounterThatWrapsGoesOn) {
    add_device("a");
    set_hw_counters("a", {{"out_of_buffer", 4294967290}});
    scrape();
    set_hw_counters("a", {{"out_of_buffer", 4}});
    EXPECT_THAT(scrape(), has("rdma_out_of_buffer_total", "4294967300"));
}

TEST_F(Exporter, AWrapIsRememberedWhileTheCounterOrTheListFails) {
    add_device("a", {{"symbol_error", 0}});
    set_hw_counters("a", {{"out_of_buffer", 4294967290}});
    scrape();
    set_file("a", "hw_counters/out_of_buffer", "");
    EXPECT_THAT(scrape(), Not(HasSubstr("rdma_out_of_buffer_total")));
    std::filesystem::rename(files.path("sys"), files.path("away"));
    EXPECT_THAT(scrape(), HasSubstr("rdma_scrape_success 0\n"));
    std::filesystem::rename(files.path("away"), files.path("sys"));
    set_hw_counters("a", {{"out_of_buffer", 4}});
    EXPECT_THAT(scrape(), has("rdma_out_of_buffer_total", "4294967300"));
}

TEST_F(Exporter, ErrorsOutliveAResetWhichIsCounted) {
    add_device("a", {{"symbol_error", 9}});
    EXPECT_THAT(scrape(), has("rdma_port_error_resets_total", "0"));
    set_counters("a", {{"symbol_error", 2}});
    EXPECT_THAT(scrape(), AllOf(has("rdma_port_errors_total", "11", R"(,severity="warning")"),
                                has("rdma_port_error_resets_total", "1")));
}

TEST_F(Exporter, AnErrorIsShownToEveryScrapeForFiveToTenMinutes) {
    add_device("a", {{"symbol_error", 9}});
    EXPECT_THAT(findings(), IsEmpty());
    set_counters("a", {{"symbol_error", 10}});
    for (int minute = 1; minute < 10; ++minute)
        EXPECT_THAT(findings(1min), ElementsAre("increase warning a 1 symbol_error")) << minute;
    EXPECT_THAT(scrape(1min),
                AllOf(HasSubstr("\nrdma_check_status 0\n"), Not(HasSubstr("rdma_check_findings"))));
}

TEST_F(Exporter, TakesTheLimitsOfCheck) {
    words = {"ignore", "port_rcv_errors", "--increase", "symbol_error=5:critical", "expect", "ports", "2"};
    add_device("a", {{"symbol_error", 0}, {"port_rcv_errors", 0}});
    scrape();
    set_counters("a", {{"symbol_error", 5}, {"port_rcv_errors", 70}});
    EXPECT_THAT(findings(), ElementsAre("expect-ports critical"));
    add_device("b", {{"symbol_error", 40}});
    set_counters("a", {{"symbol_error", 6}});
    EXPECT_THAT(findings(), ElementsAre("increase critical a 1 symbol_error"));
    EXPECT_THAT(scrape(), HasSubstr("\nrdma_check_status 2\n"));
}

TEST_F(Exporter, ALossIsMissedUntilItIsMendedOrADayHasPassed) {
    for (const char* name : {"a", "b", "c", "d"}) add_device(name, {{"symbol_error", 0}});
    scrape();
    std::filesystem::remove_all(folder_of("a"));
    set_file("b", "state", "1: DOWN");
    set_file("c", "rate", "25 Gb/sec (1X EDR)");
    for (int hour = 1; hour < 24; ++hour) {
        EXPECT_THAT(findings(1h),
                    ElementsAre("link-down critical b 1", "rate-fell warning c 1", "vanished critical a 1"));
    }
    set_file("c", "rate", "100 Gb/sec (4X EDR)");
    EXPECT_THAT(findings(), ElementsAre("link-down critical b 1", "vanished critical a 1"));
    EXPECT_THAT(findings(1h), IsEmpty());
}

TEST_F(Exporter, AReloadAcceptsALossButHidesNoError) {
    for (const char* name : {"a", "b"}) add_device(name, {{"symbol_error", 0}});
    scrape();
    std::filesystem::remove_all(folder_of("a"));
    set_counters("b", {{"symbol_error", 1}});
    EXPECT_THAT(findings(), ElementsAre("increase warning b 1 symbol_error", "vanished critical a 1"));
    reload();
    EXPECT_THAT(findings(), ElementsAre("increase warning b 1 symbol_error"));
}

TEST_F(Exporter, WhatCouldNotBeReadOnceIsNotMissedAfterwards) {
    add_device("a", {{"symbol_error", 0}, {"port_rcv_errors", 0}});
    set_file("a", "counters/symbol_error", "");
    EXPECT_THAT(findings(), ElementsAre("unreadable unknown a 1"));
    set_counters("a", {{"symbol_error", 3}});
    EXPECT_THAT(findings(), IsEmpty());
    std::filesystem::rename(files.path("sys"), files.path("away"));
    EXPECT_THAT(findings(), ElementsAre("error unknown"));
    std::filesystem::rename(files.path("away"), files.path("sys"));
    EXPECT_THAT(findings(), IsEmpty());
}

TEST_F(Exporter, SparseKeepsTrafficStateAndWhatHasCounted) {
    words = {"--sparse"};
    add_device("a", {{"port_xmit_data", 0}, {"symbol_error", 0}, {"link_downed", 2}});
    EXPECT_THAT(scrape(), AllOf(has("rdma_port_transmit_bytes_total", "0"), has("rdma_port_state", "4"),
                                has("rdma_link_downed_total", "2"), has("rdma_port_flaps_total", "2"),
                                Not(HasSubstr("symbol_error"))));
}

TEST(ExporterText, AFamilyThatSpansPiecesHasOneHeadingAndEverySeries) {
    const auto metrics = std::make_shared<exporter::MetricSet>();
    std::string expected = "# HELP a_total A.\n# TYPE a_total counter\n";
    for (uint64_t i = 0; i < 20'000; ++i) {
        metrics->add("a_total", "A.", {{"n", cat(i)}}, static_cast<double>(i) * 1e9);
        append(expected, "a_total{n=\"", i, "\"} ", i * 1'000'000'000, '\n');
    }
    metrics->add("b", "B.", {}, -0.25);
    EXPECT_TRUE(exposition_text({metrics}) == expected + "# HELP b B.\n# TYPE b gauge\nb -0.25\n");
}

TEST(ExporterText, IsCompressedOnlyForThoseWhoAccept) {
    for (const char* header : {"gzip", "deflate, GZIP", "zstd,gzip;q=0.5"})
        EXPECT_TRUE(exporter::accepts_gzip(header));
    for (const char* header : {"", "identity", "gzip;q=0", "gzip; q=0.0, br"})
        EXPECT_FALSE(exporter::accepts_gzip(header));
}

using ExporterFabric = FabricTest;

TEST_F(ExporterFabric, ALostLinkIsRememberedForADay) {
    mad::Window window(fabric_connector({}), clock, {});
    const auto whole = std::make_shared<fabric::Topology>(fabric::discover(window));
    const auto without_h2 = std::make_shared<fabric::Topology>(*whole);
    without_h2->nodes.pop_back();
    without_h2->port({0, 3}) = {mad::PortInfo{}, std::nullopt};

    exporter::FabricHistory history;
    history.turn_to(whole, 0s);
    history.turn_to(without_h2, 1h);
    history.turn_to(without_h2, 20h);
    history.expire(25h);
    ASSERT_EQ(history.losses().all().size(), 1);
    EXPECT_EQ(history.losses().all()[0].place.peer->name, "h2");
    EXPECT_EQ(history.losses().all()[0].state, mad::PortState::kDown);
    history.expire(25h + 1s);
    EXPECT_THAT(history.losses().all(), IsEmpty());
}

TEST_F(ExporterFabric, ClientsAreServedWhileTheTopologyIsRefreshed) {
    fabric.node("h1").description = "h\"\n";
    fabric.node("h2").counters[0x12] = {{4, 2, 17}};
    Clock real_clock;
    exporter::Settings settings =
        exporter::parse_settings(std::vector<std::string>{"--fabric", "--refresh=0.01", "--timeout=600"});
    settings.sysfs = files.root();
    exporter::Service service(
        std::make_shared<host::Machine>(connector, real_clock), settings, [](const std::string&) {},
        fabric_connector);
    for (int i = 0; i < 20; ++i) {
        EXPECT_THAT(
            exposition_text(service.answer().metrics),
            AllOf(
                HasSubstr("rdma_fabric_scrape_success 1\n"), HasSubstr(R"(peer="h\"%0A")"),
                HasSubstr(
                    R"(rdma_fabric_symbol_error_total{node="h2",guid="0x02c9000000000103",port="1",peer="leaf",)"
                    R"(peer_guid="0x02c9000000000101",peer_port="3"} 17)")));
        if (i % 5 == 0) service.reload();
    }
}

TEST_F(ExporterFabric, CablesAreReadOnlyOnRequest) {
    ScriptedMellanox chips(fabric);
    chips.plant("leaf", ScriptedMellanox::kChip, 48, 16, 104 * 8ULL);
    Clock real_clock;
    const auto scrape = [&](const std::vector<std::string>& words) {
        exporter::Settings settings = exporter::parse_settings(words);
        settings.sysfs = files.root();
        exporter::Service service(
            std::make_shared<host::Machine>(connector, real_clock), settings, [](const std::string&) {},
            fabric_connector);
        return exposition_text(service.answer().metrics);
    };
    EXPECT_THAT(scrape({"--fabric", "--once"}), Not(HasSubstr("cable")));
    EXPECT_TRUE(
        std::ranges::none_of(fabric.history, [](const Exchange& sent) { return sent.request[1] == 0x0a; }));
    const std::string leaf = R"({node="leaf",guid="0x02c9000000000101")";
    EXPECT_THAT(
        scrape({"--fabric", "--once", "--cables"}),
        AllOf(HasSubstr("rdma_fabric_cable_bit_error_ratio" + leaf + R"(,port="2",stage="raw"} 1e-08)"),
              HasSubstr("rdma_fabric_cable_receive_power_dbm" + leaf + R"(,port="2",lane="3"} 0)"),
              HasSubstr("rdma_fabric_node_fan_rpm" + leaf + R"(,fan="2"} 7000)"),
              HasSubstr(R"(rdma_fabric_check_findings{check="temperature",severity="warning",node="leaf")")));
}

TEST_F(ExporterFabric, ASurveyGivesWayToScrapesAndAsksNothingTwice) {
    const ScriptedMellanox chips(fabric);
    mad::Window window(fabric_connector({}), clock, {});
    const auto topology = std::make_shared<const fabric::Topology>(fabric::discover(window));
    const auto survey = [&](size_t queries_a_turn) {
        fabric.history.clear();
        exporter::FabricSurveys surveys({}, false);
        size_t turns = 1;
        while (
            !surveys.work(window, topology, [&] { return fabric.history.size() >= turns * queries_a_turn; }))
            ++turns;
        return std::tuple(turns > 1, fabric.history.size(), exposition_text({surveys.metrics()}));
    };
    const auto [has_paused, queries, text] = survey(1000);
    EXPECT_FALSE(has_paused);
    EXPECT_EQ(survey(3), std::tuple(true, queries, text));
}

TEST_F(ExporterFabric, NoFabricIsNoSuccess) {
    exporter::Settings settings = exporter::parse_settings(std::vector<std::string>{"--fabric", "--once"});
    exporter::Service service(
        std::make_shared<host::Machine>(connector, clock), settings, [](const std::string&) {},
        [](const LinkPatterns&) -> std::unique_ptr<mad::Transport> { throw Error("no port"); });
    const exporter::Service::Answer answer = service.answer();
    EXPECT_FALSE(answer.is_complete);
    EXPECT_THAT(exposition_text(answer.metrics),
                AllOf(HasSubstr("rdma_fabric_scrape_success 0\n"), Not(HasSubstr("rdma_fabric_nodes"))));
}

TEST(ExporterNames, NeverCollide) {
    EXPECT_THAT(exporter::metric_stems({"A.b", "a_b", "port_transmit_bytes"}),
                ElementsAre(testing::MatchesRegex("a_b_[0-9a-f]{8}"), "a_b", "hw_port_transmit_bytes"));
    EXPECT_EQ(exporter::Labels({{"l", "a\n\xff%0A\\\""}}).text(), R"(l="a%0A%FF%250A\\\"")");
}

TEST(ExporterSettings, MistakesAreNamed) {
    const auto refuses = [](const std::vector<std::string>& words, const std::string& cause) {
        EXPECT_THAT([&] { exporter::parse_settings(words); },
                    testing::ThrowsMessage<Error>(HasSubstr(cause)));
    };
    refuses({"--listen", "9879"}, "ADDR:PORT");
    refuses({"--listen", "127.0.0.1:80,443s"}, "ADDR:PORT");
    refuses({"--output", "x"}, "needs --once");
    refuses({"--timeout"}, "needs TIME");
    refuses({"--onse"}, "did you mean --once?");
    EXPECT_EQ(exporter::parse_settings(std::vector<std::string>{"--listen=:1"}).listen, "0.0.0.0:1");
}

}  // namespace
}  // namespace rdmastat::test
