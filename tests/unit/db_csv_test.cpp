#include <regex>

#include "base/text.h"
#include "files/fabric/fabric_file.h"
#include "files/ibdiagnet/db_csv_file.h"
#include "tests/support/program.h"

namespace rdmastat::test {
namespace {

using fabric::End;

// The nodes of the sample, as they are sorted.
constexpr uint32_t kSampleLeaf = 0, kSampleGpu1 = 1, kSampleGpu2 = 2;

std::string sample_database(const std::string& pattern = "^$", const std::string& replacement = "") {
    return std::regex_replace(read_file(RDMASTAT_SOURCE_DIR "/tests/fuzz/corpus/db_csv_files/small"),
                              std::regex(pattern), replacement);
}

fabric::Sweep sample_sweep(const std::string& pattern = "^$", const std::string& replacement = "") {
    return files::parse_db_csv(sample_database(pattern, replacement), "db").sweep;
}

std::string database_refusal(const std::string& text) {
    try {
        files::parse_db_csv(text, "db");
        return "none";
    } catch (const Error& error) {
        return error.what();
    }
}

std::string counters_at(const fabric::Sweep& sweep, End end) {
    return join(sweep.find(end)->readings(), " ", [](const Reading& reading) {
        return cat(reading.name, '/', reading.bits, '=', reading.value);
    });
}

TEST(DbCsv, ItGivesNodesPortsAndLinks) {
    const fabric::Sweep sweep =
        files::load_counters(Scratch().write("db", sample_database()), {{0xa2, "mapped"}});
    const fabric::Topology& topology = *sweep.topology;
    EXPECT_EQ(join(topology.nodes, ",", &fabric::Node::name), "leaf1,gpu1 mlx5_0,mapped");
    EXPECT_EQ(topology.port({kSampleLeaf, 2}).peer, (End{kSampleGpu2, 1}));
    EXPECT_EQ(topology.mode_of({kSampleLeaf, 1})->text(), "4xNDR");
    EXPECT_EQ(topology.mode_of({kSampleLeaf, 2})->text(), "2xHDR");
    EXPECT_EQ(topology.mode_of({kSampleLeaf, 3}), std::nullopt);
    EXPECT_EQ(topology.lid_of({kSampleLeaf, 3}), 2);
    EXPECT_EQ(topology.port({kSampleGpu1, 1}).guid, 0xb1U);
    EXPECT_EQ(topology.master, 0xa1U);
    EXPECT_TRUE(topology.gaps.empty());
    EXPECT_EQ(sweep.origin.time, 1709294400);

    const mad::PortInfo& host = *topology.port({kSampleGpu1, 1}).info;
    const mad::PortInfo& leaf = *topology.port({kSampleLeaf, 2}).info;
    EXPECT_EQ(best_common_mode(host, leaf).text(), "4xNDR");
    EXPECT_EQ(cat(*host.mtu(), ' ', *host.virtual_lanes(), ' ', *host.physical_state_name()),
              "4096 2 LinkUp");
    EXPECT_TRUE(host.has_manager && host.has_extended_info && !host.enforces_partitions);
    EXPECT_TRUE(leaf.enforces_partitions && !topology.port({kSampleGpu2, 1}).info->has_manager);
}

TEST(DbCsv, EachSpeedHasItsMask) {
    for (const auto& [mask, mode] : {std::pair{"4", "4xQDR"},
                                     {"65540", "4xFDR10"},
                                     {"260", "4xFDR"},
                                     {"512", "4xEDR"},
                                     {"16777216", "4xXDR"},
                                     {"131076", "4x?"}})
        EXPECT_EQ(sample_sweep("2052", mask).topology->mode_of({kSampleLeaf, 1})->text(), mode);
}

TEST(DbCsv, TheWiderCounterCountsAndAnAbsentOneIsNotZero) {
    const fabric::Sweep sweep = sample_sweep();
    EXPECT_EQ(counters_at(sweep, {kSampleLeaf, 1}),
              "port_xmit_data/64=123456789012 symbol_error/64=70000 link_downed/8=2");
    EXPECT_EQ(counters_at(sweep, {kSampleLeaf, 2}),
              "port_xmit_data/32=100 symbol_error/16=7 link_downed/8=0 port_rcv_errors/16=0 "
              "error_detection_counter_lane1/16=5");
    EXPECT_EQ(sweep.find({kSampleGpu2, 1}), nullptr);

    const fabric::Sweep bare = sample_sweep("_PM_INFO", "_OTHER");
    EXPECT_TRUE(bare.ports.empty());
    EXPECT_EQ(bare.groups, 0U);
}

TEST(DbCsv, ItGivesHardwareAndCables) {
    const fabric::Survey survey = sample_sweep().survey;
    EXPECT_EQ(survey.given_topics(), fabric::kHardwareTopics | fabric::kModules);
    ASSERT_EQ(survey.nodes.size(), 1U);
    const fabric::Hardware& leaf = survey.nodes.at(kSampleLeaf);
    EXPECT_EQ(cat(*leaf.general.firmware, ' ', *leaf.general.psid, ' ', *leaf.label.serial),
              "31.2012.0108 MT_0000000577 SN51");
    EXPECT_EQ(leaf.temperature.now, 61);
    EXPECT_EQ(join(leaf.fans, " ", [](const fabric::Fan& fan) { return cat(fan.number, '=', *fan.rpm); }),
              "1=6100 2=0");
    ASSERT_EQ(survey.ports.size(), 1U);
    const Module& module = *survey.ports.at({kSampleLeaf, 1}).signal.module;
    EXPECT_EQ(module.vendor, "Cables, Inc.");
    EXPECT_EQ(module.length_m, 1.5);
    EXPECT_EQ(module.temperature, 42);
}

TEST(DbCsv, WhatItLacksIsAGap) {
    const auto gaps_of = [](const fabric::Sweep& sweep, const fabric::Gaps& gaps) {
        return join(gaps, "; ", [&](const fabric::Gap& gap) {
            return cat(sweep.topology->name_of(gap.where), ": ", gap.message);
        });
    };
    const fabric::Sweep no_lid = sample_sweep(",1,1,3,", ",1,1,N/A,");
    EXPECT_EQ(gaps_of(no_lid, no_lid.topology->gaps), "gpu2 mlx5_0/1: the file lacks its PortInfo");
    const fabric::Sweep spoilt = sample_sweep("\"Cables, Inc.\"", "Cables, Inc.");
    EXPECT_EQ(gaps_of(spoilt, spoilt.survey.gaps), "leaf1/0: a row of CABLE_INFO has 9 cells for 8 columns");
    EXPECT_EQ(spoilt.survey.nodes.size(), 1U);
}

using DbCsvCheck = ProgramTest;

TEST_F(DbCsvCheck, ItIsJudgedAsFarAsItsDataGoes) {
    const auto check = [&](std::string_view words, const std::string& text) {
        return run(cat("-j fabric check ", words, " from ", files.write("db", text)));
    };
    const Result all = check("all threshold symbol_error=100", sample_database());
    EXPECT_EQ(all.status, 2);
    EXPECT_THAT(all.out, AllOf(HasSubstr("it runs at 2X, but both ends have 4X"), HasSubstr("it runs at HDR"),
                               HasSubstr("symbol_error is 70000"), HasSubstr("fan 2 stands still"),
                               HasSubstr("the file has no counters of it")));
    for (const char* name : {"cable-light", "cable-temperature", "reboot", "routing"})
        EXPECT_EQ(check(cat("only ", name), sample_database()).status, 3) << name;
    EXPECT_EQ(check("only link-state", sample_database()).status, 0);
    EXPECT_THAT(check("only link-state", sample_database("0x0+51,2,0x0+a2,1\n")).out,
                HasSubstr("does not know the node at the other end"));
    EXPECT_THAT(check("only saturated", sample_database("4129,713", "53001,713")).out,
                Not(HasSubstr("no counters")));
}

TEST(DbCsv, HowItWasSavedDoesNotMatter) {
    const std::string clean = files::db_csv_text(sample_sweep(), nullptr, {});
    for (const auto& [pattern, replacement] : {std::pair{"\n", "\r\n"},
                                               {"\n", "\r"},
                                               {",(?! Inc)", ";"},
                                               {",(?! Inc)", "\t"},
                                               {",(?! Inc)", " , "},
                                               {"\n", ",,\n,,\n"},
                                               {"^#", "\xEF\xBB\xBFTitle\n#"},
                                               {",713", ",\"713\""},
                                               {"START_LINKS", "\"start_links\""},
                                               {"PortState", "PORTSTATE"}}) {
        EXPECT_TRUE(files::is_db_csv(sample_database(pattern, replacement))) << replacement;
        EXPECT_EQ(files::db_csv_text(sample_sweep(pattern, replacement), nullptr, {}), clean) << replacement;
    }
    EXPECT_FALSE(files::is_db_csv("Switch 36 \"START_NODES\"\n"));
    for (const char* cell : {R"("a "b" c")", R"("a ""b"" c")", R"(a \x22b\x22 c)"})
        EXPECT_EQ(sample_sweep("\"gpu1 mlx5_0\"", cell).topology->nodes[1].description, "a \"b\" c");
}

TEST(DbCsv, ADamagedFileIsRefusedWithThePlace) {
    for (const auto& [pattern, replacement, message] :
         {std::tuple{"END_CABLE_INFO", "",
                     "db:62: the section 'CABLE_INFO' has no end; is the file cut short?"},
          {"_LINKS", "_OTHER", "db has no section LINKS; is it cut short?"},
          {"_TEMP_SENSING", "_FANS_SPEED", "db:56: the section FANS_SPEED stands twice"},
          {",LID,", ",Other,", "db:12: PORTS has no column LID"},
          {",MSMLID,", ",LID,", "db:12: PORTS has two columns LID"},
          {",54002,", ",", "db:8: a row of NODES has 7 cells for 8 columns"},
          {"U1\",3,2", "U1\",3,4", "db:8: NodeType '4' in NODES is not 1, 2 or 3"},
          {"a2,0x0+a2,0x", "a2,0xa1,0x", "db:7: NodeGUID '0x00000000000000a1' in NODES stands twice"},
          {"51,2,0x0+a2", "51,2,0xa3", "db:29: NodeGuid2 '0xa3' in LINKS is not in NODES"},
          {"51,2,0x0+a2", "51,4,0xa2", "db:29: PortNum1 '4' in LINKS is no port of 'leaf1'"},
          {"51,2,0x0+a2", "51,1,0xa2",
           "db:29: leaf1/1 leads to gpu2 mlx5_0/1, but another line says otherwise"},
          {"51,3,0,2", "51,2,0,2", "db:18: leaf1/2 stands twice in PORTS"},
          {"123456789012", "1.23457E+11",
           "db:34: PortXmitDataExtended '1.23457E+11' in PM_INFO is not a whole number"}})
        EXPECT_EQ(database_refusal(sample_database(pattern, replacement)), message);
}

TEST(DbCsv, ItHasLimits) {
    std::string nodes;
    for (unsigned n = 1; n <= 2000; ++n) append(nodes, "s,254,2,0,", 0x1000 + n, ",0,0,0\n");
    EXPECT_THAT(database_refusal(sample_database("END_NODES\n", nodes + "END_NODES\n")),
                HasSubstr("500,000 ports"));
}

TEST(DbCsv, WhatIsWrittenIsReadBackEqual) {
    const std::string hostile = "=a,\"b\"\n{\\x41}\x1b\xff ";
    const fabric::Sweep first = sample_sweep("gpu1 mlx5_0", R"(\x3da,""b""\x0a{\x5cx41}\x1b\xff )");
    const std::string text = files::db_csv_text(first, nullptr, {});
    const fabric::Sweep second = files::parse_db_csv(text, "db").sweep;
    EXPECT_EQ(second.topology->nodes[1].description, hostile);
    EXPECT_THAT(text, HasSubstr(R"("\x3da\x2c\x22b\x22\x0a\x7b\x5cx41\x7d\x1b\xff ",2,1,N/A,N/A,)"));
    for (const fabric::PortCounters& port : first.ports)
        EXPECT_EQ(counters_at(second, port.end), counters_at(first, port.end));
    EXPECT_EQ(files::db_csv_text(second, nullptr, {}), text);
    EXPECT_EQ(second.origin.time, first.origin.time);
}

}  // namespace
}  // namespace rdmastat::test
