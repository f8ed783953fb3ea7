#include "base/printable.h"
#include "base/text.h"
#include "tests/support/sysfs.h"

namespace rdmastat::test {
namespace {

class Adapters : public SysfsTest {
protected:
    // The rates of tx_bytes in `watch`, while a counter goes through these values.
    std::string rates(const std::string& interval, const std::string& counter,
                      const std::vector<uint64_t>& values) {
        for (const uint64_t value : values)
            clock.meanwhile.emplace_back([=, this] { set_hw_counters("a", {{counter, value}}); });
        const std::string lines = as_array(view(cat("-j watch ", interval, ' ', values.size())).out);
        std::vector<std::string> found;
        for (size_t i = 0; i < values.size(); ++i)
            found.push_back(pick(lines, cat('/', i, "/rate/tx_bytes")));
        return join(found, " ");
    }

    void add_broadcom(const Counters& more = {}) {
        add_device("a");
        set_file("a", "link_layer", "Ethernet");
        set_hw_counters("a", {{"recoverable_errors", 0}, {"max_retry_exceeded", 0}, {"tx_bytes", 100}});
        set_hw_counters("a", more);
    }
};

TEST_F(Adapters, ACounterThatMovesOnceASecondHasASteadyRate) {
    add_broadcom();
    EXPECT_EQ(rates("0.25", "tx_bytes", {100, 150, 150, 150, 150, 200, 200, 200, 200, 200, 200}),
              "absent 50.0 50.0 50.0 50.0 50.0 50.0 50.0 50.0 50.0 0.0");
    EXPECT_EQ(rates("1", "tx_bytes", {250, 250, 350, 400, 400, 400}), "50.0 50.0 50.0 50.0 50.0 0.0");
    EXPECT_EQ(rates("5", "tx_bytes", {650, 650}), "50.0 0.0");
}

TEST_F(Adapters, TwoSamplesWithinASecondGiveSuchACounterNoRate) {
    add_broadcom();
    view("snapshot " + files.path("start"));
    clock.pass(std::chrono::milliseconds(100));
    set_hw_counters("a", {{"tx_bytes", 150}});
    const std::string json = view("-j diff " + files.path("start")).out;
    EXPECT_EQ(pick(json, "/0/delta/tx_bytes"), "50");
    EXPECT_EQ(pick(json, "/0/rate/tx_bytes"), "absent");
}

TEST_F(Adapters, BroadcomsFreshCountersArePreferredIfTheyAreFilled) {
    add_broadcom({{"tx_roce_only_bytes", 90}});
    EXPECT_EQ(rates("0.25", "tx_roce_only_bytes", {100, 110}), "40.0 40.0");
    set_hw_counters("a", {{"tx_roce_only_bytes", 0}});
    EXPECT_EQ(rates("1", "tx_bytes", {170}), "70.0");
}

TEST_F(Adapters, BroadcomsStaleCountersWrapAt48Bits) {
    add_broadcom({{"tx_bytes", (uint64_t{1} << 48) - 20'000'000'000}});
    EXPECT_EQ(rates("1", "tx_bytes", {30'000'000'000}), "50000000000.0");
}

TEST_F(Adapters, AnotherDriversCounterOfThatNameIsFreshWhateverIsRead) {
    add_device("a");
    set_hw_counters("a", {{"rx_drops", 0}, {"tx_bytes", 0}});
    clock.meanwhile.emplace_back([&] { set_hw_counters("a", {{"tx_bytes", 10}}); });
    EXPECT_EQ(pick(view("-j watch 0.25 1 counters tx_bytes").out, "/rate"), R"({"tx_bytes":40.0})");
}

TEST_F(Adapters, AnOldStacksWideCountersReplaceTheNarrowOnes) {
    add_device("a", {{"port_xmit_data", UINT32_MAX}, {"port_rcv_data", 7}, {"symbol_error", 0}});
    view("snapshot " + files.path("start"));
    set_counters("a", {{"port_xmit_data_64", 730'000'000'123}, {"port_unicast_rcv_packets", 9}},
                 "counters_ext");
    set_file("a", "counters_ext/port_rcv_data_64", "N/A (no PMA)");
    EXPECT_EQ(
        pick(view("-j port").out, "/0/counters"),
        R"({"port_rcv_data":7,"port_xmit_data":730000000123,"symbol_error":0,"unicast_rcv_packets":9})");
    EXPECT_EQ(pick(view("-j diff " + files.path("start")).out, "/0/delta/tx_bytes"), "absent");
}

TEST_F(Adapters, PortCountersThatAllFailLeaveTheDriversToJudgeBy) {
    add_broadcom();
    set_file("a", "counters/symbol_error", "");
    EXPECT_EQ(view("check").status, 0);
    set_file("a", "link_layer", "InfiniBand");
    EXPECT_THAT(view("check").out,
                AllOf(testing::StartsWith("WARNING"), HasSubstr("only the driver's were judged")));
}

TEST_F(Adapters, ASnapshotFromBeforeRolesRaisesNoAlarm) {
    add_device("a", {{"symbol_error", 0}});
    view("snapshot " + files.path("new"));
    std::string text = read_file(files.path("new"));
    const std::string role = R"("role":"physical",)";
    files.write("old", text.erase(text.find(role), role.size()));
    files.write("sys/class/infiniband/a/hw_counters/num_cqovf", "3\n");
    EXPECT_EQ(view("check since " + files.path("old")).status, 0);
    EXPECT_EQ(view("check since " + files.path("new")).status, 3);
}

TEST_F(Adapters, AnOldSnapshotsEmptyPortCountersOfEthernetAreNoFailure) {
    add_broadcom();
    set_file("a", "counters/symbol_error", "");
    view("snapshot " + files.path("new"));
    const std::string text = read_file(files.path("new"));
    const std::string role = R"("role":"physical",)";
    const std::string unreadable = R"("unreadable":["symbol_error"],)";
    files.write("old", std::string(text).replace(text.find(role), role.size(), unreadable));
    files.write("failed", std::string(text).insert(text.find(role), unreadable));
    EXPECT_EQ(view("check since " + files.path("old")).status, 0);
    EXPECT_NE(view("check since " + files.path("failed")).status, 0);
}

TEST_F(Adapters, AHiddenSlotIsBlamedOnlyWithMoreEvidence) {
    const auto train = [&](const std::string& device, const char* speed, const char* width) {
        const std::string folder = "sys/class/infiniband/" + device;
        files.write(folder + "/board_id", "MT_1");
        for (const auto& [file, text] : {std::pair{"max_link_speed", "32.0 GT/s PCIe"},
                                         {"max_link_width", "16"},
                                         {"current_link_speed", speed},
                                         {"current_link_width", width}})
            files.write(cat(folder, "/device/", file), text);
    };
    add_device("a", {{"symbol_error", 0}});
    train("a", "16.0 GT/s PCIe", "16");
    EXPECT_EQ(view("check").status, 0);
    train("a", "8 GT/s", "4");
    EXPECT_THAT(view("check").out, HasSubstr("runs at Gen3 x4, below the Gen5 x16 that the card allows"));
    train("a", "16.0 GT/s PCIe", "16");
    add_device("b", {{"symbol_error", 0}});
    train("b", "32.0 GT/s PCIe", "16");
    EXPECT_EQ(column(view("-j check").out, "/findings", "ifname"), "a");
}

TEST_F(Adapters, StatusFitsWhateverThingsAreCalled) {
    const std::string name = "a_device_with_a_name_as_long_as_the_kernel_allows_\x1b[2J_é_0";
    add_device(name, {{"symbol_error", 0}});
    files.write(cat("sys/class/infiniband/", name, "/fw_ver"), std::string(70, '7') + "é");
    const Result result = view("status");
    EXPECT_EQ(result.status, 0);
    EXPECT_THAT(result.out, AllOf(HasSubstr("_0/1 "), Not(HasSubstr("\x1b"))));
    for (const std::string_view line : split(result.out, '\n')) EXPECT_LE(columns_of(line), 80U) << line;
}

TEST_F(Adapters, ALimitTakesASeverity) {
    add_device("a", {{"symbol_error", 5}});
    EXPECT_EQ(view("check interval 0 threshold all:warn").status, 1);
    EXPECT_EQ(
        view("check interval 0 thresholds " + files.write("limits", "SymbolErrorCounter: 1:Warning\r\n"))
            .status,
        1);
    for (const auto& [errors, status] : {std::pair{uint64_t{6}, 0}, {8, 2}}) {
        clock.meanwhile.emplace_back([this, value = errors] {
            set_counters("a", {{"symbol_error", value}});
        });
        EXPECT_EQ(view("check increase symbol_error=120/h:critical").status, status);
    }
    EXPECT_THAT(view("check increase symbol_error=1/h:fatal"), fails_with("write warning or critical", 3));
}

}  // namespace
}  // namespace rdmastat::test
