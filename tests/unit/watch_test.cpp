#include <filesystem>

#include "base/text.h"
#include "output/numbers.h"
#include "output/top/view.h"
#include "tests/support/sysfs.h"

namespace rdmastat::test {
namespace {

class Watch : public SysfsTest {
protected:
    void SetUp() override { add_device("a", traffic(0)); }

    static Counters traffic(uint64_t steps) {
        return {{"port_xmit_data", 250'000'000 * steps},
                {"port_rcv_data", 0},
                {"port_xmit_packets", 1000 * steps},
                {"symbol_error", steps}};
    }
    void then_step(uint64_t steps) {
        clock.meanwhile.emplace_back([this, steps] { set_counters("a", traffic(steps)); });
    }
};

TEST_F(Watch, RatesUseTheMeasuredTime) {
    clock.meanwhile.emplace_back([&] {
        set_counters("a", traffic(1));
        clock.pass(std::chrono::seconds(1));
    });
    EXPECT_EQ(view("watch count 1 --csv").out,
              "time,seconds,ifname,port,tx_bytes,rx_bytes,tx_packets,rx_packets,tx_gbps,rx_gbps,tx_packets_"
              "per_second,rx_packets_per_second,"
              "utilisation_percent,errors,congestion_events,transmit_wait,saturated,reset,unreadable,missing,"
              "state,rate_gbps,role,netns,pod\n"
              "1700000102.000,2,a,1,1000000000,0,1000,,4,0,500,,4,1,,,,,,,ACTIVE,100,physical,,\n");
}

TEST_F(Watch, TheTableHasALineForEachInterval) {
    then_step(1);
    EXPECT_THAT(view("watch count 2 interval 0.5").out,
                testing::ContainsRegex("errors.*\n.*\\.500 a/1 +16.000 +0.000 +2.00k +- +16.0 +1 +- +-\n  "
                                       "rose: symbol_error \\+1\n.*a/1 +0.000 "));
}

TEST_F(Watch, TheTableFits80ColumnsAndSaysOnceWhatLasts) {
    for (const char* name : {"mlx5_10", "mlx5_bond_0"}) {
        add_device(
            name, {{"port_xmit_data", 1ULL << 40}, {"port_xmit_packets", 0}, {"port_xmit_wait", UINT32_MAX}});
        set_hw_counters(name, {{"np_cnp_sent", 0}, {"out_of_sequence", 0}});
        for (const char* interval : {"1", "500ms"}) {
            set_counters(name, {{"port_xmit_data", 1ULL << 40}});
            set_hw_counters(name, {{"np_cnp_sent", 0}, {"out_of_sequence", 0}});
            clock.meanwhile.emplace_back([&] {
                set_counters(name, {{"port_xmit_data", (1ULL << 40) + 12'000'000'000}});
                set_hw_counters(name, {{"np_cnp_sent", 12'345'678}, {"out_of_sequence", 1'234'567}});
            });
            const std::string text = view(cat("watch ", name, ' ', interval, " 3")).out;
            for (const std::string_view line : split(text, '\n')) EXPECT_LE(line.size(), 80U) << text;
            EXPECT_EQ(std::ranges::count(split(text, '\n'), "saturated: port_xmit_wait"), 1) << text;
            EXPECT_THAT(text, HasSubstr("rose: out_of_sequence +1234567\n"));
        }
    }
}

TEST_F(Watch, ErrorsAreNotZeroWhileOneOfThemIsUnseen) {
    set_counters("a", {{"link_downed", 0}});
    const auto errors_when_it_holds = [&](const char* text) {
        set_counters("a", traffic(0));
        clock.meanwhile.emplace_back([&] { set_file("a", "counters/symbol_error", text); });
        clock.meanwhile.emplace_back([] {});
        clock.meanwhile.emplace_back([&] { set_counters("a", {{"symbol_error", 4}}); });
        const std::string lines = view("watch count 4 --csv").out;
        std::string errors;
        for (const std::string_view line : split(trim(lines), '\n'))
            append(errors, split(line, ',').at(13), ';');
        return errors;
    };
    EXPECT_EQ(errors_when_it_holds("0"), "errors;0;0;4;0;");
    EXPECT_EQ(errors_when_it_holds("N/A"), "errors;;0;4;0;");
    EXPECT_EQ(errors_when_it_holds(""), "errors;;;;0;");

    set_file("a", "counters/symbol_error", "");
    EXPECT_THAT(view("watch count 1").out,
                testing::ContainsRegex(" \\? +- +-\n  unreadable: symbol_error\n"));
}

TEST_F(Watch, CountersTakeGlobsSpellingsAndTotals) {
    then_step(1);
    EXPECT_EQ(pick(view("-j watch count 1 counters SymbolErrorCounter, PORT_*_PACKETS").out, "/delta"),
              R"({"port_xmit_packets":1000,"symbol_error":1,"tx_packets":1000})");
    then_step(2);
    EXPECT_THAT(view("watch count 1 counters tx_bytes").out,
                AllOf(HasSubstr("1000000000"), Not(HasSubstr("port_xmit_data"))));
    EXPECT_THAT(view("watch count 1 counters symbol_eror"), fails_with("did you mean symbol_error"));
}

TEST_F(Watch, DevicesComeAndGo) {
    clock.meanwhile.emplace_back([&] { add_device("b", traffic(5)); });
    clock.meanwhile.emplace_back([&] { std::filesystem::remove_all(folder_of("a")); });
    const Result result = view("-j watch count 2");
    EXPECT_EQ(column(as_array(result.out), "", "ifname"), "a b");
    EXPECT_EQ(result.err, "rdmastat: b/1 has appeared\nrdmastat: a/1 has gone\n");
    EXPECT_EQ(result.status, 0);
}

TEST_F(Watch, TheIntervalAfterAFailureCoversTheGap) {
    clock.meanwhile.emplace_back([&] {
        for (const Counter& counter : traffic(0)) set_file("a", "counters/" + counter.name, "");
    });
    clock.meanwhile.emplace_back([] {});
    then_step(3);
    const Result result = view("-j watch count 3");
    EXPECT_EQ(pick(result.out, "/seconds"), "3.0");
    EXPECT_EQ(pick(result.out, "/delta/tx_bytes"), "3000000000");
    EXPECT_EQ(
        result.err,
        "rdmastat: a/1: none of its counters can be read; see dmesg\nrdmastat: a/1: it answers again\n");
    EXPECT_EQ(result.status, 1);
}

TEST_F(Watch, ASetWhoseIdWasGivenToOtherQpsIsReset) {
    const auto has_set = [&](uint32_t qp, uint64_t value) {
        kernel.on(RDMA_NLDEV_CMD_STAT_GET, [=](const SentRequest& request) -> Datagrams {
            if (!request.is_dump) return {message(u32(RDMA_NLDEV_ATTR_STAT_MODE, RDMA_COUNTER_MODE_NONE))};
            return {
                message(attribute(RDMA_NLDEV_ATTR_STAT_COUNTER, counter_set_entry(4, {qp}, {{"x", value}}))),
                done()};
        });
    };
    kernel.has_devices({"a"});
    has_set(17, 1);
    clock.meanwhile.emplace_back([&] { has_set(17, 5); });
    clock.meanwhile.emplace_back([&] { has_set(18, 9); });
    const std::string lines = as_array(run("-j watch qp count 2").out);
    EXPECT_EQ(column(lines, "", "delta"), R"({"x":4} {})");
    EXPECT_EQ(column(lines, "", "reset"), R"([] ["x"])");
    EXPECT_EQ(run("watch qp count 1 counters x").status, 0);
    EXPECT_THAT(run("watch qp count 1 counters out_of_sequense"),
                fails_with("did you mean out_of_sequence?"));
}

TEST_F(Watch, BadWordsAreRefused) {
    EXPECT_THAT(view("watch interval 0.001"), fails_with("from 0.01 to 86400"));
    EXPECT_THAT(view("watch interval nan"), fails_with("from 0.01 to 86400"));
    EXPECT_THAT(view("watch count 0"), fails_with("from 1 to"));
    EXPECT_THAT(view("watch -j --csv"), fails_with("choose one"));
    EXPECT_THAT(view("watch link b"), fails_with("no such device 'b'"));
}

TEST(Numbers, SomethingIsNeverShownAsNothing) {
    EXPECT_EQ(output::gbps_text(1), "<0.001");
    EXPECT_EQ(output::scaled(0.001), "<0.01");
    EXPECT_EQ(output::scaled(999'999), "1.00M");
    EXPECT_EQ(output::scaled(0), "0");
}

TEST(TopView, FillsEverySizeExactlyAndKeepsTheSelectionInSight) {
    output::TopModel model;
    for (uint32_t i = 0; i < 256; ++i) {
        PortSample sample;
        sample.link = {cat("mlx5_", i), 1};
        const Difference moved = difference(readings_of({.port = {{"port_xmit_data", 0}}}),
                                            readings_of({.port = {{"port_xmit_data", i}}}), 1);
        model.ports.emplace_back().record(sample, PortChange{sample.link, 0, moved});
    }
    output::TopView view;
    const auto text_at = [&](size_t width, size_t height) {
        return join(view.draw(model, {width, height, false}), "\n",
                    [](const output::Line& line) { return join(line, "", &output::Span::text); });
    };
    view.press(output::Key::kEnd);
    for (const size_t height : {5U, 6U, 12U, 24U, 300U}) {
        for (const size_t width : {0U, 10U, 80U, 400U})
            EXPECT_EQ(view.draw(model, {width, height, false}).size(), height);
        EXPECT_THAT(text_at(80, height), HasSubstr("\n>mlx5_255/1")) << height;
    }
    view.press(output::Key{'s'});
    EXPECT_THAT(text_at(80, 24), testing::ContainsRegex("by sent\n.*\n>mlx5_255/1.*\n mlx5_254/1"));
}

}  // namespace
}  // namespace rdmastat::test
