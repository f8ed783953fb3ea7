#include <atomic>
#include <filesystem>
#include <latch>
#include <thread>

#include "base/text.h"
#include "exporter/service.h"
#include "tests/support/scripted_fabric.h"
#include "tests/support/sysfs.h"

namespace rdmastat::test {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;

class Exporter : public SysfsTest {
protected:
    std::string scrape() {
        if (!service_) {
            exporter::Settings settings;
            settings.sysfs = files.path("sys");
            service_.emplace(std::make_shared<host::Machine>(connector, clock), settings,
                             [](const std::string&) {});
        }
        clock.now += 15s;
        return exporter::exposition_text(service_->answer().families);
    }

    static auto has(std::string_view name, std::string_view value, std::string_view labels = "") {
        return HasSubstr(cat('\n', name, R"({device="a",port="1")", labels, "} ", value, '\n'));
    }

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

using ExporterFabric = FabricTest;

TEST_F(ExporterFabric, ClientsAreServedWhileTheTopologyIsRefreshed) {
    fabric.node("h1").description = "h\"\n";
    fabric.node("h2").counters[0x12] = {{4, 2, 17}};
    Clock real_clock;
    exporter::Settings settings =
        exporter::parse_settings(std::vector<std::string>{"--fabric", "--refresh=0.01", "--timeout=600"});
    settings.sysfs = files.root();
    const exporter::Service service(
        std::make_shared<host::Machine>(connector, real_clock), settings, [](const std::string&) {},
        fabric_connector);
    const auto scrape_often = [&] {
        for (int i = 0; i < 10; ++i) {
            EXPECT_THAT(
                exporter::exposition_text(service.answer().families),
                AllOf(
                    HasSubstr("rdma_fabric_scrape_success 1\n"), HasSubstr(R"(peer="h\"%0A")"),
                    HasSubstr(
                        R"(rdma_fabric_symbol_error_total{node="h2",guid="0x02c9000000000103",port="1",peer="leaf",)"
                        R"(peer_guid="0x02c9000000000101",peer_port="3"} 17)")));
        }
    };
    const std::jthread other(scrape_often);
    scrape_often();
}

TEST_F(ExporterFabric, NoFabricIsNoSuccess) {
    exporter::Settings settings = exporter::parse_settings(std::vector<std::string>{"--fabric", "--once"});
    const exporter::Service service(
        std::make_shared<host::Machine>(connector, clock), settings, [](const std::string&) {},
        [](const LinkPatterns&) -> std::unique_ptr<mad::Transport> { throw Error("no port"); });
    const exporter::Service::Answer answer = service.answer();
    EXPECT_FALSE(answer.is_complete);
    EXPECT_THAT(exporter::exposition_text(answer.families),
                AllOf(HasSubstr("rdma_fabric_scrape_success 0\n"), Not(HasSubstr("rdma_fabric_nodes"))));
}

TEST(ExporterNames, NeverCollide) {
    EXPECT_THAT(exporter::metric_stems({"A.b", "a_b", "port_transmit_bytes"}),
                ElementsAre(testing::MatchesRegex("a_b_[0-9a-f]{8}"), "a_b", "hw_port_transmit_bytes"));
    EXPECT_EQ(exporter::label("l", "a\n\xff%0A").value, "a%0A%FF%250A");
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

TEST(ExporterSharing, WhoAsksMeanwhileGetsTheSameResult) {
    exporter::SharedResult<int> shared;
    std::atomic<int> reads = 0;
    std::latch asking(8);
    const auto read = [&] {
        asking.wait();
        std::this_thread::sleep_for(1s);
        return ++reads;
    };
    {
        std::vector<std::jthread> clients(8);
        for (std::jthread& client : clients) {
            client = std::jthread([&] {
                asking.count_down();
                EXPECT_EQ(*shared.get(read), 1);
            });
        }
    }
    EXPECT_EQ(*shared.get([&] { return ++reads; }), 2);
}

}  // namespace
}  // namespace rdmastat::test
