#include <algorithm>
#include <random>
#include <regex>
#include <set>

#include "base/text.h"
#include "fabric/compare/recabling.h"
#include "files/fabric/fabric_file.h"
#include "tests/support/scripted_fabric.h"

namespace rdmastat::test {
namespace {

class CablePlan : public FabricTest {
protected:
    Result compare(const std::string& text) {
        return run("-d fabric check only topology topology " + files.write("plan.csv", text));
    }

    // The lines of the findings, without the verdict and the advice.
    std::string findings(const std::string& text) {
        const std::string out = compare(text).out;
        return std::regex_replace(out.substr(out.find('\n') + 1), std::regex(" \\[topology\\]|         .*\n"),
                                  "");
    }
    std::string findings_for_rows(const std::string& rows) { return findings("from,to\n" + rows); }

    const Result as_planned = prints("OK: no findings; 1 check on 4 nodes and 3 links\n");
};

TEST_F(CablePlan, IsReadAsSpreadsheetsSaveIt) {
    for (const char* text : {
             "node,port,peer,peer_port\nleaf,1,h0,1\nleaf,2,h1,1\nleaf,3,h2,1",
             "\xEF\xBB\xBFsep=;\r\nHall 2, \"new\";;\r\n\r\nHost;Switch;Port\r\nh0;leaf;1\r\n;;\r\nRack "
             "2\r\nH1;LEAF;2\r\n"
             "Host;Switch;Port\r\nh2;leaf;3\r\n;leaf;4\r\n",
             "#\tDst Port\tName\tSourcePort\tSource Rack\tDestination Device\t\"Source\nDevice\"\n"
             "1\t1.0\tx\tP1\tA\th0\tleaf\n2\t1\ty\tport 2\tA\t "
             "h1\xC2\xA0\tleaf\n3\t1\tz\t03\t\"a\t\"\"b\"\th2\tleaf\n",
             "End A|End B|Speed\nleaf/1|h0/1|HDR\nh1/1|leaf/2|200\nleaf/2|h1/1|4X\nleaf/3|h2|-\n",
             "Switch,Port,Host,Port,Lanes\nleaf,1,h0,1,4\nleaf,2,h1,1,\nleaf,3,h2,1,x4\n",
             "Version,3,Author,Kim\nSwitch,Port,Host,Port\n\"Rack 2, row B\"\nleaf,1,h0,1\nleaf in rack "
             "2\nleaf,2,h1,1\nleaf,4\nleaf,3,h2,1\nleaf,5\n",
             "Switch,Port,Host,Rack,Transport\nleaf,1/1,h0,2,ib\nleaf,IB1/2,h1,2,ib\nleaf,3,h2,3,ib\n",
             "rack #,#Fields:StartDevice,StartPort,StartDeviceLocation,EndDevice,EndPort,Speed,State\n"
             "7,LEAF,Port 1,,h0,Port 1,,Active\n7,h1,Port 1,,leaf,Port 2,,Active\n7,leaf,Port 3,,h2,Port "
             "1,,\n",
             "side_a_device,side_a_type,side_a_name,side_b_device,side_b_type,side_b_name,type,label\n"
             "h0,dcim.interface,1,leaf,dcim.interface,1,aoc,x\nh1,dcim.interface,1,leaf,dcim.interface,2,aoc,"
             "y\n"
             "h2,dcim.powerport,PSU1,pdu,dcim.poweroutlet,7,power,\nh2,dcim.interface,1,leaf,dcim.interface,"
             "3,,\n",
             "ID,Device A,Termination A,Device B,Termination "
             "B\n9,leaf,1,h0,1\n8,leaf,2,h1,1\n7,leaf,3,h2,1\n",
             "Host Port,Switch Port,Hostname,Switch Name\n1,1,h0,leaf\n1,2,h1,leaf\n1,3,h2,leaf\n",
         })
        EXPECT_EQ(compare(text), as_planned) << text;
}

TEST_F(CablePlan, TakesEachSpellingOfAName) {
    fabric.node("leaf").description = "MF0;leaf7:MQM9701/U1";
    fabric.node("h1").description = "gpu.example mlx5_0";
    fabric.node("h2").description = "gpu.example mlx5_1";
    for (const char* text : {
             "from,to\nleaf7/1,0x02c9000000000100/1\n\"MF0;leaf7:MQM9701/U1/2\",gpu.example mlx5_0/1\n"
             "x [0x02c9000000000101]/3,GPU mlx5_1/1\n",
             "Switch,Port,Host,HCA\nleaf7,1,h0,\nleaf7,2,gpu,mlx5_0\nleaf7,3,gpu,mlx5_1/1\n",
             "#StartDevice,StartPort,EndDevice,EndPort\nh0,Port 1,leaf7,Port 1\ngpu,gpu mlx5_0,leaf7,Port 2\n"
             "leaf7,Port 3,GPU,gpu.example mlx5_1\n",
             "Switch,Port,Host,Port\nleaf7,1,h0,1\nleaf7,2,gpu,mlx5_0\nleaf7,3,gpu,mlx5_1\n",
         })
        EXPECT_EQ(compare(text), as_planned) << text;
    EXPECT_EQ(findings_for_rows("leaf7/1,h0\nleaf7/2,gpu/1\nleaf7/3,gpu/2\n"),
              "unknown  gpu: this name fits 2 nodes, such as 'gpu.example mlx5_0', so its cables were not "
              "compared\n");
    EXPECT_THAT(findings_for_rows("leaf7/1,h0\n0x02c9000000000101/1,gpu mlx5_0\n"),
                HasSubstr("has this port twice"));
}

TEST_F(CablePlan, MistakesAreNamed) {
    const std::pair<std::string, std::string> cases[] = {
        {"leaf1,7,spine2,3\n", "needs a header"},
        {"from,to\n", "no cables"},
        {"From Node,From Device,To\n", "plan.csv:1: the columns 'From Node' and 'From Device'"},
        {"Switch,Port,Host\nleaf,1/17/2001,h0\n", "plan.csv:2: '1/17/2001' is no port"},
        {"Switch,Port,Host\nleaf,1/17/2,h0\n", "the labels of leaf are not known, so '1/17/2' is no port"},
        {"Switch,Port,Host,Physical Port\nleaf,1,h0,2\n",
         "plan.csv:2: the column 'Physical Port' may hold ports"},
        {"Switch,Buchse,Host\nleaf,2,h1\n", "the column 'Buchse' may hold ports"},
        {"Switch,Port,Host,Card\nleaf,1,h0,mlx5_0\nleaf,2,h0,mlx5_1\n", "plan.csv:3: the column 'Card'"},
        {"Switch,Port,Host\nleaf,255,h0\n", "from 1 to 254"},
        {"Switch,Port,Host\nleaf,1,h0\n,2,h1\n", "plan.csv:3: port '2' has no node"},
        {"Switch,Port,Peer port\nleaf,1,1\n", "needs a column for its node"},
        {"Switch,Port,Host\nleaf,,h0\n", "'leaf' has no port"},
        {"from,to\nleaf/2,h0\nleaf/2,h1\n", "leaf/2 already has a cable, to h0/1"},
        {"from,to\nleaf/2,leaf/2\n", "itself"},
        {"from,to\n\"leaf/1,h0\n", "plan.csv:2: a quote is not closed"},
        {"from,to,guid\nleaf/1,h0,2.0E+17\n", "is not a GUID"},
        {"from,to,speed\nleaf/1,h0,fast\n", "'fast' is no width or speed"},
        {"from,to,speed\nleaf/1,h0,HDR\nh0,leaf/1,NDR\n", "a second width or speed"},
        {"from,to\nleaf/1,h0\n\"leaf/2,h1\"\n", "plan.csv:3: 'leaf/2,h1' stands in one cell"},
        {"Id,Switch,Port,Host\n1,leaf,1,h0\n2;leaf;2;h1,,,\n", "stands in one cell"},
        {"Switch,Port,Host\nleaf,1,h0\nleaf,2\th1\n", "stands in one cell"},
        {"Switch,Port,Host\nleaf,1,h0\nleaf  2  h1\n", "stands in one cell"},
        {"Switch,Port,Host\nleaf,1,h0\n,,,leaf,2,h1\n", "more cells than the header"},
        {"Switch,Port,Host\nleaf,1,h0\nleaf,2", "ends within a row"},
        {"leaf,2,h1\nSwitch,Port,Host\nleaf,1,h0\n", "'leaf,2,h1' stands above this header"},
        {"from,to\n" + std::string(500'001, '\n'), "limit of 500,000 rows"},
    };
    for (const auto& [text, cause] : cases) EXPECT_THAT(compare(text), fails_with(cause, 3));
}

TEST_F(CablePlan, ItsOwnColumnsStayWithEachCable) {
    const fabric::Topology plan = files::load_topology(files.write(
        "plan.csv",
        "Cable ID,Switch,Port,,Host,Speed,Rack\nC1,leaf,3,x,h0,HDR,\"R 1\nleft\"\n,leaf,4,,h1\n"));
    EXPECT_THAT(plan.extra_titles, testing::ElementsAre("Cable ID", "Rack"));
    EXPECT_THAT(plan.extra_cells({0, 3}), testing::ElementsAre("C1", "R 1 left"));
    EXPECT_THAT(plan.extra_cells({1, 1}), testing::ElementsAre("C1", "R 1 left"));
    for (const fabric::End end : {fabric::End{0, 4}, fabric::End{0, 1}})
        EXPECT_THAT(plan.extra_cells(end), testing::ElementsAre("", ""));
}

TEST_F(CablePlan, SpeedsAreCompared) {
    EXPECT_EQ(findings("from,to,Speed (Gb/s)\nleaf/1,h0,400\nleaf/2,h1,NDR\nleaf/3,h2,HDR100\n"),
              "warning  leaf/1 (to h0/1): it runs at 4xHDR, and the file says 400 Gb/s\n"
              "warning  leaf/2 (to h1/1): it runs at 4xHDR, and the file says NDR\n"
              "warning  leaf/3 (to h2/1): it runs at 4xHDR, and the file says 2xHDR\n");
}

TEST_F(CablePlan, WhatLinksWritesReadsBackEqual) {
    fabric.node("h1").description = "=1+1, \"x\"/2";
    fabric.node("h2").description = "";
    const std::string text = run("fabric links all --csv").out;
    EXPECT_THAT(
        text,
        testing::StartsWith(
            "name,port,peer_name,peer_port,width,speed,state,type,peer_type,guid,peer_guid,lid,peer_lid,"
            "port_guid,peer_port_guid,port_label,peer_port_label\n"
            "leaf,1,h0,1,4X,HDR,ACTIVE,switch,host,0x02c9000000000101,0x02c9000000000100,2,1,0x"));
    EXPECT_EQ(compare(text), as_planned);
    EXPECT_EQ(run("fabric links --csv from " + files.write("links.csv", text)), prints(text));
}

TEST_F(CablePlan, ANameThatWasEditedWithoutItsGuidIsNoticed) {
    const std::string text = run("fabric links --csv").out;
    EXPECT_EQ(findings(std::regex_replace(text, std::regex(",h1,"), ",h2,")),
              "warning  h1/1 (to leaf/2): the file calls it 'h2', which is another node\n");
}

TEST_F(CablePlan, WrongCablesAreAWorkList) {
    fabric.node("leaf").peers.resize(6);
    fabric.tamper = [](Exchange& exchange) {
        const bool is_spare_port = exchange.attribute == 0x15 && exchange.request[23] > 3;
        if (is_spare_port) exchange.reply.bytes[64 + 32] = 1;
    };
    EXPECT_EQ(findings_for_rows("leaf/1,h0\nleaf/2,h1\nleaf/4,h2\n"),
              "critical h2/1 (to leaf/3): move the cable at leaf/3 to leaf/4\n");
    EXPECT_EQ(findings_for_rows("leaf/1,h0\nleaf/3,h1\nleaf/2,h2\n"),
              "critical h1/1 (to leaf/2): swap the cables at leaf/2 and leaf/3; the second leads to h2/1\n");
    EXPECT_EQ(findings_for_rows("leaf/1,h0\nleaf/3,h1\nleaf/4,h2\n"),
              "critical h1/1 (to leaf/2): move the cable at leaf/2 to leaf/3, once that is free\n"
              "critical h2/1 (to leaf/3): move the cable at leaf/3 to leaf/4\n");
    EXPECT_EQ(findings_for_rows("leaf/1,h0\nleaf/2,h1\nleaf/3,h2\nleaf/4,leaf/5\n"),
              "critical leaf/4 (to leaf/5): this link is missing\n");
    EXPECT_EQ(findings_for_rows("leaf/1,h0\nleaf/2,h1\nleaf/3,h9\n"),
              "critical h9/1 (to leaf/3): this node is missing\nwarning  h2/1 (to leaf/3): this node is not "
              "in the file\n");
}

TEST(CableMoves, CarriedOutTheyGiveThePlan) {
    std::mt19937 random(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp)
    for (int round = 0; round < 200; ++round) {
        // Hosts 2 to 7 on any of the 8 ports of two switches.
        fabric::Topology topology;
        topology.nodes.resize(8);
        std::vector<fabric::End> ports;
        for (uint32_t node = 0; node < 8; ++node) {
            topology.nodes[node].info.type = node < 2 ? mad::NodeType::kSwitch : mad::NodeType::kHost;
            topology.nodes[node].ports.resize(5);
            ports.push_back({node / 4, static_cast<uint8_t>(node % 4 + 1)});
        }
        fabric::WantedPeers wanted;
        for (uint32_t host = 2; host < 8; ++host)
            wanted.insert({{{host, 1}, ports[host]}, {ports[host], {host, 1}}});
        std::ranges::shuffle(ports, random);
        for (uint32_t host = 2; host < 8; ++host) topology.connect({host, 1}, ports[host]);

        const fabric::Topology before = topology;
        for (const auto& [stays, from, to, is_swap] : cable_moves(before, wanted)) {
            topology.connect(stays, to);
            if (is_swap) topology.connect(*before.port(to).peer, from);
        }
        for (const auto& [end, peer] : wanted) ASSERT_EQ(topology.port(end).peer, peer) << round;
    }
}

TEST_F(CablePlan, ASwitchIsRecognisedByItsNeighbours) {
    fabric.node("leaf").description = "Plain Switch Maker";
    fabric.nodes[1].guid = 0x77;
    const std::string rows = "/1,h0\nX/3,h1\nX/2,h2\n";
    const auto with = [&](const std::string& name) {
        return findings_for_rows(name + std::regex_replace(rows, std::regex("X"), name));
    };
    const auto has_swap = HasSubstr("swap the cables at leaf7/2 and leaf7/3");
    EXPECT_THAT(with("leaf7 [0x0000000000000066]"),
                AllOf(has_swap, HasSubstr("warning  Plain Switch Maker: it was replaced"),
                      Not(HasSubstr("missing"))));
    EXPECT_THAT(
        with("leaf7"),
        AllOf(has_swap, HasSubstr("note     Plain Switch Maker: only its cables say that it is 'leaf7'")));
    EXPECT_THAT(findings_for_rows("leaf7/1,h0\nleaf7/2,h8\nleaf7/3,h9\n"),
                HasSubstr("leaf7: this node is missing"));
}

TEST_F(CablePlan, AnAdapterWithoutANameIsNotTakenOnTrust) {
    fabric.node("h2").description = "MT4123 ConnectX6 Mellanox Technologies";
    EXPECT_THAT(findings_for_rows("leaf/1,h0\nleaf/2,h1\nleaf/3,h2\n"),
                testing::MatchesRegex("warning [^\n]*only its cables say that it is 'h2'\n"));
}

class Regularity : public ProgramTest {
protected:
    Regularity() { fabric_connector = fabric.connector(); }

    // Each string has a host's leaves, one digit for each adapter.
    void add_hosts(const std::vector<std::string>& hosts) {
        for (size_t host = 0; host < hosts.size(); ++host) {
            for (size_t adapter = 0; adapter < hosts[host].size(); ++adapter)
                fabric.cable(cat('h', host, " mlx5_", adapter), cat("leaf", hosts[host][adapter]));
        }
    }

    // Each string has a leaf's spines, one digit for each cable.
    void add_uplinks(const std::vector<std::string>& leaves) {
        for (size_t leaf = 0; leaf < leaves.size(); ++leaf) {
            for (const char spine : leaves[leaf]) fabric.cable(cat("leaf", leaf), cat("spine", spine));
        }
    }

    std::string check(const std::string& name, const std::vector<std::string>& hosts,
                      const std::vector<std::string>& leaves) {
        fabric.nodes.clear();
        add_hosts(hosts);
        add_uplinks(leaves);
        const std::string out = run("-d fabric check only " + name).out;
        return std::regex_replace(out, std::regex("; 1 check.*|         .*\n"), "");
    }
    std::string rails(const std::vector<std::string>& hosts) {
        return check("rail", hosts, {"0", "0", "0", "0"});
    }
    std::string uplinks(const std::vector<std::string>& leaves) {
        std::vector<std::string> hosts;
        for (size_t leaf = 0; leaf < leaves.size(); ++leaf) hosts.push_back(cat(leaf, leaf));
        return check("uplinks", hosts, leaves);
    }

    ScriptedFabric fabric{clock};
    const std::string silence = "OK: no findings\n";
};

TEST_F(Regularity, AnAdapterOnAnotherRailIsFound) {
    EXPECT_EQ(rails({"01", "01", "01", "10"}),
              "WARNING: 1 warning\nwarning  h3 mlx5_0/1 (to leaf1/4): that leaf has mlx5_1 of 3 hosts; swap "
              "this cable "
              "with that at h3 mlx5_1/1 [rail]\n");
    EXPECT_EQ(rails({"01", "01", "01", "23", "23", "23", "20"}),
              "WARNING: 1 warning\nwarning  h6 mlx5_1/1 (to leaf0/4): that leaf has mlx5_0 of 3 hosts; move "
              "this cable "
              "to leaf3 [rail]\n");
}

TEST_F(Regularity, RailIsSilentWithoutAFaultOrAPattern) {
    EXPECT_EQ(rails({"01", "01", "01", "23", "23", "23", "03"}), silence);
    EXPECT_EQ(rails({"00", "00", "00", "11", "11", "11"}), silence);
    EXPECT_EQ(rails({"01", "10", "01", "10", "01", "10"}), silence);
    EXPECT_EQ(rails({"01", "01", "01", "10", "22", "22", "33", "33"}), silence);
    EXPECT_EQ(rails({"012", "012", "012", "12", "2"}), silence);
}

TEST_F(Regularity, ALeafThatLacksUplinksIsFound) {
    EXPECT_EQ(uplinks({"001122", "001122", "001122", "001"}),
              "WARNING: 1 warning\nwarning  leaf3: it has 3 uplinks, and its peers have 6: 1 of 2 to spine1, "
              "none to "
              "spine2; 600 of 1200 Gb/s are lost [uplinks]\n");
    EXPECT_THAT(uplinks({"01", "01", "00"}),
                HasSubstr("leaf2: it has 2 uplinks, and its peers have 2: none to spine1"));
    EXPECT_THAT(uplinks({"0011", "0011", "01"}), HasSubstr("leaf2: it has 2 uplinks"));
    EXPECT_THAT(run("fabric check uplinks rail interval 0").out, HasSubstr("[uplinks]"));
    EXPECT_THAT(run("fabric check all interval 0").out, HasSubstr("[uplinks]"));
    EXPECT_THAT(run("fabric check interval 0").out, Not(HasSubstr("[uplinks]")));
}

TEST_F(Regularity, UplinksAreCountedWhereTheyGoToVaryingSpines) {
    EXPECT_THAT(uplinks({"0123", "0124", "0125", "0126", "012"}),
                HasSubstr("leaf4: it has 3 uplinks, and its peers have 4; 200 of 800 Gb/s are lost"));
    EXPECT_THAT(uplinks({"0123", "0124", "0125", "0126", "7812"}), Not(HasSubstr("peers have 3")));
    // So many lack one that two in three have only 3.
    EXPECT_THAT(uplinks({"0123", "0123", "0123", "012", "013", "023"}),
                HasSubstr("leaf3: it has 3 uplinks, and its peers have 4: none to spine3; 200 of 800 Gb/s"));
}

TEST_F(Regularity, ADirectorsLineCardsAreOneSpine) {
    const auto behind_director = [&](const std::vector<std::string>& leaves) {
        uplinks(leaves);
        for (ScriptedNode& node : fabric.nodes) {
            if (node.description.starts_with("spine"))
                node.description = cat("MF0;core1:IS5600/L0", node.description.back(), "/U1");
        }
        return run("fabric check only uplinks").out;
    };
    EXPECT_THAT(behind_director({"0123", "0124", "0125", "0126", "7126"}), HasSubstr("OK: no findings"));
    EXPECT_THAT(behind_director({"0123", "0124", "0125", "0126", "126"}),
                HasSubstr("leaf4: it has 3 uplinks, and its peers have 4: 3 of 4 to core1; 200 of 800 Gb/s"));
}

TEST_F(Regularity, TheSpinesLinksToTheCoresAreJudgedToo) {
    // Three pods of two leaves and three spines, and two cores for each rank of spine.
    const auto without = [&](const std::set<std::string>& cables) {
        fabric.nodes.clear();
        add_hosts({"00", "11", "22", "33", "44", "55"});
        add_uplinks({"012", "012", "345", "345", "678", "678"});
        for (int spine = 0; spine < 9; ++spine) {
            for (const int core : {spine % 3 * 2, spine % 3 * 2 + 1}) {
                if (!cables.contains(cat(spine, '-', core)))
                    fabric.cable(cat("spine", spine), cat("core", core));
            }
        }
        return run("fabric check only uplinks").out;
    };
    EXPECT_THAT(without({}), HasSubstr("OK: no findings"));
    EXPECT_THAT(without({"4-3"}),
                AllOf(HasSubstr("WARNING: 1 warning;"),
                      HasSubstr("spine4: it has 1 uplink, and its peers have 2: none to core3; 200 of 400")));
    EXPECT_THAT(without({"4-2", "4-3"}),
                HasSubstr("spine4: it has 0 uplinks, and its peers have 2; 400 of 400"));
}

TEST_F(Regularity, UplinksIsSilentWithoutAFaultOrAPattern) {
    EXPECT_EQ(uplinks({"0011", "0011", "0011", "00111"}), silence);
    EXPECT_EQ(uplinks({"01", "0"}), silence);
    EXPECT_EQ(uplinks({"012", "123", "230", "301"}), silence);
    EXPECT_EQ(uplinks({"00112", "01122", "00122", "00112", "01122", "00122"}), silence);
    EXPECT_EQ(check("uplinks", {"00", "11", "2"}, {"0011", "0011", "01"}), silence);
}

}  // namespace
}  // namespace rdmastat::test
