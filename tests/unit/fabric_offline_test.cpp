#include "base/file.h"
#include "base/text.h"
#include "tests/support/json.h"
#include "tests/support/scripted_mellanox.h"

namespace rdmastat::test {
namespace {

using namespace std::chrono_literals;

class FabricOffline : public FabricTest {
protected:
    FabricOffline() {
        fabric.cable("leaf", "spine");
        fabric.cable("h3", "spine");
        fabric.node("h0").is_master = true;
    }

    std::string save(const std::string& name, std::string_view words = "") {
        clock.pass(10s);
        run(cat("fabric snapshot ", files.path(name), ' ', words));
        return files.path(name);
    }

    // No datagram may be sent for it.
    Result offline(const std::string& words) {
        fabric.history.clear();
        Result result = run("fabric " + words);
        EXPECT_TRUE(fabric.history.empty()) << words;
        return result;
    }

    // With one space between the columns.
    std::string diff_of(const std::string& before, const std::string& after) {
        std::string text = offline(cat("diff ", files.write("a", before), ' ', files.write("b", after))).out;
        text.erase(std::unique(text.begin(), text.end(), [](char a, char b) { return a == ' ' && b == ' '; }),
                   text.end());
        return text.substr(text.find('\n') + 1);
    }

    ScriptedMellanox chips{fabric};
};

TEST_F(FabricOffline, ASnapshotAnswersAsItsFabricDid) {
    fabric.node("h2").counters[0x12] = {{4, 2, 17}};
    chips.plant("spine", ScriptedMellanox::kChip, 48, 16, 104 * 8ULL);
    chips.plant("leaf/2", ScriptedMellanox::kBits, 192, 64, 720);
    const std::string from = " from " + save("saved", "all");
    for (const char* words :
         {"nodes", "-j links all", "-j port leaf 2", "counters", "-j counters h2 all", "counters errors",
          "sm", "routes 2", "-j trace h0 h3", "trace 1 6", "cables", "-j inventory",
          "check all skip retries,change,cable-changed,partition threshold all interval 0"})
        EXPECT_EQ(offline(words + from), run(cat("fabric ", words))) << words;
    EXPECT_EQ(offline("snapshot - all" + from).out, read_file(files.path("saved")));
    EXPECT_EQ(column(offline("-j paths h[0-3]" + from).out, "", "routes"), "6 6 6 6 6");
}

TEST_F(FabricOffline, ChecksWithoutDataAreNotRunAndNeverPassByName) {
    const std::string from = " from " + files.write("dump", run("fabric topology").out);
    const Result result = offline("-j check all" + from);
    EXPECT_EQ(result.status, 0);
    for (const char* check :
         {"subnet-manager", "counter", "link-state", "routing", "partition", "firmware", "cable-ber"}) {
        EXPECT_THAT(pick(result.out, "/notes/0/message"), HasSubstr(check));
        EXPECT_THAT(offline(cat("check only ", check, from)), fails_with("1 not run", 3));
    }
    for (const char* words : {"check routing", "check threshold all", "check max-ber 1e-9"})
        EXPECT_EQ(offline(words + from).status, 3) << words;
    EXPECT_THAT(offline("check interval 5" + from), fails_with("one file has no interval", 3));
    EXPECT_THAT(offline("counters" + from), fails_with("holds no counters"));
    EXPECT_THAT(offline("trace h0 h3" + from), fails_with("holds no forwarding tables"));
    EXPECT_THAT(offline("sm" + from), fails_with("holds no subnet managers"));
    EXPECT_THAT(offline("cables" + from), fails_with("holds no cables"));
    EXPECT_THAT(offline("links via mlx5_0" + from), fails_with("choose one of from and via"));
}

TEST_F(FabricOffline, TheSnapshotOfACheckKnowsThatThereWasNoManager) {
    for (const bool has_master : {true, false}) {
        fabric.node("h0").is_master = has_master;
        const Result live = run("fabric check only subnet-manager output " + files.path("out"));
        EXPECT_EQ(live.status, has_master ? 0 : 2);
        EXPECT_EQ(offline("check only subnet-manager from " + files.path("out/snapshot.json")).out, live.out);
    }
}

TEST_F(FabricOffline, APlanOfNamesHasNoDuplicateGuids) {
    const std::string plan =
        files.write("plan", "Switch 2 \"s\"\n[1] \"a\"[1]\n[2] \"b\"[1]\nCa 1 \"a\"\nCa 1 \"b\"\n");
    EXPECT_EQ(offline("check from " + plan).status, 0);
}

TEST_F(FabricOffline, IblinkinfosHintOfAWiderLinkIsAFinding) {
    EXPECT_THAT(offline("check from " RDMASTAT_SOURCE_DIR "/tests/fuzz/corpus/topology_files/iblinkinfo").out,
                HasSubstr("it runs at 1X"));
}

TEST_F(FabricOffline, WhatASweepMissedStaysMissed) {
    const auto verdict_without = [&](const std::function<bool(const Exchange&)>& is_lost) {
        chips.tamper = [&](Exchange& exchange) { exchange.is_lost = exchange.is_lost || is_lost(exchange); };
        return offline("check all skip partition from " + save("saved", "all"));
    };
    EXPECT_EQ(verdict_without([](const Exchange&) { return false; }).status, 0);
    EXPECT_EQ(verdict_without([](const Exchange& sent) { return sent.node == 2; }).status, 2);
    EXPECT_THAT(verdict_without([](const Exchange& sent) { return sent.node == 2 && sent.is_performance; }),
                fails_with("its counters were not checked", 3));
    EXPECT_THAT(
        verdict_without([](const Exchange& sent) { return sent.node == 4 && sent.attribute == 0x19; }),
        fails_with("its routes were not checked", 3));
    EXPECT_THAT(
        verdict_without([](const Exchange& sent) { return sent.node == 4 && sent.attribute == 0x51; }),
        fails_with("its hardware was not checked", 3));
}

TEST_F(FabricOffline, TwoSnapshotsShowWhatRoseAndChanged) {
    const std::string before = save("before", "cables");
    fabric.node("h2").counters[0x12] = {{4, 2, 17}};
    fabric.node("h1").lid = 40;
    fabric.node("h0").is_master = false;
    fabric.node("spine").is_master = true;
    for (const char* end : {"h0/1", "leaf/1"}) chips.plant(end, ScriptedMellanox::kModule, 544, "SN2");
    fabric.node("h3").description = "h4";
    chips.plant("h4", ScriptedMellanox::kGeneral, 608, 32, 70);
    const std::string after = save("after", "cables tables");
    EXPECT_THAT(offline(cat("paths h0,h2 from ", after, " since ", before)).out,
                HasSubstr("symbol_error=17"));
    EXPECT_EQ(diff_of(read_file(before), read_file(after)),
              "manager the master h0 -> spine\n"
              "description h4 h3 -> h4\n"
              "serial leaf/1 (to h0/1) SN1 -> SN2\n"
              "lid h1/1 (to leaf/2) 3 -> 40\n"
              "firmware h4 31.2012.0068 -> 31.2012.0070\n"
              "counter h2/1 (to leaf/3) symbol_error rose by 17\n");
    EXPECT_EQ(offline(cat("diff ", after, ' ', after)), prints("No changes.\n"));
    EXPECT_THAT(offline(cat("diff ", after, ' ', before)), fails_with("name the older file first"));
    EXPECT_EQ(column(offline(cat("-j check only counter from ", after, " since ", before)).out, "/findings",
                     "counter"),
              "symbol_error");
}

TEST_F(FabricOffline, SinceTakesEveryFileButNeverPassesWithoutCounters) {
    const std::string snapshot = save("snapshot", "all");
    for (const char* words : {"fabric topology", "-j fabric topology", "fabric links --csv"}) {
        const std::string bare = files.write("bare", run(words).out);
        for (const std::string& pair : {"since " + bare, cat("from ", bare, " since ", snapshot),
                                        cat("from ", bare, " since ", bare)}) {
            const Result result = run("fabric check " + pair);
            EXPECT_EQ(result.status, 3) << pair;
            EXPECT_THAT(result.out,
                        AllOf(HasSubstr("UNKNOWN: 1 unknown"), HasSubstr("no counter was compared")));
            EXPECT_EQ(run("fabric check all skip counter,ber " + pair).status, 0) << words << pair;
        }
        EXPECT_THAT(run("fabric counters since " + bare), fails_with("holds no counters"));
        EXPECT_THAT(run(cat("fabric paths h1,h2 from ", snapshot, " since ", bare)),
                    fails_with("holds no counters"));
    }
    fabric.node("h1").lid = 40;
    EXPECT_THAT(run("fabric check only change since " + files.path("bare")).out, HasSubstr("from 3 to 40"));
}

TEST_F(FabricOffline, EachCableThatChangedIsToldOnce) {
    const auto plan = [](std::string_view ports, std::string_view hosts = "ab") {
        return cat("Switch 5 \"s\"\n", ports, "Switch 5 \"t\"\n",
                   join(hosts, "", [](char host) { return cat("Ca 1 \"", host, "\"\n"); }));
    };
    const std::string before = plan("[1] \"a\"[1] # 4xHDR\n[2] \"b\"[1]\n[3] \"t\"[1]\n[4] \"t\"[2]\n");
    EXPECT_EQ(diff_of(before, plan("[2] \"a\"[1]\n[1] \"b\"[1]\n[3] \"t\"[1]\n[4] \"t\"[2]\n")),
              "cable a/1 s/1 -> s/2\ncable b/1 s/2 -> s/1\n");
    EXPECT_EQ(diff_of(before, plan("[1] \"a\"[1] # 1xHDR\n[2] \"b\"[1]\n[3] \"t\"[1]\n[5] \"t\"[2]\n")),
              "cable t/2 s/4 -> s/5\nspeed s/1 (to a/1) 4xHDR -> 1xHDR\n");
    EXPECT_EQ(diff_of(before, plan("[1] \"a\"[1]\n[2] \"c\"[1]\n[3] \"t\"[1]\n", "ac")),
              "node b/1 (to s/2) host is gone\nnode c/1 (to s/2) new host\ncable t/2 gone, led to s/4\n");
}

TEST_F(FabricOffline, TablesThatCannotBeAreRefused) {
    const std::string text = read_file(save("saved", "tables"));
    for (const auto& [good, bad, cause] :
         {std::tuple{R"("forwarding":[{"node":0)", R"("forwarding":[{"node":3)",
                     "is no switch's forwarding table"},
          {R"("table":"ff)", R"("table":"zz)", "is not hexadecimal"},
          {R"("local":{"node":2)", R"("local":{"node":6)", ".local.node"},
          {R"("details":[5,)", R"("details":[5,0,4096,)", "that no port can have"}}) {
        std::string changed = text;
        changed.replace(changed.find(good), std::string_view(good).size(), bad);
        EXPECT_THAT(offline("nodes from " + files.write("changed", changed)), fails_with(cause));
    }
}

}  // namespace
}  // namespace rdmastat::test
