#include <map>
#include <set>

#include "base/text.h"
#include "tests/support/json.h"
#include "tests/support/scripted_mellanox.h"

namespace rdmastat::test {
namespace {

using namespace std::chrono_literals;
using testing::ContainsRegex;
using testing::StartsWith;

// h0, h1 and h2 on leaf, h3 on leaf2, and two cables between those: leaf/4 to leaf2/1 and leaf/5 to leaf2/2.
class FabricLinks : public FabricTest {
protected:
    // Offset and size in PortCounters.
    using Field = std::pair<size_t, size_t>;
    static constexpr Field kSymbols{4, 2}, kFlaps{7, 1}, kDiscards{14, 2}, kWait{40, 4};

    FabricLinks() {
        fabric.cable("leaf", "leaf2");
        fabric.cable("leaf", "leaf2");
        fabric.cable("h3", "leaf2");
        fabric.node("h0").is_master = true;
        chips.tamper = [this](Exchange& exchange) {
            if (exchange.is_lost || exchange.request[1] == 0x0a) return;
            exchange.is_performance ? count(exchange) : manage(exchange);
        };
    }

    void count(Exchange& exchange) {
        const std::string port = cat(fabric.nodes[exchange.node].description, '/', exchange.request[65]);
        if (exchange.attribute != 0x12) return;
        if (exchange.request[3] != 1) cleared.insert(port);
        for (const auto& [field, value] : counts[port])
            put(exchange.reply.bytes, 64 + field.first, field.second, value);
    }

    void manage(Exchange& exchange) {
        const std::string& name = fabric.nodes[exchange.node].description;
        const std::string port = cat(name, '/', exchange.request[23]);
        mad::Datagram& bytes = exchange.reply.bytes;
        if (exchange.attribute == 0x11) put(bytes, 64 + 28, 2, 2);
        if (exchange.attribute == 0x12) put(bytes, 64 + 14, 2, 2);
        if (exchange.attribute == 0x20 && standbys.contains(name)) bytes[64 + 20] = 2;
        if (exchange.attribute == 0x16) {
            put(bytes, 4, 2, exchange.request[1] == 0x81 ? 0x8000 : 0);
            put(bytes, 64, 4, keys.contains(name) ? keys[name] : 0xffff'0000);
        }
        if (exchange.attribute != 0x15) return;
        put(bytes, 64 + 18, 2, manager_lids.contains(name) ? manager_lids[name] : 1);
        if (down.contains(port)) put(bytes, 64 + 32, 2, 0x0120);
        if (narrow.contains(port)) put(bytes, 64 + 29, 3, 0x030301);
    }

    std::string save(const std::string& name, std::string_view words = "") {
        clock.pass(10s);
        run(cat("fabric snapshot ", files.path(name), ' ', words));
        clock.pass(1h);
        return files.path(name);
    }

    // "WARNING: 1 warning", and each finding without its advice.
    std::string check(const std::string& words) {
        std::string text;
        const std::string out = run("fabric check " + words).out;
        for (size_t at = 0; at < out.size(); at = out.find('\n', at) + 1) {
            const std::string line = out.substr(at, out.find('\n', at) - at);
            if (!line.starts_with(' ')) append(text, at == 0 ? line.substr(0, line.find(';')) : line, '\n');
        }
        return text;
    }

    ScriptedMellanox chips{fabric};
    std::map<std::string, std::map<Field, uint64_t>> counts;
    std::set<std::string> down, narrow, standbys, cleared;
    std::map<std::string, uint32_t> keys;  // Two of them.
    std::map<std::string, uint16_t> manager_lids;
    const std::string silence = "OK: no findings\n";
};

TEST_F(FabricLinks, AFileThatHasBothWidthsGivesTheHigher) {
    const std::string file = files.write(
        "ibdiagnet2.db_csv",
        "START_NODES\nNodeDesc,NumPorts,NodeType,NodeGUID\n\"s\",1,2,0x10\n\"h\",1,1,0x20\nEND_NODES\n"
        "START_PORTS\nNodeGuid,PortNum,LID,LinkWidthActv,LinkSpeedActv,PortState\n"
        "0x10,0,1,2,1,4\n0x10,1,0,2,1,4\n0x20,1,2,2,1,4\nEND_PORTS\n"
        "START_LINKS\nNodeGuid1,PortNum1,NodeGuid2,PortNum2\n0x10,1,0x20,1\nEND_LINKS\n"
        "START_PM_INFO\nNodeGUID,PortNumber,LinkDownedCounterExt,LinkDownedCounter,SymbolErrorCounter,"
        "SymbolErrorCounterExt\n0x10,1,300,255,65535,70000\n0x20,1,0,31,65535,0\nEND_PM_INFO\n");
    EXPECT_THAT(run("fabric counters from " + file).out,
                AllOf(HasSubstr("symbol_error=70000 link_downed=300\n"),
                      HasSubstr("symbol_error=65535+ link_downed=31\n")));
}

TEST_F(FabricLinks, ASnapshotKeepsTheCountersAndTheCableOfAPortThatIsDown) {
    down = {"leaf/3"};
    counts["leaf/3"] = {{kFlaps, 40}};
    chips.plant("leaf/3", ScriptedMellanox::kModule, 544, "SN7");
    const std::string from = " from " + save("ticket", "all");
    for (const char* words : {"counters errors", "links down", "cables", "-j cables"})
        EXPECT_EQ(run(cat("fabric ", words, from)), run(cat("fabric ", words))) << words;
    EXPECT_THAT(check("only counter threshold all" + from), HasSubstr("leaf/3: link_downed is 40"));
    EXPECT_THAT(run("fabric cables" + from).out, ContainsRegex("leaf/3 \\(down\\)[^\n]*SN7"));
}

TEST_F(FabricLinks, ALostLinkIsToldWithTheSerialThatTheSnapshotHas) {
    const std::string since = " since " + save("before", "cables");
    down = {"leaf/3"};
    EXPECT_THAT(check("only link-state" + since), HasSubstr("is gone; cable serial SN1 [link-state]"));
}

TEST_F(FabricLinks, FlapsCountOnALinkThatIsDownInBothSamples) {
    down = {"leaf/3"};
    counts["leaf/3"] = {{kFlaps, 2}};
    const std::string since = " since " + save("before");
    counts["leaf/3"][kDiscards] = 9;
    EXPECT_EQ(check(since), silence) << "packets may be sent to a spare port";
    counts["leaf/3"] = {{kFlaps, 102}, {kSymbols, 5}};
    EXPECT_THAT(check("-d" + since),
                AllOf(StartsWith("CRITICAL"), HasSubstr("leaf/3: link_downed rose by 100"),
                      HasSubstr("leaf/3: symbol_error rose by 5")));
    EXPECT_THAT(run("fabric counters errors" + since).out, HasSubstr("link_downed=100"));
    counts["leaf/3"] = {{kFlaps, 255}};
    EXPECT_THAT(check("only counter" + since), HasSubstr("link_downed rose by at least 253"));
    EXPECT_THAT(check("since " + save("later")), HasSubstr("leaf/3: it is down, after 255 flaps or more"));
}

TEST_F(FabricLinks, WatchSeesFlapsBetweenItsSamples) {
    down = {"leaf/3"};
    clock.meanwhile = {[&] { counts["leaf/3"] = {{kDiscards, 9}}; }, [&] { counts["leaf/3"][kFlaps] = 4; }};
    EXPECT_THAT(run("fabric watch 1 2").out,
                ContainsRegex("nothing moved\\)\n.*leaf/3 [^\n]*link_downed=4\n$"));
}

TEST_F(FabricLinks, PortsThatOnceHadALinkComeFirst) {
    down = {"leaf/2", "leaf/3", "leaf2/3"};
    counts["leaf/2"] = {{kDiscards, 9}};
    counts["leaf/3"] = {{kFlaps, 1}};
    counts["leaf2/3"] = {{kFlaps, 7}};
    const std::string out = run("-j fabric links down").out;
    EXPECT_EQ(column(out, "", "link_downed"), "7 1 0");
    EXPECT_EQ(column(out, "", "had_link"), "true true false");
    EXPECT_THAT(run("fabric links down").out,
                ContainsRegex("ERRORS\nleaf2/3 [^\n]* yes +SN1 +link_downed=7\n"));
}

TEST_F(FabricLinks, WithoutABaselineAnOddPastIsANote) {
    for (const char* port : {"leaf/1", "leaf/2", "leaf2/3"}) counts[port] = {{kFlaps, 15}};
    EXPECT_EQ(check(""), silence) << "every host has rebooted";
    counts["leaf/3"] = {{kFlaps, 200}};
    counts["h1/1"] = {{kSymbols, 900}};
    const std::string notes =
        "note     h1/1 (to leaf/2): symbol_error=900 so far, while most of its like have none [past-errors]\n"
        "note     leaf/3 (to h2/1): 200 flaps so far, while most of its like have no more than 15 "
        "[past-flaps]\n";
    EXPECT_EQ(check(""), "OK: no findings, 2 notes\n" + notes);
    const std::string file = save("saved");
    EXPECT_THAT(check("from " + file), HasSubstr(notes));
    EXPECT_EQ(check("since " + file), silence);
    EXPECT_EQ(check("ignore link_downed threshold symbol_error=1000"), silence);
}

TEST_F(FabricLinks, ARepairedLinkIsUnknownOnlyForErrorsOfUnknownAge) {
    down = {"leaf/3"};
    counts["leaf/3"] = counts["h2/1"] = {{kFlaps, 1}};
    const std::string since = " since " + save("before");
    down = {};
    const std::string note = "note     leaf/3 (to h2/1): the link has come up [change]\n";
    EXPECT_EQ(check(since), "OK: no findings, 1 note\n" + note);
    counts["h2/1"][kSymbols] = 8;
    EXPECT_EQ(
        check(since),
        "UNKNOWN: 1 unknown, 1 note\nunknown  h2/1 (to leaf/3): it had no link at the start, so these may be "
        "old or new: symbol_error=8 [counter]\n" +
            note);
    EXPECT_THAT(check("increase symbol_error=10" + since), StartsWith("OK"));
}

TEST_F(FabricLinks, ARebootExplainsAFewFlapsOfItsOwnLinks) {
    chips.plant("*", ScriptedMellanox::kGeneral, 224, 32, 100'000);
    counts["h2/1"] = {{kSymbols, 3}};
    const std::string since = " since " + save("before");
    counts = {{"leaf/3", {{kFlaps, 2}, {kDiscards, 30}}}, {"h2/1", {{kSymbols, 3}}}};
    EXPECT_THAT(check(since), StartsWith("CRITICAL"));

    chips.plant("h2", ScriptedMellanox::kGeneral, 224, 32, 600);
    counts.erase("h2/1");
    EXPECT_THAT(check(since),
                StartsWith("WARNING: 3 warnings\nwarning  h2 rebooted 10 min ago (3 findings)"));
    EXPECT_THAT(check("only counter,reboot" + since), HasSubstr("h2 rebooted 10 min ago (4 findings)"));
    EXPECT_THAT(check("increase link_downed=0" + since), StartsWith("CRITICAL"));
    counts["leaf/2"] = {{kFlaps, 1}};
    EXPECT_THAT(check(since), HasSubstr("critical leaf/2 (to h1/1): link_downed rose by 1"));
    counts = {{"leaf/3", {{kFlaps, 50}}}};
    EXPECT_THAT(check(since), HasSubstr("critical leaf/3 (to h2/1): link_downed rose by 50"));
}

TEST_F(FabricLinks, AHostIsNotCalledOffWhileOneOfItsAdaptersAnswers) {
    const std::string plain = save("plain");
    down = {"leaf/2", "leaf/3"};
    EXPECT_THAT(run("fabric check since " + plain).out, HasSubstr("switched off"));

    down = {};
    fabric.node("h1").description = "h0 mlx5_1";
    fabric.node("h2").description = "h3 mlx5_1";
    const std::string file = save("named");
    down = {"leaf/2", "leaf/3"};
    for (const char* words : {"fabric check since ", "fabric check topology "})
        EXPECT_THAT(run(words + file).out,
                    AllOf(HasSubstr("leaf/2"), HasSubstr("leaf/3"), HasSubstr("The host is on"),
                          Not(HasSubstr("switched off"))));
}

TEST_F(FabricLinks, AChangeOfPartitionIsFound) {
    keys["h2"] = 0xffff'8010;
    const std::string before = save("before", "tables");
    EXPECT_EQ(check("since " + before), silence);
    keys["h2"] = 0xffff'0020;
    const std::string after = save("after", "tables");
    for (const std::string& from : {std::string(), " from " + after})
        EXPECT_EQ(
            check(cat("only change since ", before, from)),
            "WARNING: 1 warning\nwarning  h2/1 (to leaf/3): its partitions have changed: it left 0x0010 and "
            "joined 0x0020 (limited) [change]\n");
    EXPECT_THAT(run(cat("fabric diff ", before, ' ', after)).out,
                HasSubstr("partition  h2/1 (to leaf/3)  0x0010, 0x7fff -> 0x0020 (limited), 0x7fff\n"));
    EXPECT_THAT(run(cat("fabric diff ", before, ' ', save("bare"))).err, HasSubstr("partition"));
}

TEST_F(FabricLinks, ATraceNeedsAPartitionWithAFullMember) {
    for (const auto& [first, second, status] : {std::tuple{0x7fff'8010U, 0x7fff'0010U, 0},
                                                {0x7fff'0010U, 0xffff'0000U, 0},
                                                {0x7fff'8010U, 0x7fff'8020U, 1},
                                                {0x7fff'0010U, 0x7fff'0010U, 1}}) {
        keys = {{"h1", first}, {"h3", second}};
        for (const std::string& words : {cat("h1 h3"), cat("3 6"), "h3 h1 from " + save("saved", "tables")}) {
            const Result result = run("fabric trace " + words);
            EXPECT_EQ(result.status, status) << words;
            EXPECT_EQ(result.err.find("share no partition") != std::string::npos, status != 0) << words;
        }
    }
}

TEST_F(FabricLinks, ALostStandbyIsAWarningAndAMovedOneIsNot) {
    standbys = {"h1", "h2"};
    fabric.node("h1").is_master = true;
    const std::string before = save("before");
    EXPECT_EQ(check("since " + before), silence);
    fabric.node("h1").is_master = false;
    EXPECT_EQ(
        check("only change since " + before),
        "WARNING: 1 warning\nwarning  h1/1 (to leaf/2): its subnet manager is no longer standby (now: none), "
        "which leaves no standby [change]\n");
    EXPECT_THAT(run(cat("fabric diff ", before, ' ', save("after"))).out,
                HasSubstr("standby  h1/1 (to leaf/2)  standby -> none\n"));
    EXPECT_EQ(run(cat("fabric check only change since ", before, " from ",
                      files.write("dump", run("fabric topology").out)))
                  .status,
              0)
        << "that file tells of no manager";
    fabric.node("h2").is_master = true;
    EXPECT_EQ(check("since " + before), silence);
}

TEST_F(FabricLinks, AnSmLidThatIsNotTheMastersIsFound) {
    EXPECT_EQ(check("only subnet-manager"), silence);
    manager_lids = {{"h2", 99}, {"leaf2", 3}};
    const std::string verdict =
        "WARNING: 2 warnings\n"
        "warning  leaf2: its SM LID is 3, which is that of h1; the master has LID 1 [subnet-manager]\n"
        "warning  h2/1 (to leaf/3): its SM LID is 99, which no port has; the master has LID 1 "
        "[subnet-manager]\n";
    EXPECT_EQ(check("only subnet-manager"), verdict);
    EXPECT_EQ(check("only subnet-manager from " + save("saved")), verdict);
}

TEST_F(FabricLinks, CablesInOneFileNeedNoOlderOneUnlessTheirChangeIsAskedFor) {
    const std::string from = " from " + save("saved", "all");
    EXPECT_THAT(check("only cables" + from), StartsWith("OK"));
    EXPECT_THAT(check("cables" + from), StartsWith("OK"));
    EXPECT_THAT(check("only cable-changed" + from), StartsWith("UNKNOWN"));
}

TEST_F(FabricLinks, ResetClearsBothEndsOnRequest) {
    const auto cleared_by = [&](const std::string& words) {
        cleared.clear();
        const Result result = run("fabric reset " + words);
        return cat(result.status, ' ', join(cleared, " "));
    };
    EXPECT_EQ(cleared_by("leaf 3"), "0 leaf/3");
    for (const char* port : {"leaf 3", "h2", "2 3", "4 errors"})
        EXPECT_EQ(cleared_by(cat(port, " both-ends")), "0 h2/1 leaf/3") << port;
    down = {"leaf/3", "leaf2/3"};
    EXPECT_EQ(cleared_by("leaf 3 both-ends"), "1 leaf/3");
    EXPECT_EQ(cleared_by("leaf2 both-ends"), "0 leaf/4 leaf/5 leaf2/1 leaf2/2 leaf2/3");
}

TEST_F(FabricLinks, WaitingStandsUnderTheEndThatWaits) {
    for (const auto& [port, cells] : {std::pair{"h2/1", " 0.0 +16.0  "}, {"leaf/3", " 16.0 +0.0  "}}) {
        const auto wait = [&, waiting = port] { counts[waiting][kWait] += 500'000'000; };
        clock.meanwhile = {wait, wait};
        EXPECT_THAT(run("fabric watch 1 1").out,
                    ContainsRegex(cat("PEER WAIT%  WHAT\n[^\n]*leaf/3 +h2/1[^\n]*", cells,
                                      *port == 'h' ? "peer " : "", "waits")));
        EXPECT_THAT(run("fabric paths h1,h2").out, ContainsRegex(cat("leaf/3 +h2/1[^\n]*", cells, "4xHDR")));
    }
}

TEST_F(FabricLinks, PathsTellsOfNarrowAndLostLinksOnItsWay) {
    const auto paths = [&](const std::string& words) { return run("fabric paths " + words).out; };
    const std::string since = " since " + save("before");
    EXPECT_THAT(paths("h1,h3" + since), Not(HasSubstr("[")));

    narrow = {"leaf2/3", "h3/1"};
    EXPECT_THAT(paths("h1,h3"),
                ContainsRegex("ERRORS\n[^\n]*leaf2/3[^\n]*1xHDR.*warning +leaf2/3[^\n]*runs at 1X"));
    EXPECT_THAT(pick(paths("h1,h3 -j"), "/0/findings/0"), HasSubstr("runs at 1X"));
    EXPECT_THAT(paths("h1,h2"), Not(HasSubstr("[")));

    narrow = {};
    down = {"leaf/5", "leaf2/2", "leaf/3"};
    EXPECT_THAT(paths("h1,h3" + since), AllOf(HasSubstr("leaf/5 (to leaf2/2): the link was up, and is gone"),
                                              Not(HasSubstr("leaf/3"))));
    EXPECT_THAT(paths("h1,h3"), Not(HasSubstr("[")));
    counts["leaf/5"] = {{kFlaps, 1}};
    EXPECT_THAT(paths("h1,h3"), HasSubstr("leaf/5: it is down, and once had a link"));
    EXPECT_THAT(paths("h0,h1" + since), Not(HasSubstr("[")));
}

}  // namespace
}  // namespace rdmastat::test
