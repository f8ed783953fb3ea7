// What real machines have in sysfs that breaks other tools.
#include <sys/inotify.h>
#include <unistd.h>

#include <filesystem>

#include "base/file.h"
#include "base/text.h"
#include "tests/support/sysfs.h"

namespace rdmastat::test {
namespace {

namespace fs = std::filesystem;

class FieldInputs : public SysfsTest {
protected:
    void SetUp() override {
        add_device("a", {{"port_xmit_data", 100}, {"port_rcv_data", 50}, {"symbol_error", 1}});
    }

    std::string port(const std::string& pointer) { return pick(view("-j port").out, "/0" + pointer); }
    std::string watched(const std::string& words = "") {
        return as_array(view("-j watch count 1 " + words).out);
    }
};

TEST_F(FieldInputs, NotApplicableIsAbsent) {
    set_file("a", "counters/link_downed", "N/A (no PMA)");
    EXPECT_EQ(port("/counters"), R"({"port_rcv_data":50,"port_xmit_data":100,"symbol_error":1})");
    EXPECT_EQ(port("/unreadable"), "absent");
}

TEST_F(FieldInputs, AReadThatFailsIsAbsent) {
    for (const char* name : {"counters/symbol_error", "rate"}) {
        const std::string path = cat(folder_of("a"), "/ports/1/", name);
        fs::remove(path);
        fs::create_directory(path);
    }
    EXPECT_EQ(view("port").status, 0);
    EXPECT_EQ(port("/counters/symbol_error"), "absent");
    EXPECT_EQ(port("/unreadable"), R"(["symbol_error"])");
    EXPECT_EQ(port("/rate_gbps"), "absent");
    EXPECT_EQ(port("/tx_bytes"), "400");
}

TEST_F(FieldInputs, BytesComeFromHwCountersWithoutACountersFolder) {
    add_device("efa");
    set_hw_counters("efa", {{"tx_bytes", 7}, {"lifespan", 10}});
    EXPECT_EQ(pick(view("-j port").out, "/1/tx_bytes"), "7");
    clock.meanwhile.emplace_back([&] { set_hw_counters("efa", {{"tx_bytes", 1007}}); });
    EXPECT_EQ(pick(watched(), "/1/delta"), R"({"tx_bytes":1000})");
}

TEST_F(FieldInputs, NoBoardIdIsNoField) {
    EXPECT_EQ(port("/board_id"), "absent");
    files.write("sys/class/infiniband/a/board_id", "MT_1\n");
    EXPECT_EQ(port("/board_id"), "\"MT_1\"");
}

TEST_F(FieldInputs, RatesOfAnyWidthLeaveWordsAtFourBytes) {
    for (const auto& [text, gbps] : {std::pair{"2.5 Gb/sec (1X SDR)", "2.5"},
                                     {"100 Gb/sec (2X HDR)", "100.0"},
                                     {"10 Gb/sec (4X)", "10.0"}}) {
        set_file("a", "rate", text);
        EXPECT_EQ(port("/rate_gbps"), gbps);
        EXPECT_EQ(port("/tx_bytes"), "400");
    }
}

TEST_F(FieldInputs, OddNamesPassAndAllOnesDoesNot) {
    set_hw_counters("a",
                    {{"Pio Reserved 30", 3}, {"=cmd\x1b[2J", 4}, {"lifespan", 10}, {"invalid", UINT64_MAX}});
    EXPECT_EQ(pick(view("-jd port").out, "/0/hw_counters"), R"({"=cmd\u001b[2J":4,"Pio Reserved 30":3})");
    EXPECT_THAT(view("-d port").out, HasSubstr("=cmd\\x1b[2J"));
    EXPECT_THAT(view("--csv watch count 1 counters =*").out, HasSubstr(",a,1,'=cmd\\x1b[2J,0,0,ok,"));
}

TEST_F(FieldInputs, EachWidthSaturates) {
    set_counters("a", {{"link_downed", 255},
                       {"port_xmit_discards", 65535},
                       {"excessive_buffer_overrun_errors", 15},
                       {"port_xmit_wait", 4294967295}});
    const std::string all =
        R"(["excessive_buffer_overrun_errors","link_downed","port_xmit_discards","port_xmit_wait"])";
    EXPECT_EQ(port("/saturated"), all);
    EXPECT_EQ(pick(watched(), "/0/saturated"), all);
    EXPECT_EQ(pick(watched(), "/0/rate/link_downed"), "absent");
    EXPECT_THAT(view("watch count 1").out, HasSubstr("sat       -   sat\n  saturated: excessive_buffer"));
}

TEST_F(FieldInputs, AnExcludedAdapterIsNeverOpened) {
    add_device("noisy", {{"symbol_error", 1}});
    const Descriptor events(inotify_init1(IN_NONBLOCK));
    for (const char* folder : {"", "/ports/1", "/ports/1/counters"})
        inotify_add_watch(events.get(), (folder_of("noisy") + folder).c_str(), IN_OPEN);
    char buffer[4096];
    for (const char* command : {"port", "watch count 1", "snapshot -"})
        EXPECT_EQ(view(cat(command, " exclude noi*")).status, 0);
    EXPECT_LT(read(events.get(), buffer, sizeof buffer), 0);
    view("port");
    EXPECT_GT(read(events.get(), buffer, sizeof buffer), 0);
}

TEST_F(FieldInputs, ARenamedDeviceIsTheSameAndStaysSelected) {
    clock.meanwhile.emplace_back([&] {
        fs::rename(folder_of("a"), folder_of("ibp1s0"));
        set_counters("ibp1s0", {{"port_xmit_data", 350}});
    });
    const Result result = view("-j watch count 1 link a");
    EXPECT_EQ(pick(result.out, "/ifname"), "\"ibp1s0\"");
    EXPECT_EQ(pick(result.out, "/rate/tx_bytes"), "1000.0");
    EXPECT_EQ(result.err, "rdmastat: a/1 is now ibp1s0/1\n");
}

TEST_F(FieldInputs, AResetIsMarkedAndHasNoRate) {
    clock.meanwhile.emplace_back([&] { set_counters("a", {{"port_xmit_data", 2}, {"symbol_error", 0}}); });
    const std::string lines = watched();
    EXPECT_EQ(pick(lines, "/0/reset"), R"(["port_xmit_data","symbol_error"])");
    EXPECT_EQ(pick(lines, "/0/delta"), R"({"port_rcv_data":0,"rx_bytes":0})");
}

TEST_F(FieldInputs, AContainerHasHwCountersFromNetlinkOnly) {
    add_device("contained");
    kernel.has_devices({"contained"});
    kernel.on(RDMA_NLDEV_CMD_STAT_GET, {message(counter_table({{"out_of_buffer", 4}}))});
    EXPECT_THAT(run("port").out,
                AllOf(HasSubstr("port counters are unavailable"), HasSubstr("out_of_buffer  4")));
    EXPECT_THAT(run("watch count 1").err, HasSubstr("contained/1: the port counters are unavailable"));
}

TEST_F(FieldInputs, NoDevicesIsOneLine) {
    kernel.has_devices({});
    EXPECT_EQ(run("show"), prints(""));
    for (const char* command : {"port", "watch", "watch qp", "top", "snapshot -", "run -- true"}) {
        EXPECT_EQ(run(command), (Result{1, "", "rdmastat: there are no RDMA devices\n"})) << command;
    }
}

TEST_F(FieldInputs, ADeviceThatGivesNothingFailsAndHidesNoOther) {
    add_device("0bad");
    set_file("0bad", "counters/symbol_error", "garbage");
    fs::create_symlink("nowhere", folder_of("dangling"));
    const Result result = view("-j port");
    EXPECT_THAT(result,
                AllOf(fails_with("0bad/1: none of its counters"), fails_with("dangling/1: its folder")));
    EXPECT_EQ(pick(result.out, "/1/tx_bytes"), "400");
}

TEST_F(FieldInputs, AnotherSysfsUsesNoNetlink) {
    EXPECT_EQ(view("snapshot -").status, 0);
    EXPECT_EQ(kernel.connections(), 0U);
    EXPECT_THAT(run("--sysfs /no/such port"), fails_with("cannot open /no/such"));
    EXPECT_THAT(view("show"), fails_with("'show' does not take --sysfs"));
}

}  // namespace
}  // namespace rdmastat::test
