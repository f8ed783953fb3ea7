#include <filesystem>

#include "base/text.h"
#include "files/fabric/fabric_snapshot_file.h"
#include "files/ibdiagnet/db_csv_file.h"
#include "tests/support/scripted_mellanox.h"

namespace rdmastat::test {
namespace {

class FabricOutput : public FabricTest {
protected:
    Result check(std::string_view words) {
        return run(cat("fabric check ", words, " output ", files.path("out")));
    }
    std::string saved(std::string_view name) { return read_file(files.path(cat("out/", name))); }
};

TEST_F(FabricOutput, TheDatabaseHoldsWhatTheSnapshotDoesAndTheRises) {
    const ScriptedMellanox chips(fabric);
    fabric.node("h1").counters[0x12] = {{4, 2, 500}};
    clock.meanwhile.emplace_back([&] { fabric.node("h1").counters[0x12] = {{4, 2, 512}}; });
    check("all");
    const std::string text = saved("ibdiagnet2.db_csv");
    const fabric::Sweep database = files::parse_db_csv(text, "db").sweep;
    const fabric::Sweep snapshot = files::parse_fabric_snapshot(saved("snapshot.json"), "snapshot").sweep;
    ASSERT_EQ(database.ports.size(), 6U);
    for (const fabric::PortCounters& port : snapshot.ports) {
        const fabric::End end = port.end;
        EXPECT_EQ(database.find(end)->fields(), port.fields());
        EXPECT_EQ(database.find(end)->values(), port.values());
        EXPECT_EQ(database.topology->port(end).peer, snapshot.topology->port(end).peer);
        EXPECT_EQ(database.topology->mode_of(end), snapshot.topology->mode_of(end));
        EXPECT_EQ(database.topology->lid_of(end), snapshot.topology->lid_of(end));
        EXPECT_EQ(database.survey.ports.at(end).signal.module->serial,
                  snapshot.survey.ports.at(end).signal.module->serial);
        EXPECT_EQ(database.survey.nodes.at(end.node).general.firmware,
                  snapshot.survey.nodes.at(end.node).general.firmware);
    }
    const std::vector<std::string_view> rises =
        split(std::string_view(text).substr(text.find("START_PM_DELTA")), '\n');
    const std::vector<std::string_view> titles = split(rises.at(1), ',');
    const auto symbol_errors =
        static_cast<size_t>(std::ranges::find(titles, "SymbolErrorCounter") - titles.begin());
    EXPECT_EQ(join(std::span(rises).subspan(2, 6), " ",
                   [&](std::string_view row) { return split(row, ',').at(symbol_errors); }),
              "0 0 0 0 12 0");
}

TEST_F(FabricOutput, AFileWithoutDataIsSkippedAndSaidToBe) {
    files.write("out/ibdiagnet2.fdbs", "old");
    const Result result = check("only link-state interval 0");
    EXPECT_EQ(result.status, 0);
    EXPECT_EQ(result.err,
              "rdmastat: skipped partitions.txt: it needs 'partition', and a source with P_Key tables\n"
              "rdmastat: skipped ibdiagnet2.sm: no subnet manager is known\n"
              "rdmastat: skipped ibdiagnet2.fdbs (an older one stays), ibdiagnet2.mcfdbs, ibdiagnet2.slvl: "
              "they need 'routing', and a source with such tables\n");
    EXPECT_FALSE(std::filesystem::exists(files.path("out/ibdiagnet2.slvl")));
    EXPECT_EQ(run("fabric topology from " + files.path("out/ibdiagnet2.ibnetdiscover")).out,
              saved("topology.txt"));
}

TEST_F(FabricOutput, TheFilesOfIbdiagnetItselfAreLeftAlone) {
    files.write("out/ibdiagnet2.db_csv", "theirs");
    EXPECT_THAT(check("only link-state interval 0").err,
                HasSubstr("the folder holds the files of ibdiagnet itself"));
    EXPECT_EQ(saved("ibdiagnet2.db_csv"), "theirs");
    EXPECT_FALSE(std::filesystem::exists(files.path("out/ibdiagnet2.lst")));
    EXPECT_THAT(saved("nodes.txt"), HasSubstr("leaf"));
}

TEST_F(FabricOutput, NoInputIsWrittenOver) {
    check("all");
    const std::string plan = saved("topology.txt");
    const std::string snapshot = saved("snapshot.json");
    const std::string verdict = saved("check.txt");
    std::filesystem::create_symlink(files.path("out/topology.txt"), files.path("link"));
    std::filesystem::create_hard_link(files.path("out/topology.txt"), files.path("twin.html"));
    fabric.cable("leaf", "h3");
    for (const std::string& words :
         {"topology " + files.path("link"), "topology " + files.path("twin.html"),
          "from " + files.path("out/../out/snapshot.json"), "since " + files.path("out/snapshot.json")}) {
        const Result result = check(words);
        EXPECT_NE(result.status, 0);
        EXPECT_THAT(result.err, AllOf(HasSubstr("which this command reads"), HasSubstr("nothing was saved")));
    }
    EXPECT_THAT(run(cat("fabric snapshot ", files.path("link"), " from ", files.path("twin.html"))),
                fails_with("which this command reads as " + files.path("twin.html")));
    EXPECT_THAT(run(cat("fabric report ", files.path("twin.html"), " topology ", files.path("link"))).err,
                HasSubstr("which this command reads"));
    EXPECT_EQ(saved("topology.txt"), plan);
    EXPECT_EQ(saved("snapshot.json"), snapshot);
    EXPECT_EQ(saved("check.txt"), verdict);
}

TEST_F(FabricOutput, ABatchMayRenewWhatAnEarlierLineReadButNotItself) {
    const std::string file = files.path("now.json");
    const std::string lines =
        cat("fabric snapshot ", file, "\nfabric nodes from ", file, "\nfabric snapshot ", file, '\n');
    EXPECT_EQ(run("-b " + files.write("batch", lines)).status, 0);
    EXPECT_THAT(run("-b " + files.write("batch", "fabric snapshot " + files.path("batch"))),
                fails_with("which this command reads"));
}

TEST_F(FabricOutput, OnlyItsOwnFilesAreReplaced) {
    files.write("out/nodes.txt", "gpu01\n");
    const Result refused = check("interval 0 skip subnet-manager");
    EXPECT_EQ(refused.status, 3);
    EXPECT_THAT(refused.err, HasSubstr("will not write over nodes.txt in "));
    EXPECT_EQ(saved("nodes.txt"), "gpu01\n");
    EXPECT_EQ(std::distance(std::filesystem::directory_iterator(files.path("out")), {}), 1);

    std::filesystem::remove(files.path("out/nodes.txt"));
    for (const char* host : {"h3", "h4", "h5"}) {
        fabric.cable("leaf", host);
        EXPECT_EQ(check("interval 0 skip subnet-manager").status, 0);
        EXPECT_THAT(saved("nodes.txt"), HasSubstr(host));
    }
    files.write("out/topology.txt", saved("topology.txt") + "# as it should be\n");
    EXPECT_THAT(check("interval 0").err, HasSubstr("will not write over topology.txt in "));
}

TEST_F(FabricOutput, AFolderOfTheFirstVersionIsStillItsOwn) {
    check("all");
    std::filesystem::remove(files.path("out/.rdmastat-files"));
    fabric.cable("leaf", "h3");
    for (const char* words : {"only link-state", "only routing"}) EXPECT_EQ(check(words).status, 0) << words;
    EXPECT_THAT(saved("nodes.txt"), HasSubstr("h3"));
}

TEST_F(FabricOutput, TwinsCannotStandInFilesThatGoByGuid) {
    fabric.node("h2").guid = fabric.node("h1").guid;
    EXPECT_THAT(check("only link-state interval 0").err, HasSubstr("each node must have a GUID of its own"));
    EXPECT_FALSE(std::filesystem::exists(files.path("out/ibdiagnet2.db_csv")));
}

TEST_F(FabricOutput, ASwitchWithoutATableHidesNoOther) {
    fabric.cable("leaf", "spine");
    fabric.tamper = [&](Exchange& exchange) {
        if (exchange.attribute == 0x19 && fabric.nodes[exchange.node].description == "spine")
            exchange.is_lost = true;
    };
    const Result result = check("only routing interval 0");
    EXPECT_EQ(result.status, 3);
    EXPECT_EQ(run("fabric check only routing from " + files.path("out/snapshot.json")).status, 3);
    EXPECT_THAT(result.err, HasSubstr("ibdiagnet2.fdbs lacks the tables of spine"));
    EXPECT_THAT(saved("ibdiagnet2.fdbs"),
                HasSubstr("0x0001 : 001  : 01   : yes\n0x0002 : 000  : 00   : yes\n"));
}

TEST_F(FabricOutput, AFileServesAsFarAsItsDataGoes) {
    check("only routing");
    const std::string routes = saved("ibdiagnet2.fdbs");
    const std::string links = saved("links.txt");
    const std::string database = files.write("database", saved("ibdiagnet2.db_csv"));
    const std::string plain = files.write("plain", saved("topology.txt"));
    const std::string snapshot = files.write("snapshot", run("fabric snapshot - all").out);
    const auto from = [&](const std::string& path) {
        std::filesystem::remove_all(files.path("out"));
        fabric.history.clear();
        const Result result = check("all skip subnet-manager from " + path);
        EXPECT_TRUE(fabric.history.empty());
        EXPECT_EQ(result.status, 0) << result.out;
        return result.err;
    };
    EXPECT_THAT(from(snapshot), HasSubstr("skipped ibdiagnet2.mcfdbs, ibdiagnet2.slvl:"));
    EXPECT_EQ(saved("ibdiagnet2.fdbs"), routes);
    EXPECT_THAT(from(database), HasSubstr("skipped ibdiagnet2.fdbs,"));
    EXPECT_EQ(saved("links.txt"), links);
    EXPECT_THAT(from(plain),
                AllOf(HasSubstr("skipped counters.txt:"),
                      HasSubstr("skipped ibdiagnet2.db_csv, ibdiagnet2.lst: the states of the links")));
    EXPECT_THAT(saved("ibdiagnet2.net_dump"), Not(HasSubstr("ACT")));
}

// A ring of five switches, each with a host on port 1. Packets take two cables of the ring at most.
class CreditLoops : public ProgramTest {
protected:
    CreditLoops() {
        fabric_connector = fabric.connector();
        for (int n = 0; n < 5; ++n) fabric.cable(cat('h', n), cat("ring", n));
        for (int n = 0; n < 5; ++n) fabric.cable(cat("ring", n), cat("ring", (n + 1) % 5));
    }

    // The lanes of packets that come from a host, and of those that come from the ring.
    Result check(uint64_t entering, uint64_t passing) {
        fabric.tamper = [=](Exchange& exchange) {
            if (exchange.is_performance || exchange.attribute != 0x17) return;
            put(exchange.reply.bytes, 4, 2, 0x8000);
            put(exchange.reply.bytes, 64, 8, exchange.request[22] == 1 ? entering : passing);
        };
        return run("fabric check only credit-loop");
    }

    static auto says(int status, const std::string& words) {
        const auto unwrapped = [](const Result& result) { return join(split(result.out, '\n'), " "); };
        return AllOf(testing::Field(&Result::status, status), testing::ResultOf(unwrapped, HasSubstr(words)));
    }

    ScriptedFabric fabric{clock};
};

TEST_F(CreditLoops, TheTablesTellAsMuchAsTheyCan) {
    EXPECT_THAT(run("fabric check only credit-loop"), says(1, "holds if it all uses one VL"));
    EXPECT_THAT(check(0, 0), says(1, "holds whatever SLs"));
    EXPECT_THAT(check(0x2fffffffffffffff, 0x2222222222222222), says(1, "holds whatever SLs"));
    EXPECT_THAT(check(0x0123456701234567, 0x0123456701234567), says(1, "holds if its paths all have SL 0."));
    EXPECT_THAT(check(0x0002000000000000, 0x1112111111111111), says(1, "holds if its paths all have SL 3."));
    EXPECT_THAT(check(0x0100000000000000, 0x1011111111111111), says(0, "holds only for some mixes of SLs"));
    EXPECT_THAT(check(0, 0x1111111111111111), says(0, "OK: no findings"));
}

TEST_F(CreditLoops, ASnapshotIsJudgedAsItsFabricWas) {
    const std::string file = files.path("ring.json");
    for (const auto& [entering, passing] :
         {std::pair<uint64_t, uint64_t>{0, 0x1111111111111111}, {0x0002000000000000, 0x1112111111111111}}) {
        const Result live = check(entering, passing);
        ASSERT_EQ(run("fabric snapshot " + file + " tables").status, 0);
        EXPECT_EQ(run("fabric check only credit-loop from " + file), live);
    }
    std::string text = read_file(file);
    files.write("ring.json", text.replace(text.find(R"("pairs":"0000)"), 13, R"("pairs":"0009)"));
    EXPECT_THAT(run("fabric links from " + file), fails_with("is no switch's SL-to-VL table"));
}

TEST_F(CreditLoops, PortsWithOneLaneNeedNoTable) {
    fabric.tamper = [](Exchange& exchange) {
        if (!exchange.is_performance && exchange.attribute == 0x15) exchange.reply.bytes[64 + 43] = 0x10;
    };
    EXPECT_THAT(run("fabric check only credit-loop"), says(1, "holds whatever SLs"));
}

TEST_F(FabricOutput, RoutesWithoutACycleNeedNoLaneTables) {
    EXPECT_EQ(run("fabric check only credit-loop").status, 0);
    EXPECT_EQ(std::ranges::count(fabric.history, 0x17, &Exchange::attribute), 0);
}

}  // namespace
}  // namespace rdmastat::test
