#include "files/fabric/topology_file.h"

#include <regex>

#include "base/text.h"
#include "fabric/compare/comparison.h"
#include "files/fabric/fabric_file.h"
#include "tests/support/scripted_fabric.h"

namespace rdmastat::test {
namespace {

fabric::Topology topology_in(std::string text, const std::string& name) {
    return files::parse_fabric(std::move(text), name).topology();
}

class TopologyFile : public FabricTest {
protected:
    Result compare(const std::string& text) {
        return run("fabric check only topology topology " + files.write("net", text));
    }
    std::string edited(const std::string& pattern, const std::string& replacement) {
        return std::regex_replace(run("fabric topology").out, std::regex(pattern), replacement);
    }
};

TEST_F(TopologyFile, IsReadAsPeopleSaveIt) {
    const std::string clean = run("fabric topology").out;
    for (const std::string& text :
         {edited("\n", "\r\n"), edited("\n", "\r"), edited("\n", " \n\n  "), edited("\t", " "),
          "\xEF\xBB\xBF" + clean, upper_case(clean), lower_case(clean), edited("\n$", ""),
          edited("\n[a-z]+=.*", ""), run("-j fabric topology").out})
        EXPECT_EQ(compare(text), prints("OK: no findings; 1 check on 4 nodes and 3 links\n")) << text;
}

TEST_F(TopologyFile, APlanMayHaveNamesAlone) {
    EXPECT_EQ(compare("Switch 8 \"leaf\"\n[1] \"h0\"[1]\n[2] \"h1\"[1]\n[3] \"h2\"[1]\nHca 1 \"h0\"\nHca 1 "
                      "\"h1\"\nHca 1 \"h2\"\n")
                  .status,
              0);
}

TEST_F(TopologyFile, DifferencesAreNamed) {
    EXPECT_THAT(compare(edited("4xHDR", "4xNDR")).out,
                HasSubstr("it runs at 4xHDR, and the file says 4xNDR"));
    EXPECT_THAT(compare(edited("0102", "0999")).out, HasSubstr("h1/1 (to leaf/2): it was replaced"));
    const std::string before = run("fabric topology").out;
    fabric.cable("h1", "leaf");
    fabric.cable("h9", "leaf");
    EXPECT_THAT(compare(before).out, AllOf(HasSubstr("leaf/4 (to h1/2): this link is not"),
                                           HasSubstr("h9/1 (to leaf/5): this node is not")));
}

TEST_F(TopologyFile, AllThatItSaysIsKept) {
    const std::string text = edited("lmc 0", "lmc 2");
    const fabric::Topology read = topology_in(text, "net");
    EXPECT_EQ(files::topology_text(read, fabric::SwitchInfos(read.nodes.size())), text);
    const fabric::Node node =
        topology_in(
            "vendid=0x2c9\ndevid=0xd2f2\nSwitch 2 \"a\" # \"19\" rack\" enhanced port 0 lid 7\n[1] \"a\"[2]",
            "net")
            .nodes[0];
    EXPECT_EQ(std::tuple(node.description, node.info.vendor, node.info.device, node.has_enhanced_port_zero),
              std::tuple("19\" rack", 0x2c9U, 0xd2f2, true));
}

TEST_F(TopologyFile, ASpeedIsComparedOrRefused) {
    const auto status_with = [&](const std::string& at_switch, const std::string& at_host) {
        return compare(cat("Switch 8 \"leaf\" # in rack \"A3\"\n[1] \"h0\"[1] # ", at_switch,
                           "\n[2] \"h1\"[1]\n[3] \"h2\"[1]\nCa 1 \"h1\"\nCa 1 \"h2\"\nCa 1 \"h0\"\n[1] "
                           "\"leaf\"[1] # ",
                           at_host))
            .status;
    };
    const std::map<int, std::vector<std::string>> cases = {
        {0,
         {"4xHDR", "hdr", "4 x HDR, 3 m", "HDR200", "200G", "200 Gb/s", "4X 53.125 Gbps", "x4", "lid 7 ?x?",
          "4x???", "\"an NDR host\" lid 4 4xHDR s=4 w=2", "0x12 to the 3rd rack"}},
        {1,
         {"4x NDR", "NDR", "(4xNDR)", "4xNDR cable \"A7\"", "\"A\" XDR \"B\"", "4XDR", "HDR100", "2x",
          "400Gbps", "FDR-10"}},
        {3, {"4xNRD", "NRD", "GDR", "3xHDR", "HDR300", "4xHDR100", "EDR or HDR", "4x25G"}}};
    for (const auto& [status, texts] : cases) {
        for (const std::string& text : texts) {
            EXPECT_EQ(status_with(text, ""), status) << text;
            EXPECT_EQ(status_with("4xHDR", text), status) << text;
        }
    }
}

// Each port that the file tells of.
std::string ports_in(const std::string& text) {
    const fabric::Topology read = topology_in(text, "list");
    return join(read.counting_ports(), "\n", [&](fabric::End end) {
        const fabric::Port& port = read.port(end);
        return cat(read.name_of(end), ' ', hex(read.port(read.addressed(end)).guid, 1), ' ',
                   *read.lid_of(end), ' ', name_of(port.info->state),
                   port.peer ? cat(' ', port.info->active.text(), ' ', read.name_of(*port.peer)) : "");
    });
}

std::string port_list_sample(const std::string& name) {
    return InputFile(RDMASTAT_SOURCE_DIR "/tests/fuzz/corpus/topology_files/" + name).read_all(1 << 20);
}

TEST(PortList, EachFormGivesTheSamePorts) {
    for (const char* name : {"ports", "iblinkinfo", "iblinkinfo_lines"}) {
        const std::string text = port_list_sample(name);
        for (const std::string& saved :
             {text, "$ the command\n\n" + std::regex_replace(text, std::regex("\n"), " \r\n")}) {
            EXPECT_EQ(ports_in(saved),
                      "leaf/1 10 2 ACTIVE 4xHDR h0 mlx4_0/1\nleaf/2 10 2 ACTIVE 1xFDR10 h0 mlx4_0/2\nleaf/3 "
                      "10 2 DOWN\n"
                      "h0 mlx4_0/1 21 1 ACTIVE 4xHDR leaf/1\nh0 mlx4_0/2 22 3 ACTIVE 1xFDR10 leaf/2")
                << name;
        }
        EXPECT_EQ(topology_in(text, name).nodes.size(), 2) << name;
        EXPECT_THAT([&] { ports_in(text.substr(0, text.rfind('\n', text.size() - 2))); },
                    testing::ThrowsMessage<Error>(HasSubstr("cut short")));
        EXPECT_THAT([&] { ports_in(text + "and so on\n"); },
                    testing::ThrowsMessage<Error>(HasSubstr("expected a port")));
    }
}

TEST(PortList, APortsGuidIsNotTakenForThatOfAnotherNode) {
    const fabric::Topology whole = topology_in(
        "caguid=0x20\nCa 1 \"a\"\n[1](21) \"b\"[1]\ncaguid=0x21\nCa 1 \"b\"\n[1](22) \"a\"[1]\n", "net");
    const fabric::Topology listed = topology_in(
        "CA 1 1 0x21 4x HDR - CA 2 1 0x22 ( 'a' - 'b' )\nCA 2 1 0x22 4x HDR - CA 1 1 0x21 ( 'b' - 'a' )\n",
        "list");
    for (const uint32_t node : {0U, 1U}) {
        EXPECT_EQ(fabric::NodeIndex(whole).find(listed.nodes[node]), node);
        EXPECT_EQ(fabric::NodeIndex(listed).find(whole.nodes[node]), node);
    }
}

TEST(PortList, StatesAndSilentPeersAreKept) {
    const fabric::Topology read = topology_in(
        "Switch: 0x10 leaf:\n2 1[  ] ==( 4X 106.25 Gbps Initialize/ LinkUp)==> \"Port not available\"\n"
        "2 2[  ] ==( Down/Disabled)==> [  ] \"\" ( )\n",
        "list");
    EXPECT_EQ(read.state_of({0, 1}), mad::PortState::kInit);
    EXPECT_EQ(read.gbps_of({0, 1}), 400);
    EXPECT_EQ(read.port({0, 2}).info->physical_state_name(), "Disabled");
    EXPECT_FALSE(read.port({0, 1}).peer);
}

TEST(PortList, PeersThatCannotBeToldApartAreRefused) {
    const std::string link = "0 1[ ] ==( 4X 10.0 Gbps Initialize/ LinkUp)==> 0 1[ ] ";
    const std::string pair = cat("Switch: 0x10 s:\n", link, "\"h\" ( )\nCA: h:\n0x21 ", link, "\"s\" ( )\n");
    EXPECT_EQ(topology_in(pair, "list").links().size(), 1);
    EXPECT_THAT([&] { ports_in(pair + pair); }, testing::ThrowsMessage<Error>(HasSubstr("cannot be told")));
}

TEST_F(TopologyFile, NoPartOfADumpPasses) {
    for (const std::string& text : {run("fabric topology").out, port_list_sample("ports"),
                                    port_list_sample("iblinkinfo"), port_list_sample("iblinkinfo_lines")}) {
        const auto links_in = [&](size_t size) {
            return run("fabric links all from " + files.write("dump", text.substr(0, size)));
        };
        const Result whole = links_in(text.size());
        ASSERT_EQ(whole.status, 0) << whole.err;
        for (size_t size = 0; size < text.size(); ++size) {
            if (text[size] != '\n' && size % 29 != 0) continue;
            const Result part = links_in(size);
            ASSERT_TRUE(part.status != 0 || part == whole) << text.substr(0, size);
        }
    }
}

TEST_F(TopologyFile, ADatabaseThatLacksWholeSectionsIsRefused) {
    run("fabric check output " + files.path("out"));
    const std::string text = read_file(files.path("out/ibdiagnet2.db_csv"));
    EXPECT_THAT(compare(text.substr(0, text.find("START_PM_INFO"))), fails_with("cut short", 3));
    EXPECT_THAT(compare(std::regex_replace(text, std::regex("START_PM_INFO"), "")),
                fails_with("has no start", 3));
}

TEST_F(TopologyFile, WhatTheToolCouldNotReachIsAHole) {
    const auto check = [&](std::string_view query) {
        const std::string complaint = cat("src/query_smp.c:186; umad (DR path slid 0; dlid 0; ", query,
                                          ") bad status 110; Connection timed out\n");
        return run("fabric check skip link-width from " +
                   files.write("dump", complaint + port_list_sample("ports")));
    };
    const Result dead = check("0,1,3 Attr 0x11:0");
    EXPECT_EQ(dead.status, 2);
    EXPECT_THAT(dead.out, AllOf(HasSubstr("leaf/3"), HasSubstr("no answer at directed route 0,1,3")));
    EXPECT_EQ(check("0,1 Attr 0x15:3").status, 2);
    EXPECT_THAT(check("0,1,9,4 Attr 0x11:0"), fails_with("nodes are missing", 3));
    EXPECT_EQ(check("0,1 Attr 0xff90:3").status, 0);
}

TEST_F(TopologyFile, MistakesAreNamed) {
    const std::pair<std::string, std::string> cases[] = {
        {"", "has no nodes"},
        {"[1] \"a\"[1]", "net:1: a port stands before any node"},
        {"Switch 2 \"a\"\n[3] \"a\"[1]", "net:2: the node has no port 3"},
        {"Switch 2 \"a\"\n[1] \"b\"[1]", "cut short"},
        {"Switch 3 \"a\"\n[1] \"a\"[2]\n[3] \"a\"[2]", "another line says otherwise"},
        {"Ca 1 \"a\"\nCa 1 \"a\"", "stands twice"},
        {std::string("S\0w\0", 4), "UTF-16"},
    };
    for (const auto& [text, cause] : cases) EXPECT_THAT(compare(text), fails_with(cause, 3));
}

}  // namespace
}  // namespace rdmastat::test
