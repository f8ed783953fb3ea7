// A port's counters from its own agent, where umad may be opened, and else from sysfs.
#include "mad/own_ports.h"

#include <array>

#include "base/text.h"
#include "tests/support/scripted_fabric.h"
#include "tests/support/sysfs.h"

namespace rdmastat::test {
namespace {

class OwnPorts : public SysfsTest {
protected:
    static constexpr uint64_t kLongWait = uint64_t{1} << 40;

    void SetUp() override {
        kernel.has_devices({"a"});
        add_device("a", {{"symbol_error", 1}, {"port_xmit_wait", UINT32_MAX}, {"port_xmit_data", 5}});
        files.write("sys/class/infiniband_mad/abi_version", "5\n");
        ScriptedNode& self = fabric.node("h0");
        self.agent_capabilities_2 = 2;
        self.counters = {{0x12, {{4, 2, 2}, {40, 4, 77}}},
                         {0x1d, {{8, 8, 999}, {72, 8, 3}, {168, 8, kLongWait}}}};
        set_file("a", "lid", cat("0x", hex(self.lid, 1)));
        set_file("a", "pkeys/0", "0xffff");
        ask_agent = mad::own_port_reader(clock, [this](const Link&) {
            ++opens;
            if (!may_open) throw Error("no right");
            return fabric.connector()({});
        });
    }

    // symbol_error, port_xmit_wait and port_xmit_data.
    std::string counters() {
        const Result result = run("snapshot -");
        EXPECT_EQ(result.err, "");
        return join(std::array{"symbol_error", "port_xmit_wait", "port_xmit_data"}, " ",
                    [&](const char* name) { return pick(result.out, cat("/ports/0/counters/", name)); });
    }

    const std::string of_sysfs = "1 4294967295 5";
    ScriptedFabric fabric{clock};
    bool may_open = true;
    int opens = 0;
};

TEST_F(OwnPorts, TwoQueriesGiveTheErrorsAndAWideWait) {
    EXPECT_EQ(counters(), cat("2 ", kLongWait, " 5"));
    fabric.history.clear();
    counters();
    EXPECT_EQ(fabric.history.size(), 2U);
    EXPECT_EQ(opens, 1);
}

TEST_F(OwnPorts, AnAgentWithoutWideCountersGivesTheNarrowOnes) {
    fabric.node("h0").agent_capabilities_2 = 0;
    EXPECT_EQ(counters(), "2 77 5");
}

TEST_F(OwnPorts, SysfsServesWhileUmadMayNotBeOpened) {
    may_open = false;
    EXPECT_EQ(counters(), of_sysfs);
    may_open = true;
    EXPECT_EQ(counters(), of_sysfs);
    EXPECT_EQ(opens, 1);
    clock.pass(std::chrono::minutes(1));
    EXPECT_NE(counters(), of_sysfs);
}

TEST_F(OwnPorts, SysfsServesIfTheAgentIsSilent) {
    fabric.tamper = [](Exchange& exchange) { exchange.is_lost = exchange.attribute == 0x1d; };
    const Nanoseconds start = clock.uptime();
    EXPECT_EQ(counters(), of_sysfs);
    EXPECT_LT(clock.uptime() - start, std::chrono::seconds(1));
}

TEST_F(OwnPorts, WhatCannotAnswerIsNotAsked) {
    view("snapshot -");
    set_file("a", "pkeys/0", "0x7fff");
    EXPECT_EQ(counters(), of_sysfs);
    set_file("a", "pkeys/0", "0xffff");
    set_file("a", "state", "2: INIT");
    EXPECT_EQ(counters(), of_sysfs);
    EXPECT_TRUE(fabric.history.empty());
}

}  // namespace
}  // namespace rdmastat::test
