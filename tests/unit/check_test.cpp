#include <filesystem>

#include "base/text.h"
#include "tests/support/sysfs.h"

namespace rdmastat::test {
namespace {

class Check : public SysfsTest {
protected:
    void SetUp() override { add("a"); }

    void add(const std::string& device) {
        add_device(device, {{"symbol_error", 7},
                            {"link_downed", 2},
                            {"port_xmit_data", 5},
                            {"port_xmit_wait", 0},
                            {"local_link_integrity_errors", 0},
                            {"excessive_buffer_overrun_errors", 0}});
        set_hw_counters(device,
                        {{"req_transport_retries_exceeded", 0}, {"np_cnp_sent", 0}, {"vendor_thing", 4}});
        files.write(cat("sys/class/infiniband/", device, "/board_id"), "MT_1\n");
    }
    void meanwhile(const std::string& file, const std::string& text) {
        clock.meanwhile.emplace_back([=, this] { set_file("a", file, text); });
    }

    // The exit status and the checks that fired.
    std::string verdict(const std::string& words = "") {
        const Result result = view("-j check " + words);
        return std::string(trim(cat(result.status, ' ', column(result.out, "/findings", "check"))));
    }
    std::string with_file(const std::string& text) {
        return "interval 0 thresholds " + files.write("limits", text);
    }
};

TEST_F(Check, TwoSnapshotsAreJudgedWithoutTheHost) {
    const std::string start = files.path("start");
    const std::string end = files.path("end");
    view("snapshot " + start);
    clock.pass(std::chrono::seconds(5));
    set_file("a", "counters/symbol_error", "9");
    view("snapshot " + end);
    set_file("a", "counters/link_downed", "3");
    EXPECT_EQ(verdict(cat("since ", start, ' ', end)), "1 increase");
    EXPECT_EQ(verdict(cat("a since ", start, " until ", end, " ignore symbol_error")), "0");
    EXPECT_EQ(verdict(cat("since ", start, " a")), "2 increase increase") << "a device, as before";
    EXPECT_THAT(view(cat("check since ", end, ' ', start)), fails_with("name the earlier one first", 3));
    EXPECT_THAT(view("check " + end), fails_with("needs an earlier snapshot", 3));
    EXPECT_THAT(view(cat("check cables since ", start, ' ', end)), fails_with("holds no cables", 3));
}

TEST_F(Check, OldErrorsTrafficAndCongestionRaiseNothing) {
    meanwhile("counters/port_xmit_data", "4294967295");
    EXPECT_EQ(view("check"), prints("OK: no findings; 1 of 1 port active\n"));
    meanwhile("hw_counters/np_cnp_sent", "900");
    EXPECT_THAT(view("-j check").out, testing::StartsWith(R"({"status":"ok","findings":[],"host":")"));
}

TEST_F(Check, ALimitOnWhatOnlyIbdiagnetReadsIsUnknown) {
    const std::pair<std::string, std::string> counters[] = {
        {"port_rcv_cells", "plr_rcv_codes"},
        {"port_rcv_cell_for_retry", "plr_rcv_code_err"},
        {"port_rcv_retry", "plr_rcv_code_err"},
        {"port_xmit_cells", "plr_xmit_codes"},
        {"port_xmit_retry_cells", "plr_xmit_retry_codes"},
        {"port_xmit_retry", "plr_xmit_retry_events"},
        {"max_retransmission_rate", "plr_xmit_retry_events_max"},
        {"retransmission_per_sec", "plr_xmit_retry_events"},
        {"port_symbol_error", "symbol_error"},
        {"port_error_detection_counter_lane3", "error_detection_counter_lane3"}};
    for (const auto& [name, nearest] : counters) {
        for (const std::string& words :
             {cat("-P ", name, "=1"), cat("increase ", name, "=1/s"), with_file(name + "=1\n")}) {
            EXPECT_EQ(verdict(words), "3 absent") << words;
            EXPECT_THAT(
                view("-j check " + words).out,
                HasSubstr(cat("not published how to read it; the nearest counter is ", nearest, '"')));
        }
        EXPECT_EQ(pick(view("-j explain " + name).out, "/0/nearest"), cat('"', nearest, '"'));
        EXPECT_THAT(view("explain " + name).out,
                    testing::AllOf(HasSubstr(nearest + ','), testing::Not(HasSubstr("Width"))));
    }
}

TEST_F(Check, CounterIsIbdiagnetsLongOptionForThreshold) {
    EXPECT_EQ(verdict("--counter symbol_error_counter=6"), "2 threshold");
    EXPECT_EQ(verdict("--counter=symbol_error_counter=7"), "0");
    EXPECT_EQ(verdict("--counter link_downed=9 -P symbol_error=6"), "2 threshold");
    EXPECT_THAT(view("watch --counter symbol_error").err, HasSubstr("did you mean --counters?"));
}

TEST_F(Check, RisingErrorsAreWarningsOrCritical) {
    for (const char* file : {"counters/link_downed", "counters/local_link_integrity_errors",
                             "counters/excessive_buffer_overrun_errors"}) {
        meanwhile(file, "3");
        EXPECT_EQ(verdict(), "2 increase") << file;
        EXPECT_EQ(verdict(), "0") << file;
    }
    meanwhile("counters/symbol_error", "9");
    EXPECT_THAT(
        view("-j check").out,
        HasSubstr(
            R"({"status":"warning","findings":[{"severity":"warning","check":"increase","ifname":"a","port":1,"counter":"symbol_error","value":2,"limit":0,"message":"symbol_error rose by 2 in 1.0 s")"));
}

TEST_F(Check, APeersCrashIsCriticalOnlyBesideADamagedLink) {
    uint64_t errors = 7;
    uint64_t retries = 0;
    for (const auto& [time, more, expected] : {std::tuple{"1", 1U, '1'},
                                               {"1", 120U, '1'},
                                               {"1", 121U, '2'},
                                               {"24h", 2880U, '1'},
                                               {"24h", 2881U, '2'}}) {
        clock.meanwhile.emplace_back([this, total = errors += more, &retries] {
            set_counters("a", {{"symbol_error", total}});
            set_hw_counters("a", {{"req_transport_retries_exceeded", ++retries}});
        });
        EXPECT_EQ(verdict(cat("interval ", time)).front(), expected) << time << ' ' << more;
    }
}

TEST_F(Check, AFindingTakesTheSeverityThatIsChosenForItsName) {
    add("b");
    set_file("b", "rate", "25 Gb/sec (1X EDR)");
    for (const char* words : {"slow-port=critical", "SLOW_PORT=Crit", "firmware=note, slow-port:critical",
                              "slow-port=note severity slow-port=critical"})
        EXPECT_EQ(verdict(cat("severity ", words)), "2 slow-port") << words;
    EXPECT_EQ(verdict("severity slow-port=note"), "0");
    EXPECT_EQ(verdict("severity firmware=critical"), "1 slow-port");
    EXPECT_EQ(view("status severity slow-port=critical").status, 2);
    EXPECT_EQ(verdict("-P symbol_error=1 severity threshold=warning,slow-port=critical"),
              "2 slow-port threshold threshold");
    EXPECT_EQ(verdict("a -P symbol_error=1:critical severity threshold=note"), "2 threshold");

    set_counters("a", {{"port_xmit_wait", UINT32_MAX}});
    EXPECT_EQ(verdict("a severity saturated=critical"), "0") << "the harmless kind";
}

TEST_F(Check, ASlipInASeverityIsRefused) {
    for (const auto& [words, message] : {std::pair{"pcie-lnk=critical", "did you mean pcie-link?"},
                                         {"pcie-link", "NAME=SEVERITY"},
                                         {"pcie-link=", "write note, warning or critical"},
                                         {"pcie-link=ok", "write note, warning or critical"},
                                         {"symbol_error=critical", "increase symbol_error=0:critical"},
                                         {"error=note", "stays unknown"}})
        EXPECT_THAT(view(cat("check severity ", words)), fails_with(message, 3));
}

TEST_F(Check, IncreaseOverridesALimit) {
    uint64_t errors = 7;
    for (const auto& [limit, expected] : {std::pair{"symbol_error=20", "0"},
                                          {"symbol_error=19", "1 increase"},
                                          {"SymbolErrorCounter=2/s", "0"},
                                          {"symbol_error=119/min", "1 increase"},
                                          {"all=7200/h", "0"},
                                          {"all=99,symbol_error=1", "1 increase"}}) {
        meanwhile("counters/symbol_error", cat(errors += 20));
        EXPECT_EQ(verdict(cat("interval 10 increase ", limit)), expected) << limit;
    }
    meanwhile("hw_counters/vendor_thing", "6");
    EXPECT_EQ(verdict("increase VENDOR_THING=1"), "1 increase");
}

TEST_F(Check, ASaturatedCounterDoesNotPassByStandingStill) {
    set_counters("a", {{"link_downed", 255},
                       {"port_xmit_discards", 65535},
                       {"excessive_buffer_overrun_errors", 15},
                       {"port_xmit_wait", 4294967295}});
    EXPECT_EQ(verdict(), "1 saturated saturated saturated");
    EXPECT_EQ(verdict("ignore PortXmit*,port_xmit_*,link_downed,excessive_buffer_errors"), "0");
}

TEST_F(Check, AResetHidesErrors) {
    meanwhile("counters/symbol_error", "0");
    EXPECT_EQ(verdict(), "1 reset");
}

TEST_F(Check, AResetAfterABaselineOfZerosShowsInTheTraffic) {
    set_counters("a", {{"symbol_error", 0}, {"link_downed", 0}});
    view("snapshot " + files.path("start"));
    EXPECT_EQ(verdict("since " + files.path("start")), "0");
    set_counters("a", {{"port_xmit_data", 1}});
    EXPECT_EQ(verdict("since " + files.path("start")), "1 reset");
    meanwhile("counters/port_xmit_data", "0");
    EXPECT_EQ(verdict(), "1 reset");
}

TEST_F(Check, AnErrorCounterOfOneSampleOnlyCannotBeJudged) {
    meanwhile("counters/symbol_error", "N/A (no PMA)");
    EXPECT_THAT(view("check"), fails_with("a/1: only one of the two samples has symbol_error", 3));
    EXPECT_EQ(verdict(), "0");
    meanwhile("counters/symbol_error", "900");
    EXPECT_EQ(verdict(), "3 missing");
    clock.meanwhile.emplace_back(
        [&] { std::filesystem::remove_all(folder_of("a") + "/ports/1/hw_counters"); });
    EXPECT_EQ(verdict("ignore req_*"), "0");
    meanwhile("hw_counters/cc_rx_ce_pkts", "1");
    EXPECT_EQ(verdict(), "0");
}

TEST_F(Check, AnIgnoreThatMatchesNothingIsSaid) {
    const Result slip = view("check ignore symbol_eror");
    EXPECT_EQ(slip.status, 0);
    EXPECT_THAT(slip.err, HasSubstr("ignore: unknown counter 'symbol_eror'; did you mean symbol_error?"));
    EXPECT_EQ(view("check ignore SymbolErrorCounter,out_of_buffer,VENDOR_*,rx_prio3_*").err, "");
}

TEST_F(Check, StatesAreJudged) {
    meanwhile("state", "1: DOWN");
    EXPECT_EQ(verdict(), "2 link-down");
    EXPECT_EQ(verdict(), "2 port-down");
    set_counters("a", {{"symbol_error", 65535}, {"link_downed", 0}, {"port_xmit_data", 0}});
    EXPECT_EQ(verdict(), "1 no-link");
    EXPECT_EQ(verdict("expect ports 0"), "0");
    EXPECT_EQ(verdict("expect ports 1"), "2 expect-ports");
    EXPECT_EQ(verdict("expect rate 1"), "2 expect-ports");
    meanwhile("counters/link_downed", "3");
    EXPECT_EQ(verdict(), "2 port-down increase");
    set_file("a", "state", "2: INIT");
    EXPECT_EQ(verdict("ignore symbol_error"), "1 link-state");
}

TEST_F(Check, APortIsComparedWithItsOwnModelOnly) {
    add("b");
    EXPECT_EQ(verdict("expect ports 2 expect rate 100"), "0");
    set_file("b", "rate", "25 Gb/sec (1X EDR)");
    EXPECT_EQ(verdict(), "1 slow-port");
    files.write("sys/class/infiniband/b/board_id", "MT_2\n");
    EXPECT_EQ(verdict(), "0");
    EXPECT_EQ(verdict("expect rate 100"), "2 expect-rate");
}

TEST_F(Check, WhatCannotBeReadIsNeverOk) {
    EXPECT_EQ(verdict("link b"), "3 no-ports no-ports");
    EXPECT_EQ(verdict("exclude a expect ports 1"), "2 expect-ports no-ports");
    EXPECT_EQ(verdict("threshold out_of_buffer=0"), "3 absent");
    clock.meanwhile.emplace_back([&] { add("b"); });
    EXPECT_EQ(verdict(), "3 unreadable");
    clock.meanwhile.emplace_back([&] { std::filesystem::remove_all(folder_of("b")); });
    EXPECT_EQ(verdict(), "2 vanished");
    set_file("a", "counters/symbol_error", "");
    EXPECT_EQ(verdict(), "3 unreadable");

    kernel.has_devices({});
    EXPECT_EQ(run("check"), (Result{3, "UNKNOWN: there are no RDMA ports to check\n", ""}));
}

TEST_F(Check, UsageErrorsAreUnknown) {
    EXPECT_THAT(view("check threshold SymbolErrorCountr=1"),
                fails_with("did you mean SymbolErrorCounter", 3));
    EXPECT_THAT(view("check threshold symbol_error"), fails_with("NAME=N", 3));
    EXPECT_THAT(view("check increase symbol_error=1/day"), fails_with("N/s, N/min or N/h", 3));
    EXPECT_THAT(view("check interval 0 increase all"), fails_with("two samples", 3));
    EXPECT_THAT(view("check interval 1 since x"), fails_with("choose one", 3));
    EXPECT_THAT(view("check --frob"), fails_with("unknown option", 3));
    EXPECT_THAT(view("check expect"), fails_with("expected ports, rate", 3));
    EXPECT_EQ(verdict("since /no/such"), "3 error");
}

TEST_F(Check, AThresholdIsExceededNotReached) {
    EXPECT_EQ(verdict("interval 0 threshold symbol_error=7"), "0");
    EXPECT_EQ(verdict("interval 0 threshold all=7"), "0");
    EXPECT_EQ(verdict("interval 0 -P symbol_error=7 -P all"), "2 threshold");
    for (const char* words :
         {"threshold all", "-P all=1", "-Pall", "-P SYMBOL_ERROR_COUNTER=6 -P link_down_counter=1",
          "threshold 'SymbolErrorCounter=6, LinkDownedCounter=1'"}) {
        EXPECT_EQ(verdict(cat("interval 0 ", words)), "2 threshold threshold") << words;
    }
    EXPECT_TRUE(clock.uptime() == std::chrono::seconds(100)) << "interval 0 does not sleep";
}

TEST_F(Check, ThresholdFilesAreReadAsPeopleSaveThem) {
    for (const char* text : {"SymbolErrorCounter=6\nLinkDownedCounter=2\n",
                             "\xEF\xBB\xBF# limits\r\n\r\n symbolerrorcounter = 6 # cable\r\nlink_downed=2",
                             "symbol_error\t6\rlink_downed 2\r",
                             "\"symbol_error\";\"6\";\n;;\nlink_downed: 0x2\nSymbolErrorCounter,6\n"}) {
        EXPECT_EQ(verdict(with_file(text)), "2 threshold") << text;
    }
    EXPECT_EQ(verdict(with_file("symbol_error=6") + " threshold symbol_error=7"), "0");
    EXPECT_THAT(view("check " + with_file("\nsymbol_error=1,000")),
                fails_with("limits:2: '1,000' for 'symbol_error' is not a whole number", 3));
    EXPECT_THAT(view("check " + with_file("symbol_error=1\nSymbolErrorCounter=2")),
                fails_with("already has another threshold", 3));
    EXPECT_THAT(view("check " + with_file("\n")), fails_with("holds no thresholds", 3));
    EXPECT_THAT(view("check " + with_file(std::string(10'001, '\n'))), fails_with("limit of 10000 lines", 3));
}

TEST_F(Check, SinceJudgesAWholeJob) {
    const std::string file = files.path("prolog.json");
    view("snapshot " + file);
    clock.pass(std::chrono::hours(2));
    EXPECT_EQ(verdict("since " + file), "0");
    set_counters("a", {{"symbol_error", 27}});
    EXPECT_EQ(verdict("increase symbol_error=10/h since " + file), "0");
    EXPECT_EQ(verdict("increase symbol_error=9/h since " + file), "1 increase");
}

}  // namespace
}  // namespace rdmastat::test
