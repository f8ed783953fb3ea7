#include <set>

#include "base/text.h"
#include "fabric/checks/checks.h"
#include "fabric/hardware/hardware_scan.h"
#include "mad/port_registers.h"
#include "tests/support/json.h"
#include "tests/support/scripted_mellanox.h"

namespace rdmastat::test {
namespace {

using namespace std::chrono_literals;
using Chips = ScriptedMellanox;

// h0, h1 and h2 are on the ports 1 to 3 of leaf, and spine on its port 4.
class FabricHardware : public FabricTest {
protected:
    FabricHardware() {
        fabric.cable("leaf", "spine");
        fabric.node("h0").is_master = true;
    }

    // Each as "SEVERITY CHECK NODE: MESSAGE".
    std::vector<std::string> found(std::string_view words, const std::string& list = "/findings") {
        const std::string out = run(cat("-j fabric check ", words)).out;
        std::vector<std::string> lines;
        for (size_t i = 0; pick(out, cat(list, '/', i)) != "absent"; ++i) {
            const auto text = [&](std::string_view key) {
                return std::string(trim(pick(out, cat(list, '/', i, '/', key)), "\""));
            };
            lines.push_back(
                cat(text("severity"), ' ', text("check"), ' ', text("node"), ": ", text("message")));
        }
        return lines;
    }
    template <class... Lines>
    static auto are(const Lines&... lines) {
        return testing::ElementsAre(HasSubstr(lines)...);
    }

    size_t vendor_queries(std::string_view node = "") {
        return static_cast<size_t>(std::ranges::count_if(fabric.history, [&](const Exchange& exchange) {
            return exchange.request[1] == 0x0a &&
                   (node.empty() || fabric.nodes[exchange.node].description == node);
        }));
    }
    void lose_vendor_queries(const std::function<bool(const Exchange&)>& is_lost) {
        chips.tamper = [is_lost](Exchange& exchange) {
            exchange.is_lost = exchange.is_lost || (exchange.request[1] == 0x0a && is_lost(exchange));
        };
    }
    std::string snapshot(std::string_view words) {
        EXPECT_EQ(run(cat("fabric snapshot ", files.path("saved"), ' ', words)), prints(""));
        return files.path("saved");
    }

    Chips chips{fabric};
};

TEST_F(FabricHardware, AHealthyFabricHasNoFindingAndNoNote) {
    EXPECT_THAT(found("all skip partition"), are());
    EXPECT_THAT(found("all skip partition", "/notes"), are());
    EXPECT_THAT(found(cat("all skip partition since ", snapshot("all"))), are());
}

TEST_F(FabricHardware, EveryFieldOfALinkIsRead) {
    chips.plant("leaf/2", Chips::kBits, 192, 64, 2);
    chips.plant("leaf/2", Chips::kBits, 1056, 64, 72);
    chips.plant("leaf/2", Chips::kHistogram, 64 + 2 * 64, 64, 9);
    chips.plant("leaf/2", Chips::kTrouble, 112, 16, 15);
    chips.plant("leaf/2", Chips::kTrouble, 160, "Bad signal integrity");
    chips.plant("leaf/2", Chips::kLastDown, 92, 4, 2);
    chips.plant("leaf/2", Chips::kLastDown, 120, 8, 20);
    chips.plant("leaf/2", Chips::kLastDown, 152, 8, 2);
    chips.plant("leaf/2", Chips::kModule, 480, std::string("\0\0A5", 4));
    const std::string end = pick(run("-j fabric cables leaf 2").out, "/0/ends/0");
    EXPECT_THAT(
        values_in(end),
        testing::IsSupersetOf(
            {".raw_ber 1e-08",
             ".effective_ber 1e-13",
             ".symbol_errors 2",
             ".seconds 3600.0",
             ".retransmissions 3",
             ".lane_errors[3] 1800000",
             ".fec \"RS(544,514)\"",
             ".retransmits true",
             ".fec_histogram[2] 9",
             R"(.trouble "the signal is bad (code 15); the firmware says \"Bad signal integrity\"")",
             R"x(.last_down "at the other end: the BER was high (code 2); here: the other end reported a fault (code 20)")x",
             ".cable.kind \"optical\"",
             ".cable.vendor \"Mellanox\"",
             ".cable.part \"MFS1S00-H020E\"",
             ".cable.revision \"A5\"",
             ".cable.serial \"SN1\"",
             ".cable.length_m 20.0",
             ".cable.temperature_c 45.0",
             ".cable.voltage_v 3.3",
             ".cable.temperature_limits_c[0] -10.0",
             ".cable.temperature_limits_c[1] 80.0",
             ".cable.rx_limits_dbm[0] -10.0",
             ".cable.lanes[3].rx_dbm 0.0",
             ".cable.lanes[3].tx_dbm 3.01",
             ".cable.lanes[3].bias_ma 8.0"}));
}

TEST_F(FabricHardware, EachLinkStandsOnceAndTheWorstFirst) {
    chips.plant("h2/1", Chips::kBits, 192, 64, 720'000);
    const std::string out = run("-j fabric cables").out;
    EXPECT_EQ(column(out, "", "port"), "3 1 2 4");
    EXPECT_EQ(pick(out, "/0/checks"), R"(["cable-ber"])");
    for (const char* target : {"h2", "4", "leaf/3", "2 3"})
        EXPECT_EQ(pick(run(cat("-j fabric cables ", target)).out, "/0/checks"), R"(["cable-ber"])") << target;
}

TEST_F(FabricHardware, OlderFirmwareIsReadInItsOwnUnits) {
    chips.plant("*", Chips::kFeatures, 447 - 66, 1, 0);
    chips.plant("*", Chips::kFeatures, 447 - 54, 1, 0);
    chips.plant("*", Chips::kBits, 1056, 64, UINT64_MAX);
    chips.plant("*", Chips::kModule, 704, 16, 0xfffd);
    chips.plant("*", Chips::kModule, 104, 16, 0x0f08);
    const std::string end = pick(run("-j fabric cables h1").out, "/0/ends/0");
    EXPECT_EQ(pick(end, "/cable/lanes/0/rx_dbm"), "-3.0");
    EXPECT_EQ(pick(end, "/cable/lanes/1/rx_dbm"), "null") << "1000 dBm";
    EXPECT_EQ(pick(end, "/cable/length_m"), "1.5") << "as CMIS codes it";
    EXPECT_EQ(pick(end, "/effective_errors"), "0");

    chips.plant("leaf", Chips::kGeneral, 544, 64, 0);
    chips.plant("leaf", Chips::kGeneral, 608, 32, 0);
    chips.plant("leaf", Chips::kGeneral, 264, 24, 0x090307);
    EXPECT_EQ(pick(run("-j fabric inventory leaf").out, "/0/firmware"), "\"9.3.0007\"");
}

TEST_F(FabricHardware, ASwitchThatWantsItsOwnPortNumbersGetsThem) {
    chips.has_own_numbers = true;
    chips.plant("leaf/3", Chips::kModule, 544, "SN3");
    EXPECT_EQ(pick(run("-j fabric cables").out, "/2/ends/0/cable/serial"), "\"SN3\"");
    EXPECT_EQ(pick(run("-j fabric cables leaf 3").out, "/0/ends/0/cable/serial"), "\"SN3\"");
}

// The module of leaf/2 is an OSFP with eight lanes, of which the upper four are that port's.
class TwinPort : public FabricHardware {
protected:
    TwinPort() {
        chips.plant("leaf/2", Chips::kModule, 112, 8, 8);
        for (size_t lane = 0; lane < 4; ++lane) {
            chips.plant("leaf/2", Chips::kLaneMap, 44 + 32 * lane, 4, 4 + lane);
            light(lane, 0);
            light(4 + lane, 1000);
            chips.plant("leaf/2", Chips::kModule, 832 + 16 * (4 + lane), 16, 1000);
        }
    }
    void light(size_t lane, uint64_t microwatts) {
        chips.plant("leaf/2", Chips::kModule, 704 + 16 * lane, 16, microwatts);
    }
};

TEST_F(TwinPort, HasTheLightOfItsOwnLanes) {
    for (const bool has_own_numbers : {false, true}) {
        chips.has_own_numbers = has_own_numbers;
        light(5, 1000);
        EXPECT_THAT(found("only cables"), are());
        light(5, 10);
        EXPECT_THAT(found("only cables"), are("cable-light leaf: it receives -20.0 dBm on lane 1,"));
    }
}

TEST_F(TwinPort, MayReceiveOnOtherLanesThanItSendsOn) {
    chips.plant("leaf/2", Chips::kLaneMap, 0, 1, 1);
    for (size_t lane = 0; lane < 4; ++lane)
        chips.plant("leaf/2", Chips::kLaneMap, 36 + 32 * lane, 4, 7 - lane);
    light(7, 10);
    chips.plant("leaf/2", Chips::kModule, 832 + 16 * 7, 16, 10);
    EXPECT_THAT(found("only cables"), are("receives -20.0 dBm on lane 0,", "sends -20.0 dBm on lane 3,"));
}

TEST_F(TwinPort, WithoutAMapOnlyAPortThatFillsItsModuleHasLight) {
    chips.plant("leaf/3", Chips::kModule, 704, 16, 10);
    const auto is_as_expected = [&] {
        EXPECT_THAT(found("only cables"), are("it receives -20.0 dBm on lane 0"));
        EXPECT_THAT(found("only cables", "/notes"), are("leaf/2: the light is not known"));
        EXPECT_EQ(pick(run("-j fabric cables leaf 2").out, "/0/ends/0/cable/lanes"), "[]");
    };
    chips.plant("leaf", Chips::kLaneMap, 44, 4, 9);
    is_as_expected();
    chips.plant("leaf", Chips::kLaneMap, 24, 8, 0);
    is_as_expected();
    chips.refuse("leaf", Chips::kLaneMap, 0x14);
    is_as_expected();
    chips.refuse("leaf", Chips::kPortNumber, 0x14);
    is_as_expected();
}

TEST_F(TwinPort, ACheckOfTheLightAloneThatSeesNoneIsUnknown) {
    chips.plant("*", Chips::kModule, 112, 8, 8);
    chips.refuse("*", Chips::kLaneMap, 0x14);
    EXPECT_THAT(found("only cable-light"), are("unknown cable-light"));
    EXPECT_THAT(found("only cables"), are());
}

TEST_F(FabricHardware, AHostSeesAllPlanesOfItsPortAsOne) {
    fabric.node("h0").peers.resize(5);
    chips.adapter_model = 0x1023;
    chips.tamper = [](Exchange& exchange) {
        const size_t plane_at = Chips::page_of(exchange).first == 0x5008 ? 42 : 38;
        if (exchange.request[1] == 0x0a && (exchange.request[plane_at] & 0xf) != 0)
            put(exchange.reply.bytes, 4, 2, 0x14);
    };
    mad::Window window(fabric.connector()({}), clock, mad::Access{});
    EXPECT_EQ(fabric::read_local_signal(window, fabric::kCableTopics).counts.lane_errors.size(), 4);
}

TEST_F(FabricHardware, APlaneIsAskedForAsAPlaneOfPortOne) {
    fabric.node("h3").peers.resize(2);
    fabric.cable("h3", "spine");
    // Each as REGISTER:PORT:PLANE.
    const auto asked = [&] {
        fabric.history.clear();
        run("fabric cables h3 2");
        std::set<std::string> seen;
        for (const Exchange& exchange : fabric.history) {
            const mad::Datagram& request = exchange.request;
            if (request[1] != 0x0a || fabric.nodes[exchange.node].description != "h3" || request[37] == 0)
                continue;
            const uint16_t id = Chips::page_of(exchange).first;
            seen.insert(cat(hex(id, 4), ':', int{request[37]}, ':', request[id == 0x5008 ? 42 : 38] & 0xf));
        }
        return join(seen, " ");
    };
    EXPECT_EQ(asked(), "5002:2:0 5008:2:0 5031:2:0");
    chips.adapter_model = 0x1023;
    EXPECT_EQ(asked(), "5002:1:2 5008:1:2 5031:1:2");
}

TEST(PortRegisters, TheChipsPort255IsNotAllPorts) {
    const auto is_one_port = [](uint16_t number) {
        return (port_register(mad::RegisterPort{number, true}, mad::CountGroup::kBits).index >> 30 & 1) != 0;
    };
    EXPECT_TRUE(is_one_port(255));
    EXPECT_FALSE(is_one_port(254));
}

TEST_F(FabricHardware, NewerCodesHaveTheirWords) {
    chips.plant("leaf/2", Chips::kOperation, 288, 16, 17);
    chips.plant("leaf/2", Chips::kTrouble, 112, 16, 1051);
    chips.plant("leaf/2", Chips::kLastDown, 120, 8, 60);
    chips.plant("leaf/2", Chips::kModule, 96, 4, 6);
    EXPECT_THAT(run("fabric cables leaf 2").out,
                AllOf(HasSubstr("RS(288,258)+PLR"), HasSubstr("the module fails to start (code 1051)"),
                      HasSubstr("the module reset itself (code 60)"), HasSubstr("20 m, co-packaged")));
    EXPECT_THAT(run("fabric cables leaf 2 from " + snapshot("cables")).out, HasSubstr("20 m, co-packaged"));
}

TEST_F(FabricHardware, TheFirmwaresVerdictCountsLiveAndFromAFile) {
    chips.plant("*", Chips::kBits, 256, 64, 360'000'000);
    chips.plant("*", Chips::kBits, 848, 16, 0x0705);
    chips.plant("h2", Chips::kTrouble, 112, 16, 128);
    EXPECT_THAT(found("only cables"), are());
    chips.plant("h1", Chips::kTrouble, 112, 16, 49);
    const auto is_found = are("warning cable-ber h1: its raw BER is 5.0e-07");
    EXPECT_THAT(found("only cables"), is_found);
    EXPECT_THAT(found("only cable-ber from " + snapshot("cables")), is_found);
}

TEST_F(FabricHardware, OneBadCableIsOneEntryWithOneErrorRate) {
    chips.plant("leaf/2", Chips::kBits, 320 + 64, 64, 7'200'000'000);
    chips.plant("leaf/2", Chips::kBits, 848, 16, 0x0501);
    chips.plant("leaf/2", Chips::kBits, 1056, 64, 72'000);
    chips.plant("leaf/2", Chips::kModule, 704 + 16, 16, 10);
    chips.plant("h1", Chips::kBits, 1056, 64, 1440);
    for (const char* command : {"fabric check only cables", "fabric cables"}) {
        const std::string out = run(command).out;
        EXPECT_THAT(out, AllOf(HasSubstr("effective BER is 1.0e-10"), HasSubstr("lane 1"), HasSubstr("-20.0"),
                               Not(testing::ContainsRegex("BER is.*BER is")),
                               Not(testing::ContainsRegex("\\[cable-.*\\[cable-"))));
    }
}

TEST_F(FabricHardware, OfSwitchesTheOlderAreOddAndOfAdaptersTheFewer) {
    fabric.cable("spine", "core");
    chips.plant("core", Chips::kGeneral, 608, 32, 99);
    chips.plant("h1", Chips::kGeneral, 608, 32, 99);
    EXPECT_THAT(
        found("only firmware"),
        are("leaf: it has firmware 31.2012.0068, and 1 other Quantum (MT_0000000063) has 31.2012.0099",
            "spine: it has firmware 31.2012.0068", "h1: it has firmware 31.2012.0099"));
}

TEST_F(FabricHardware, EachCheckFindsItsFault) {
    fabric.cable("h3", "leaf");
    const std::string since = " since " + snapshot("cables");
    chips.plant("h1", Chips::kGeneral, 608, 32, 10);
    chips.plant("spine", Chips::kChip, 48, 16, 104 * 8ULL);
    const auto defaults = are("warning temperature spine: its chip is at 104 C, and its limit is 100",
                              "warning firmware h1: it has firmware 31.2012.0010, and 3 other ConnectX-6 "
                              "(MT_0000000063) have 31.2012.0068");
    chips.plant("leaf", Chips::kFanAlarms, 0, 16, 0b101);
    chips.plant("spine", Chips::fan(1), 48, 16, 0);
    chips.plant("leaf/1", Chips::kBits, 192, 64, 720);
    chips.plant("leaf/2", Chips::kBits, 320 + 64, 64, 7'200'000'000);
    chips.plant("leaf/2", Chips::kBits, 848, 16, 0x0501);
    chips.plant("leaf/3", Chips::kModule, 704 + 32, 16, 10);
    chips.plant("h3/1", Chips::kModule, 672, 16, 85 * 256ULL);
    EXPECT_THAT(found(""), defaults);
    EXPECT_THAT(found("only fan"), are("leaf: fan 2 is too slow, at 7000 rpm", "spine: fan 1 stands still"));
    EXPECT_THAT(found("only cables"),
                are("warning cable-ber leaf: its symbol BER is 1.0e-12", "cable-outlier leaf",
                    "cable-lane leaf: lane 1", "cable-light leaf: it receives -20.0 dBm on lane 2",
                    "cable-temperature h3"));
    EXPECT_THAT(run("fabric check only cables").out,
                testing::ContainsRegex("like ports; lane 1 [^;]*; cable serial SN1 .2 findings"));
    EXPECT_THAT(found("only cable-ber max-ber 1e-11"), are());
    EXPECT_THAT(run("fabric check only cable-ber").out,
                AllOf(HasSubstr("leaf/1"), HasSubstr("h0/1"), HasSubstr("SN1")));
    EXPECT_THAT(run("fabric check only fan max-ber 1e-9"), fails_with("max-ber needs the check", 3));

    chips.plant("h1", Chips::kGeneral, 224, 32, 1);
    chips.plant("h1", Chips::kModule, 544, "SN2");
    for (const fabric::Check& check : fabric::all_checks()) {
        if (check.topics == 0) continue;
        const auto is_found = HasSubstr(cat(R"("check":")", name_of(check.id), '"'));
        EXPECT_THAT(run(cat("-j fabric check only ", name_of(check.id), since)).out, is_found);
        EXPECT_THAT(run("-j fabric check all" + since).out, is_found);
        EXPECT_THAT(run(cat("-j fabric check all skip ", name_of(check.id), since)).out, Not(is_found));
    }
}

TEST_F(FabricHardware, FirmwareIsComparedOnlyWithinAPsid) {
    chips.plant("h1", Chips::kGeneral, 608, 32, 10);
    chips.plant("h1", Chips::kGeneral, 384, "HP");
    EXPECT_THAT(found("only firmware"), are());
    chips.plant("leaf", Chips::kGeneral, 576, 32, 999);
    EXPECT_THAT(found("only firmware"), are("leaf: it has firmware 31.999.0068"))
        << "of two, the older is odd";
}

TEST_F(FabricHardware, ASnapshotShowsRebootsNewCablesAndNewErrors) {
    chips.plant("leaf/1", Chips::kBits, 192, 64, 720);
    const std::string since = "since " + snapshot("cables");
    clock.pass(1h);
    chips.plant("*", Chips::kBits, 64, 64, 7'200'000);
    chips.plant("*", Chips::kBits, 128, 64, 1'440'000'000'000'000);
    EXPECT_THAT(found("only cables,reboot " + since), are()) << "old errors";

    chips.plant("h1", Chips::kGeneral, 224, 32, 600);
    chips.plant("leaf/4", Chips::kBits, 192, 64, 72);
    chips.plant("h2/1", Chips::kModule, 544, "SN2");
    EXPECT_THAT(found("only cables,reboot " + since), are("warning reboot h1: it rebooted 10 min ago",
                                                          "cable-ber leaf: its symbol BER is 1.0e-13 in"));
    EXPECT_THAT(found("only cables " + since, "/notes"),
                are("h2: its cable was changed; the serial was SN1"));
    EXPECT_EQ(pick(run("-j fabric cables leaf 4 " + since).out, "/0/ends/0/symbol_ber"), "1e-13");
    EXPECT_THAT(run("fabric cables since " + snapshot("")), fails_with("holds no cables"));
}

TEST_F(FabricHardware, WithoutASnapshotOnlyAYoungSwitchIsNoted) {
    chips.plant("h1", Chips::kGeneral, 224, 32, 600);
    chips.plant("spine", Chips::kGeneral, 224, 32, 600);
    EXPECT_THAT(found("only reboot"), are());
    EXPECT_THAT(found("only reboot", "/notes"),
                are("spine: it rebooted 10 min ago, and most switches 35 days ago"));
}

TEST_F(FabricHardware, AShortCleanSampleSaysWhatItVouchesFor) {
    clock.meanwhile.emplace_back([&] { chips.plant("*", Chips::kBits, 128, 64, 720'400'000'000'000); });
    EXPECT_THAT(found("only cable-ber interval 2", "/notes"), are("vouches only for a BER below 7.5e-12"));
}

TEST_F(FabricHardware, TheInventorySumsUpByModel) {
    chips.plant("h1", Chips::kGeneral, 608, 32, 10);
    chips.plant("spine", Chips::kChip, 48, 16, 70 * 8ULL);
    const Result result = run("fabric inventory");
    EXPECT_THAT(result.out,
                AllOf(testing::ContainsRegex(
                          "2  Quantum +MT_0000000063  31.2012.0068  35 days  55 to 70  6000 to 7000"),
                      testing::ContainsRegex("1  ConnectX-6 +MT_0000000063  31.2012.0010"),
                      HasSubstr("h1: it has firmware")));
    EXPECT_EQ(result.err, "");
    const std::string nodes = run("-j fabric inventory").out;
    EXPECT_EQ(pick(nodes, "/0/serial"), "\"MT2101X00001\"");
    EXPECT_EQ(pick(nodes, "/3/checks"), R"(["firmware"])");
}

TEST_F(FabricHardware, RetransmissionsAreCounters) {
    chips.plant("leaf/2", Chips::kResent, 576, 64, 5);
    const std::string port = run("-j fabric counters leaf 2 retransmissions").out;
    EXPECT_THAT(port, AllOf(HasSubstr(R"("plr_xmit_retry_events":3)"),
                            HasSubstr(R"("plr_xmit_retry_events_max":5)")));
    EXPECT_THAT(found("only counter interval 0 threshold plr_xmit_retry_events_max=4"),
                are("critical counter leaf"));
    chips.plant("leaf", Chips::kFeatures, 447 - 30, 1, 0);
    EXPECT_THAT(run("-j fabric counters leaf 2 all").out,
                AllOf(HasSubstr("plr_codes_loss"), Not(HasSubstr("events_max"))));
    const Result older = run("fabric counters all since " + snapshot(""));
    EXPECT_EQ(older.status, 0) << older;
}

TEST_F(FabricHardware, NoReadingCommandSendsAnythingButAGetWithoutAClearBit) {
    const std::string since = " since " + snapshot("all");
    for (const bool has_own_numbers : {false, true}) {
        chips.has_own_numbers = has_own_numbers;
        for (const std::string& words : std::vector<std::string>{
                 "cables", "cables -d interval 1", "cables leaf 2" + since, "inventory", "counters all",
                 "check all", "check all interval 1", "check all" + since, "snapshot - all", "nodes -d",
                 "links", "topology", "sm", "port leaf 1", "trace h0 h2", "routes leaf", "watch 1 1",
                 "paths"})
            EXPECT_THAT(run("fabric " + words).err, Not(HasSubstr("unexpected"))) << words;
    }
    EXPECT_GT(vendor_queries(), 500);
    for (const Exchange& exchange : fabric.history) {
        const mad::Datagram& request = exchange.request;
        ASSERT_EQ(request[3], 1);
        if (request[1] != 0x0a) continue;
        ASSERT_THAT(exchange.attribute, testing::AnyOf(0x17, 0x51));
        ASSERT_EQ(request[36 + 4] & 0x80, 0) << "PPCNT's clear bit";
        ASSERT_EQ(std::count(request.begin() + 36 + 8, request.end(), 0), 212)
            << "MTMP's, and all that could be set";
    }
    const mad::Query clearing{.attribute = &mad::kAccessRegister, .register_index = 1U << 31};
    EXPECT_THROW(clearing.datagram(1), Error);
}

TEST_F(FabricHardware, ManyNodesAreAskedAtOnceAndEachOneQueryAtATime) {
    for (int i = 3; i < 100; ++i) fabric.cable(cat('h', i), i % 2 == 0 ? "leaf" : "spine");
    std::map<size_t, Nanoseconds> busy_until;
    chips.tamper = [&](Exchange& exchange) {
        if (exchange.request[1] != 0x0a) return;
        exchange.delay = 5ms;
        EXPECT_LE(std::exchange(busy_until[exchange.node], clock.uptime() + 5ms), clock.uptime());
    };
    EXPECT_EQ(run("fabric cables").status, 0);
    EXPECT_EQ(fabric.most_in_flight, 64);
}

TEST_F(FabricHardware, OnlyWhatIsPromisedIsAskedAndTheRestIsSaidOnce) {
    chips.tamper = [](Exchange& exchange) {
        if (exchange.node == 2 && exchange.attribute == 0x11) put(exchange.reply.bytes, 64 + 37, 3, 0x1175);
    };
    chips.plant("h2", Chips::kGeneral, 1024, 32, 0);
    chips.plant("spine", Chips::kFeatures, 447 - 43, 1, 0);
    const Result result = run("fabric cables");
    EXPECT_EQ(vendor_queries("h1"), 0);
    EXPECT_EQ(vendor_queries("h2"), 1);
    EXPECT_EQ(vendor_queries("spine"), 3);
    EXPECT_EQ(result.status, 0);
    EXPECT_EQ(std::ranges::count(result.err, '\n'), 1);
    EXPECT_THAT(found("all skip partition"), are());
    EXPECT_THAT(found("", "/notes"), are("not read: the firmware and temperature of h1, since only Mellanox "
                                         "and NVIDIA devices can be asked; "
                                         "the temperature of h2, since the firmware does not offer that"));
}

TEST_F(FabricHardware, AFabricThatIgnoresTheQueriesIsHealthyAndCostsLittle) {
    for (int i = 3; i < 200; ++i) fabric.cable(cat('h', i), "spine");
    lose_vendor_queries([](const Exchange&) { return true; });
    const Nanoseconds start = clock.uptime();
    EXPECT_THAT(found("interval 0", "/notes"), are("of 202 nodes"));
    EXPECT_LT(clock.uptime() - start, 2s);
    EXPECT_THAT(found(""), are());
    EXPECT_THAT(found("only firmware"), are("unknown unread")) << "nothing at all was judged";
    EXPECT_THAT(found("max-ber raw=1e-6"), are("unknown unread")) << "a limit that nothing was held to";
}

TEST_F(FabricHardware, WhatIsPromisedAndDoesNotComeIsUnknown) {
    lose_vendor_queries([](const Exchange& exchange) { return exchange.node == 2; });
    EXPECT_THAT(found(""),
                are("unknown unresponsive h1: its hardware was not checked: GeneralInfo gets no answer"));

    lose_vendor_queries([](const Exchange& exchange) {
        return exchange.node == 1 && Chips::page_of(exchange) == Chips::kModule && exchange.request[37] == 2;
    });
    chips.plant("leaf/3", Chips::kModule, 672, 16, 85 * 256ULL);
    EXPECT_THAT(found("only cables"), are("unknown unresponsive leaf", "warning cable-temperature leaf"));

    lose_vendor_queries(
        [](const Exchange& exchange) { return exchange.node == 1 && exchange.request[37] != 0; });
    const Nanoseconds start = clock.uptime();
    EXPECT_THAT(run("fabric cables"),
                fails_with("rdmastat: leaf: the register PDDR gets no answer at LID 2\n"));
    EXPECT_LT(clock.uptime() - start, 11s) << "and not that wait for each port";
}

TEST_F(FabricHardware, AnAnswerThatMakesNoSenseIsUnknown) {
    chips.plant("spine", Chips::kChip, 48, 16, 0x7fff);
    chips.plant("leaf/1", Chips::kBits, 192, 64, UINT64_MAX);
    chips.plant("leaf/2", Chips::kBits, 26, 6, 0x12);
    chips.plant("h2", Chips::kGeneral, 544, 32, UINT32_MAX);
    chips.plant("h2", Chips::kModule, 544, "\x1b[2J");
    EXPECT_THAT(
        found("only temperature,firmware,cables"),
        are("unknown unresponsive leaf: its hardware was not checked: the register PPCNT gets an answer that "
            "makes no sense",
            "unknown unresponsive leaf", "unknown unresponsive spine"));
    EXPECT_EQ(pick(run("-j fabric cables h2").out, "/0/ends/1/cable/serial"), "null");
}

}  // namespace
}  // namespace rdmastat::test
