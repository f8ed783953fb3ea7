#include <regex>
#include <string>

#include "base/text.h"
#include "files/fabric/fabric_file.h"
#include "files/gzip.h"
#include "files/ibdiagnet/link_lists.h"
#include "files/limits.h"
#include "tests/support/program.h"

namespace rdmastat::test {
namespace {

// The samples are of one fabric.
class IbdiagnetFolder : public ProgramTest {
protected:
    static std::string sample(std::string_view name, const std::string& pattern = "^$",
                              const std::string& replacement = "") {
        return std::regex_replace(read_file(cat(RDMASTAT_SOURCE_DIR "/tests/fuzz/corpus/", name)),
                                  std::regex(pattern), replacement);
    }
    static std::string database(const std::string& pattern = "^$", const std::string& replacement = "") {
        return sample("db_csv_files/whole", pattern, replacement);
    }
    static std::string packed(std::string_view text) { return files::Gzip().compress(text, true); }

    Result from(std::string_view words, const std::string& text) {
        return run(cat(words, " from ", files.write("file", text)));
    }
    Result with_cables(std::string_view words, const std::string& pattern = "^$",
                       const std::string& replacement = "") {
        files.write("run/ibdiagnet2.db_csv", database());
        files.write("run/ibdiagnet2.cables", sample("cables_files/small", pattern, replacement));
        return run(cat(words, " from ", files.path("run")));
    }
    std::string links_in(const std::string& text) {
        const Result result = from("fabric links", text);
        return result.out + result.err;
    }
};

TEST_F(IbdiagnetFolder, TheTimeAndTheUptimesAreRead) {
    const fabric::SavedFabric file = files::parse_fabric(database(), "db");
    EXPECT_EQ(file.sweep.origin.time, 1709294400);
    EXPECT_EQ(file.sweep.survey.nodes.at(0).general.uptime, 86400U);
    EXPECT_EQ(files::parse_fabric(sample("topology_files/net_dump"), "dump").sweep.origin.time, 1709294400);
}

TEST_F(IbdiagnetFolder, WhatRoseDuringTheRunIsJudged) {
    const Result quiet = from("fabric check", database());
    EXPECT_EQ(quiet.status, 0);
    EXPECT_THAT(quiet.out, HasSubstr(": change, retries"));
    const std::string rising = database("0,0,289,0", "0,4000,289,0");
    EXPECT_THAT(from("fabric check", rising).out,
                AllOf(HasSubstr("gpu2"), HasSubstr("symbol_error rose by 4000 in 10")));
    EXPECT_EQ(from("fabric check only counter increase symbol_error=500/s", rising).status, 0);
    EXPECT_NE(from("fabric check only counter increase symbol_error=300/s", rising).status, 0);
    EXPECT_THAT(from("fabric check", database("0,0,289,0", "3,0,289,0")).out,
                HasSubstr("link_downed rose by 3"));
    for (const char* unknown : {"0,ERR,289,-1", "0,-7,289,18446744073709551609"})
        EXPECT_EQ(from("fabric check", database("0,0,289,0", unknown)).status, 3) << unknown;
    EXPECT_THAT(from("fabric check increase symbol_error=1", database("_PM_DELTA", "_OTHER")),
                fails_with("needs two samples", 3));
}

TEST_F(IbdiagnetFolder, EachPortHasItsOwnTick) {
    const fabric::SavedFabric file = files::parse_fabric(database(), "db");
    EXPECT_EQ(file.sweep.ports.at(0).tick, 31);
    EXPECT_EQ(file.sweep.ports.at(1).tick, std::nullopt);
}

TEST_F(IbdiagnetFolder, ManagersAreListedAndJudged) {
    EXPECT_THAT(from("fabric sm", database()).out,
                testing::ContainsRegex("master +12 .*leaf1/0\nstandby +5 .*gpu2"));
    EXPECT_THAT(from("fabric check", database("900,2,", "900,3,")).out,
                HasSubstr("2 subnet managers are master"));
    EXPECT_THAT(from("fabric check", database(".*,900,2,5\n")).out, HasSubstr("the file lacks its SMInfo"));
}

TEST_F(IbdiagnetFolder, NoKeyReachesAnyOutput) {
    std::string all;
    for (const std::string& text :
         {database(), database("Sm_Key,ActCount,SmState", "SmState,ActCount,Sm_Key"),
          database("GUID,Sm_Key", "Sm_Key,GUID"), database("(0x0+5ec2e7),52000,3,12", "0,1,3,$1"),
          database("[^]*(START_SM_INFO)", "$1")}) {
        for (const std::string& words : {cat("-j fabric sm"), cat("fabric snapshot - all"),
                                         "-d fabric check all output " + files.path("out")}) {
            const Result result = from(words, text);
            append(all, result.out, result.err);
        }
        for (const char* name : {"ibdiagnet2.db_csv", "ibdiagnet2.sm", "snapshot.json"})
            all += read_file(files.path(cat("out/", name)));
    }
    EXPECT_THAT(all, AllOf(HasSubstr("START_SM_INFO"), HasSubstr("a row of SM_INFO"),
                           Not(HasSubstr("5ec2e7")), Not(HasSubstr(cat(0x5ec2e7)))));
}

TEST_F(IbdiagnetFolder, PartitionsAreJudged) {
    const auto check = [&](const std::string& text) { return from("fabric check only partition", text); };
    EXPECT_EQ(check(database()).status, 0);
    EXPECT_THAT(check(database(".*51,1,0,1,0x0012,0\n")).out, HasSubstr("only the adapter has 0x0012"));
    const std::string unread = database(".*51,2,0,0,0x7fff,1\n");
    EXPECT_THAT(check(unread).out, HasSubstr("the file lacks its P_Key table"));
    EXPECT_EQ(check(std::regex_replace(unread, std::regex("51,32"), "51,0")).status, 0);
}

TEST_F(IbdiagnetFolder, NodesShowVirtualPortsAndAdaptiveRouting) {
    EXPECT_THAT(
        from("-d fabric nodes", database()).out,
        testing::ContainsRegex(
            "leaf1 +static +none\n.*spine: 1 +adaptive +none\n.*gpu1 mlx5_0 +0x0+f1\n.*gpu2 mlx5_0 +none"));
    EXPECT_THAT(from("-j fabric nodes", from("fabric snapshot -", database()).out).out,
                HasSubstr("\"adaptive_routing\":true"));
    EXPECT_THAT(from("fabric nodes", database("_AR_INFO", "_OTHER")).out, Not(HasSubstr("static")));
}

TEST_F(IbdiagnetFolder, ModulesAreReadAsFarAsTheyAreReadings) {
    EXPECT_EQ(with_cables("fabric check only cable-light,cable-temperature").status, 0);
    const fabric::Survey survey = files::load_fabric(files.path("run"), {}).sweep.survey;
    ASSERT_EQ(survey.ports.size(), 3U);
    const Module& optical = *survey.ports.at({0, 1}).signal.module;
    EXPECT_EQ(cat(*optical.vendor, ' ', *optical.part, ' ', *optical.serial), "Lights OPT-1 SN-A");
    EXPECT_EQ(join(optical.lanes, " ",
                   [](const Module::Lane& lane) { return lane.rx_dbm ? compact(*lane.rx_dbm) : "none"; }),
              "2 none -2");
    EXPECT_EQ(optical.rx_limits->low, -6);
    EXPECT_EQ(optical.temperature_limits->low, -5);
    const Module& copper = *survey.ports.at({0, 2}).signal.module;
    EXPECT_TRUE(copper.kind == Module::Kind::kCopper && copper.length_m == 2 && !copper.temperature);

    EXPECT_THAT(with_cables("fabric check cables", "65534", "65496").out, HasSubstr("receives -40.0 dBm"));
    EXPECT_THAT(with_cables("fabric check cables", "58C", "85C").out, HasSubstr("above its limit of 80"));
    EXPECT_EQ(
        with_cables("fabric check only cable-light", "Power: .*", "Power: -999.999 mW, 0.000 dBm").status, 3);
    EXPECT_THAT(with_cables("-j fabric cables", "PER\n").out,
                AllOf(HasSubstr("DAC-2"), Not(HasSubstr("SN-COP"))));
    EXPECT_EQ(with_cables("fabric cables", "\n", " \r\n"), with_cables("fabric cables"));
    const Result spoilt = with_cables("-j fabric cables", "Port=2", "Port=x");
    EXPECT_THAT(spoilt.out, AllOf(HasSubstr("SN-A"), Not(HasSubstr("DAC-2"))));
    EXPECT_THAT(spoilt.err, HasSubstr("not read"));
}

TEST_F(IbdiagnetFolder, ModulesOfAnotherRunSaySoAndHaveNoLight) {
    const auto older = [&](std::string_view words) {
        return with_cables(words, "03-01([^]*)65534", "02-14$0165496");
    };
    EXPECT_THAT(older("fabric cables").err, HasSubstr("16 days older than the rest"));
    EXPECT_THAT(older("-j fabric cables").out, HasSubstr("SN-A"));
    const Result check = older("fabric check all");
    EXPECT_EQ(check.status, 0);
    EXPECT_THAT(check.out, AllOf(HasSubstr("16 days older"), HasSubstr("cable-light")));
    EXPECT_THAT(from("fabric cables", older("fabric snapshot - all").out).err, HasSubstr("16 days older"));
    EXPECT_THAT(
        older("fabric check --csv topology " + files.write("plan.csv", "Switch,Port,Host\nleaf1,1,gpu9\n"))
            .err,
        HasSubstr("16 days older"));
    EXPECT_THAT(older("fabric cables").out, AllOf(HasSubstr("SN-A"), Not(HasSubstr("raw BER"))));
    EXPECT_THAT(older("fabric check").out, Not(HasSubstr("older than")));
    EXPECT_THAT(with_cables("fabric cables").err, Not(HasSubstr("the modules are from")));
}

TEST_F(IbdiagnetFolder, TheFileThatTellsTheMostIsTaken) {
    const auto links = [&] { return run("fabric links from " + files.path("run")); };
    files.write("run/inner/ibdiagnet2.db_csv", database());
    EXPECT_THAT(links(), fails_with("try " + files.path("run/inner")));
    files.write("run/site.net_dump.gz", packed(sample("topology_files/net_dump")));
    EXPECT_EQ(links().out, links_in(database()));
    files.write("run/a.db_csv", database("gpu2", "other"));
    EXPECT_THAT(links().out, HasSubstr("other"));
    files.write("run/b.db_csv", database());
    EXPECT_THAT(links(), fails_with("several runs"));
    EXPECT_THAT(from("fabric links", "# This database file was automatically generated by IBDIAG\n" +
                                         sample("cables_files/small")),
                fails_with("give its folder"));
}

TEST_F(IbdiagnetFolder, TheListsOfLinksAgreeWithTheDatabase) {
    const std::string labelled = links_in(database());
    EXPECT_THAT(labelled, HasSubstr("leaf1/3 [2] "));
    EXPECT_EQ(links_in(sample("topology_files/net_dump")), labelled);
    EXPECT_EQ(links_in(sample("topology_files/lst")), links_in(database("_PORT_HIERARCHY_INFO", "_OTHER")));
    EXPECT_THAT(from("fabric links down", sample("topology_files/net_dump")).out,
                testing::ContainsRegex("leaf1/4 .*Polling"));
    for (const char* name : {"topology_files/net_dump", "topology_files/lst"}) {
        EXPECT_EQ(from("fabric check", sample(name)).status, 0) << name;
        EXPECT_THAT(from("fabric check", sample(name, "ACT", "INI")).out, HasSubstr("[link-state]")) << name;
        EXPECT_EQ(
            run(cat("fabric diff ", files.write("a", sample(name)), ' ', files.write("b", database()))).out,
            "No changes.\n");
    }
}

TEST_F(IbdiagnetFolder, WhatIsWrittenHasTheShapeThatIsRead) {
    const auto without_comments = [](const std::string& text) {
        return std::regex_replace(text, std::regex("^(#.*\n|\n)*"), "");
    };
    ASSERT_NE(
        from("fabric check all output " + files.path("out"), database("0,0,289,0", "0,4000,289,0")).status,
        3);
    EXPECT_EQ(read_file(files.path("out/ibdiagnet2.lst")), without_comments(sample("topology_files/lst")));
    const std::string dump = sample("topology_files/net_dump", "B24D0F0/0/0/1", "1         ");
    EXPECT_EQ(files::net_dump_text(files::parse_fabric(dump, "dump").topology(), 0),
              cat(files::kOwnComment, '\n',
                  std::regex_replace(without_comments(dump), std::regex("Mellanox"), "N/A")));
    for (const char* name : {"", "ibdiagnet2.net_dump"})
        EXPECT_EQ(run("fabric links from " + files.path("out/") + name).out, links_in(database())) << name;
    EXPECT_THAT(read_file(files.path("out/ibdiagnet2.ibnetdiscover")),
                AllOf(HasSubstr("[2](1/2)\t"), HasSubstr("[1](1)(a1) ")));
    EXPECT_EQ(run("fabric sm from " + files.path("out")), from("fabric sm", database()));
    EXPECT_THAT(run("fabric check partition from " + files.path("out")).out,
                AllOf(HasSubstr("rose by 4000 in 10"), Not(HasSubstr("partition"))));
}

TEST_F(IbdiagnetFolder, TheNetDumpOfVersionOneListedAdaptersToo) {
    const std::string dump = sample("topology_files/net_dump");
    const std::string adapter =
        "\n\"gpu2 mlx5_0\", N/A, 0xa2, LID 4\n"
        "  1 : 1 : ACT : LINK UP : 5 : 4x : 50 : N/A : N/A : 0x51 : 1/2 : 1 : \"leaf1\"\n";
    EXPECT_EQ(from("fabric nodes", dump + adapter), from("fabric nodes", dump));
    EXPECT_EQ(links_in(dump + adapter), links_in(dump));
}

TEST_F(IbdiagnetFolder, AListThatIsCutShortIsRefused) {
    const char* const dump = "topology_files/net_dump";
    for (const std::string& text :
         {sample(dump, "\n\"spine[^]*"), sample(dump, "  3 .*\n$"), sample(dump, "1\"\n$"),
          sample(dump, ", LID 2[^]*"), sample("topology_files/lst", "0\n$"),
          sample("topology_files/lst", " PN:03 \\} PHY.*\n$"),
          "# generated by IBDIAG\n# File created at : noon\n" + sample("topology_files/lst")})
        EXPECT_THAT(from("fabric links", text), fails_with("cut short")) << text;
}

TEST_F(IbdiagnetFolder, ADumpIsReadAsItReachesATicket) {
    for (const char* name : {"db_csv_files/whole", "topology_files/net_dump", "topology_files/lst",
                             "topology_files/mixed", "topology_files/iblinkinfo", "topology_files/ports"}) {
        const std::string text = sample(name);
        const std::string clean = links_in(text);
        ASSERT_THAT(clean, HasSubstr("PEER")) << name;
        for (const std::string& copy :
             {packed(text), packed(text.substr(0, 99)) + packed(text.substr(99)),
              "\xEF\xBB\xBF" + sample(name, "\n", "\r\n"),
              "[admin@mgmt ~]$ sudo dump\n[sudo] password for admin:\n" + text + "[admin@mgmt ~]$ ",
              "Switch dump of Monday\nbash-5.1$ X=1 dump\n" + text +
                  "\x1b[01;32mroot@mgmt\x1b[00m:~# exit\nlogout\n"})
            EXPECT_EQ(links_in(copy), clean) << name << copy;
    }
    EXPECT_EQ(links_in(sample("topology_files/net_dump", "  ", "\xC2\xA0 ")), links_in(database()));
    EXPECT_THAT(from("fabric links", sample("topology_files/mixed") + "Swich 36 leaf # new\n"),
                fails_with("expected a node"));
}

TEST_F(IbdiagnetFolder, WhatCannotBeUnpackedSaysWhy) {
    const std::string whole = packed(database());
    EXPECT_THAT(from("fabric links", whole.substr(0, whole.size() - 1)), fails_with("cut short or damaged"));
    EXPECT_THAT(from("fabric links", packed(std::string(257, '\0') + "ustar")), fails_with("is an archive"));
    const std::string megabyte = packed(std::string(1 << 20, '\n'));
    std::string endless;
    for (size_t bytes = 0; bytes <= files::kMostFileBytes; bytes += 1 << 20) endless += megabyte;
    EXPECT_THAT(from("fabric links", endless), fails_with("unpacks to more than the limit of 128 MiB"));
    std::string prose;
    for (int line = 0; line <= 1000; ++line) prose += "some words\n";
    EXPECT_THAT(from("fabric links", prose), fails_with("limit of 1,000 lines"));
}

}  // namespace
}  // namespace rdmastat::test
