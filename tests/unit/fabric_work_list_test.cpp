#include <algorithm>

#include "base/csv_reader.h"
#include "base/lines.h"
#include "base/text.h"
#include "output/table.h"
#include "tests/support/json.h"
#include "tests/support/scripted_mellanox.h"

namespace rdmastat::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

// h0, h1 and h2 are on the ports 1 to 3 of leaf, and spine on its port 4. The new pod is h7 and h8 on the
// ports 2 and 3 of pod, whose port 1 leads to spine/2.
class TwoPods : public FabricTest {
protected:
    using Chips = ScriptedMellanox;

    TwoPods() {
        fabric.cable("leaf", "spine");
        fabric.cable("pod", "spine");
        fabric.cable("h7", "pod");
        fabric.cable("h8", "pod");
        fabric.node("h0").is_master = true;
        chips.plant("pod/2", Chips::kModule, 544, "MT2203FT00002");
        chips.plant("h7", Chips::kModule, 544, "MT2203FT00002");
        chips.plant("pod/3", Chips::kModule, 544, "MT2203FT00003");
    }

    // These cells of each row, with | between them.
    static std::vector<std::string> cells_in(const std::string& csv, std::string_view wanted) {
        LineReader lines("the output", csv);
        const std::vector<std::string> titles = next_csv_row(lines, ',').value();
        std::vector<std::string> rows;
        while (const std::optional<std::vector<std::string>> row = next_csv_row(lines, ',')) {
            EXPECT_EQ(row->size(), titles.size());
            rows.push_back(join(split(wanted, ','), "|", [&](std::string_view title) {
                return row->at(static_cast<size_t>(std::ranges::find(titles, title) - titles.begin()));
            }));
        }
        return rows;
    }
    std::vector<std::string> cells(const std::string& words, std::string_view wanted) {
        return cells_in(run("fabric " + words + " --csv").out, wanted);
    }
    std::vector<std::string> faults(const std::string& words) {
        return cells("check " + words, "name,port,checks");
    }

    std::string plan(const std::string& rows) {
        return " topology " + files.write("plan.csv", "Switch,Port,Host,Host port,Rack,Cable id\n" + rows);
    }
    std::string snapshot() {
        EXPECT_EQ(run("fabric snapshot " + files.path("saved") + " cables").status, 0);
        return files.path("saved");
    }
    void damage(const std::string& port) { chips.plant(port, Chips::kBits, 192, 64, 720); }

    const std::string as_built = "pod,1,spine,2,R7,C1\npod,2,h7,1,R7,C2\npod,3,h8,1,R8,C3\n";
    Chips chips{fabric};
};

TEST_F(TwoPods, APodIsHeldToItsOwnPlan) {
    EXPECT_EQ(run("fabric check" + plan(as_built)).status, 1);
    EXPECT_EQ(run("fabric check pod only topology" + plan(as_built)),
              prints("OK: no findings; 1 check on 1 of 8 nodes and 3 of 7 links\n"));
    EXPECT_THAT(faults("h[7-8]" + plan(as_built)), IsEmpty());
    EXPECT_THAT(faults("pod" + plan("pod,1,spine,2\npod,2,h7,1\n")), ElementsAre("h8|1|topology"));
}

TEST_F(TwoPods, WhatIsMissingOfATargetIsFound) {
    EXPECT_THAT(faults("pod" + plan(as_built + "pod,4,h9,1\n")), ElementsAre("pod|4|topology"));
    EXPECT_THAT(faults("h[7-9]" + plan(as_built + "pod,4,h9,1\n")), ElementsAre("pod|4|topology"));
    EXPECT_THAT(faults("h7" + plan(as_built + "pod,4,h9,1\n")), IsEmpty());
    EXPECT_THAT(faults("pod" + plan(as_built + "pod,4,spine9,1\npod,5,spine9,2\n")),
                ElementsAre(HasSubstr("topology")));
    EXPECT_THAT(run("fabric check h[5-9]" + plan(as_built)), fails_with("name 'h[5-6,9]'", 3));
}

TEST_F(TwoPods, ACableThatBelongsInTheTargetIsFoundElsewhere) {
    const std::string words = plan("pod,1,spine,2\npod,2,h7,1\npod,3,h2,1\nleaf,3,h8,1\nleaf,4,spine,1\n");
    for (const char* target : {"pod", "h8", "h2", "leaf/3"})
        EXPECT_THAT(run(cat("fabric check ", target, words)).out, HasSubstr("swap the cables")) << target;
    EXPECT_EQ(run("fabric check h7" + words).status, 0);
}

TEST_F(TwoPods, UplinksThatThePlanLacksAreANote) {
    const Result result = run("fabric check pod" + plan("pod,2,h7,1\npod,3,h8,1\n"));
    EXPECT_EQ(result.status, 0);
    EXPECT_THAT(result.out, HasSubstr("not compared: 1 cable to spine,"));
}

TEST_F(TwoPods, ATargetHasTheFaultsOfBothEndsOfItsCablesAndNoOthers) {
    damage("h1");
    damage("h8");
    chips.plant("spine", Chips::kChip, 48, 16, 104 * 8ULL);
    EXPECT_THAT(faults("cables pod"), ElementsAre("h8|1|cable-ber"));
    EXPECT_THAT(faults("only cables leaf/2"), ElementsAre("h1|1|cable-ber"));
    EXPECT_THAT(faults("cables leaf/1"), IsEmpty());
    EXPECT_THAT(faults("cables spine"), ElementsAre("spine||temperature"));
}

TEST_F(TwoPods, WhatHurtsTheTargetFromElsewhereStays) {
    fabric.node("h1").description = "h7";
    EXPECT_THAT(faults(cat("target ", fabric.nodes[6].lid)), ElementsAre(HasSubstr("duplicate-description")));
    EXPECT_THAT(faults("h8"), IsEmpty());
    fabric.node("h0").is_master = false;
    EXPECT_THAT(faults("h8"), ElementsAre("||subnet-manager"));
}

TEST_F(TwoPods, ATargetThatCouldNotBeReadIsNotOk) {
    chips.tamper = [&](Exchange& exchange) {
        exchange.is_lost = exchange.is_lost ||
                           (exchange.request[1] == 0x0a && fabric.nodes[exchange.node].description == "pod");
    };
    EXPECT_EQ(run("fabric check cables h7").status, 3);
    EXPECT_EQ(run("fabric check cables h1").status, 0);
}

TEST_F(TwoPods, ATargetWithoutALinkIsNotOk) {
    const std::string since = " since " + snapshot();
    chips.tamper = [&](Exchange& exchange) {
        if (exchange.attribute == 0x15 && exchange.request[1] == 0x81 && exchange.request[23] == 3 &&
            fabric.nodes[exchange.node].description == "pod")
            put(exchange.reply.bytes, 64 + 32, 2, 0x0120);  // Down.
    };
    EXPECT_THAT(run("fabric check h8 only cable-ber" + since), fails_with("the target has no link", 3));
    EXPECT_THAT(cells("check h8 only link-state" + since, "name,port,serial,checks"),
                ElementsAre("pod|3|MT2203FT00003|link-state"));
}

TEST_F(TwoPods, AbbreviationsAndNumbersAreNoTargets) {
    EXPECT_EQ(run("fabric nodes sw"), run("fabric nodes switches"));
    EXPECT_THAT(run("fabric check interval 1 5"), fails_with("unexpected word '5'", 3));
    EXPECT_THAT(run("fabric report x.html pod"), fails_with("unexpected word 'pod'", 3));
}

TEST_F(TwoPods, ListingsTakeATarget) {
    EXPECT_EQ(column(run("-j fabric nodes pod,h[7-8] hosts").out, "", "node"), "h7 h8");
    EXPECT_THAT(cells("links pod", "name,port"), ElementsAre("pod|1", "pod|2", "pod|3"));
    EXPECT_THAT(cells("links h8", "name,port"), ElementsAre("pod|3"));
    EXPECT_THAT(cells("links spine/1 all", "name,port"), ElementsAre("leaf|4"));
    EXPECT_THAT(run("fabric links nobody"), fails_with("no node has"));
}

TEST_F(TwoPods, ASerialIsATarget) {
    chips.plant("spine", Chips::kLabel, 0, "MT2101X00077");
    damage("h7");
    for (const std::string& source : {std::string(), " from " + snapshot()}) {
        EXPECT_THAT(cells("cables mt2203ft00002" + source, "name,port"), ElementsAre("pod|2", "h7|1"));
        EXPECT_THAT(run("fabric cables MT2203FT00002" + source).out, HasSubstr("bias mA"));
        EXPECT_THAT(cells("counters MT2203FT00003" + source, "name,port"), ElementsAre("pod|3"));
        EXPECT_THAT(cells("links MT2203FT00003,h1" + source, "peer_name"), ElementsAre("h1", "h8"));
        EXPECT_THAT(cells("inventory MT2101X00077" + source, "name"), ElementsAre("spine"));
        EXPECT_THAT(faults("only cable-ber MT2203FT00002" + source), ElementsAre("h7|1|cable-ber"));
        EXPECT_THAT(faults("only cable-ber MT2203FT00003" + source), IsEmpty());
        EXPECT_THAT(run("fabric cables MT2203FT00009" + source), fails_with("no node has"));
    }
    EXPECT_EQ(run("fabric watch 1 1 target MT2203FT00002").status, 0);
    EXPECT_THAT(run("fabric watch 1 1 target MT2203FT00009"), fails_with("no node has"));
    fabric.history.clear();
    EXPECT_THAT(run("fabric cables leaf77"), fails_with("no node has"));
    EXPECT_TRUE(std::ranges::none_of(fabric.history, [](const Exchange& exchange) {
        return exchange.request[1] == 0x0a;
    })) << "a mistyped name costs no survey";
}

TEST_F(TwoPods, TheWorkListHasARowForEachCable) {
    EXPECT_THAT(faults("cables"), IsEmpty());
    chips.plant("pod/3", Chips::kBits, 192, 64, 7200);
    damage("h8");
    chips.plant("h8", Chips::kModule, 704, 16, 10);
    const Result result = run("fabric check pod cables --csv" + plan(as_built));
    EXPECT_EQ(result.status, 1);
    EXPECT_THAT(cells_in(result.out,
                         "name,port,peer_name,peer_port,serial,peer_serial,severity,checks,Rack,Cable id"),
                ElementsAre("pod|3|h8|1|MT2203FT00003|SN1|warning|cable-ber cable-light|R8|C3"));
    EXPECT_THAT(cells_in(result.out, "problem,what_to_do"),
                ElementsAre(AllOf(testing::StartsWith("its symbol BER is 1.0e-11"),
                                  HasSubstr("; at the peer: it receives -20.0"),
                                  Not(testing::ContainsRegex("BER.*BER")), HasSubstr("|Clean and reseat"))));
}

TEST_F(TwoPods, TheWorkListSaysWhereACableGoesAndReadsItsSerial) {
    EXPECT_THAT(
        cells("check pod only topology" + plan("pod,1,spine,2\npod,3,h7,1,R7,=C2\npod,2,h8,1,R8,C3\n"),
              "name,port,peer_name,serial,what_to_do,Cable id"),
        ElementsAre(testing::MatchesRegex(
            R"(pod\|2\|h7\|MT2203FT00002\|Swap the cables at pod/2 and pod/3.*\|'=C2)")));
}

TEST_F(TwoPods, AMissingLinkIsAtNeitherEnd) {
    for (const char* row : {"pod,5,spine,5\n", "spine,5,pod,5\n"})
        EXPECT_THAT(cells("check pod only topology" + plan(as_built + row), "problem"),
                    ElementsAre(testing::StartsWith("this link is missing")));
}

TEST_F(TwoPods, APlansTitleNeverHidesOneOfTheLists) {
    const std::string file = files.write("plan.csv", "Switch,Port,Host,Problem\npod,4,h9,bent\n");
    EXPECT_THAT(cells("check h9 only topology topology " + file, "problem,plan_Problem"),
                ElementsAre(testing::EndsWith("this node is missing|bent")));
}

TEST_F(TwoPods, ACheckThatFailsPrintsNoList) {
    const Result result = run("fabric check --csv from " + files.path("none"));
    EXPECT_THAT(result, fails_with("none", 3));
    EXPECT_EQ(result.out, "");
}

TEST_F(TwoPods, CablesAndInventoryAsCsv) {
    chips.plant("pod/3", Chips::kModule, 704 + 16, 16, 500);
    chips.plant("pod/3", Chips::kModule, 224, "=cmd,x  ");
    chips.refuse("h8", Chips::kBits, 0x14);
    EXPECT_THAT(cells("cables h8", "name,raw_ber,symbol_ber,lowest_rx_dbm,vendor,length_m"),
                ElementsAre("pod|1e-08|0|-3.01|'=cmd,x|20", "h8|||0|Mellanox|20"));
    chips.plant("h8", Chips::kGeneral, 608, 32, 10);
    EXPECT_THAT(cells("inventory pod,h8", "name,model,firmware,temperature_c,fan_rpm"),
                ElementsAre("pod|Quantum|31.2012.0068|55|6000 7000", "h8|ConnectX-6|31.2012.0010|55|"));
    EXPECT_THAT(cells("inventory", "name,checks"), testing::Contains("h8|firmware"));
}

TEST_F(TwoPods, CountersAsCsv) {
    EXPECT_THAT(cells("counters errors", "name"), IsEmpty());
    fabric.node("h7").counters[0x12] = {{4, 2, 5}, {7, 1, 255}};
    EXPECT_THAT(cells("counters errors", "name,peer_name,symbol_error,link_downed,saturated"),
                ElementsAre("h7|pod|5|255|link_downed"));
    clock.meanwhile.emplace_back([&] { fabric.node("h7").counters[0x12] = {{4, 2, 12}, {7, 1, 255}}; });
    EXPECT_THAT(cells("counters h7 interval 2", "symbol_error,link_downed,saturated,tx_gbps"),
                ElementsAre("7||link_downed|0"));
}

TEST(CsvCells, OnlyAPlainNumberMayStartWithAMinus) {
    EXPECT_EQ(output::csv_line({"-3.5", "-", "-1+1", "-1-1"}), "-3.5,'-,'-1+1,'-1-1\n");
}

}  // namespace
}  // namespace rdmastat::test
