#include "base/host_list.h"
#include "base/text.h"
#include "tests/support/json.h"
#include "tests/support/scripted_fabric.h"

namespace rdmastat::test {
namespace {

TEST(HostList, GoesBothWays) {
    for (const char* text : {"gpu[01-03,07],login1", "a[8-11]b", "plain", "n[099-101]"})
        EXPECT_EQ(host_list_text(expand_host_list(text, 100)), text);
    EXPECT_EQ(join(expand_host_list("r[1-2]n[1,3]", 4), " "), "r1n1 r1n3 r2n1 r2n3");
    EXPECT_EQ(host_list_text({"n1", "n3", "n5", "n7"}, 2), "n[1,3] and 2 more");
    EXPECT_EQ(host_list_text({"0x0002c9030091cf00", "0x0002c9030091cf40", "n1", "n2"}),
              "n[1-2],0x0002c9030091cf00,0x0002c9030091cf40");
    for (const char* text : {"a[1", "a]1[", "a[3-1]", "a[x]", "a[]", "a[1-4000000000]"})
        EXPECT_THROW(expand_host_list(text, 100), Error) << text;
}

class FabricNames : public FabricTest {
protected:
    FabricNames() {
        fabric.node("leaf").description = "MF0;leaf7:MQM9701/U1";
        fabric.node("h1").description = "gpu01 mlx5_0";
        fabric.node("h2").description = "gpu01 mlx5_1";
    }
    std::string nodes_of(const std::string& words) {
        return column(run("-j fabric counters " + words).out, "", "name");
    }
};

TEST_F(FabricNames, AManagedSwitchGoesByItsName) {
    const std::string json = run("-j fabric counters LEAF7/2").out;
    EXPECT_EQ(column(json, "", "node") + ' ' + column(json, "", "name"), "MF0;leaf7:MQM9701/U1 leaf7");
    EXPECT_THAT(run("fabric counters leaf7 2").out, testing::StartsWith("leaf7/2 (to gpu01 mlx5_0/1)"));
}

TEST_F(FabricNames, AHostIsAllItsAdapters) {
    EXPECT_EQ(nodes_of("gpu01"), "gpu01 mlx5_0 gpu01 mlx5_1");
    EXPECT_EQ(nodes_of("gpu[01],h0"), "gpu01 mlx5_0 gpu01 mlx5_1 h0");
    EXPECT_THAT(run("fabric counters gpu[01-03]"), fails_with("'gpu[02-03]'"));
    EXPECT_THAT(run("fabric trace h0 gpu01"), fails_with("ambiguous"));
    fabric.nodes[2].description = "localhost mlx5_0";
    fabric.nodes[3].description = "localhost mlx5_1";
    EXPECT_THAT(run("fabric reset localhost"), fails_with("ambiguous"));
}

TEST_F(FabricNames, NamesakesGetTheirGuidsAndFactoryOnesAreANote) {
    fabric.nodes[2].description = fabric.nodes[3].description = "MT4129 ConnectX7   Mellanox Technologies";
    EXPECT_THAT(run("fabric links").out, HasSubstr("Technologies [0x02c9000000000103]/1"));
    const Result result = run("-j fabric check only duplicate-description");
    EXPECT_EQ(cat(result.status, ' ', column(result.out, "/notes", "check")), "0 duplicate-description");
}

TEST_F(FabricNames, AMapIsReadAsPeopleSaveIt) {
    for (const char* text :
         {"# racks\n0x02c9000000000101 \"rack 4 top\"\n",
          "\xEF\xBB\xBF\r\n0X2C9000000000101\t\"rack 4 top\" # new\r\n", "02c9000000000101,rack 4 top\n,,\n"})
        EXPECT_EQ(nodes_of("'rack 4 top' 1 --node-name-map " + files.write("map", text)), "rack 4 top")
            << text;
    EXPECT_THAT(run("fabric nodes --node-name-map " + files.write("map", "\nleaf 0x1\n")),
                fails_with("map:2: 'leaf' is not a GUID"));
    files.write("etc/rdma/ib-node-name-map", "0x02c9000000000101 \"usual\"\n");
    EXPECT_EQ(nodes_of("usual 1"), "usual");
}

TEST_F(FabricNames, XdrAndFdr10AreRead) {
    const auto mode = [&] {
        const std::string json = run("-j fabric links").out;
        return cat(trim(pick(json, "/0/speed"), "\"")) + ' ' + pick(json, "/0/rate_gbps");
    };
    fabric.tamper = [](Exchange& exchange) {
        if (exchange.attribute == 0x15) exchange.reply.bytes[64 + 56] = 0x29;
    };
    EXPECT_EQ(mode(), "HDR 200.0") << "not without its capability bit";
    fabric.tamper = [](Exchange& exchange) {
        if (exchange.attribute != 0x15) return;
        exchange.reply.bytes[64 + 56] = 0x29;
        put(exchange.reply.bytes, 64 + 60, 2, 0x1800);
    };
    EXPECT_EQ(mode(), "XDR 800.0");
    fabric.tamper = [](Exchange& exchange) {
        if (exchange.attribute == 0x11) put(exchange.reply.bytes, 64 + 37, 3, 0x2c9);
        if (exchange.attribute == 0x15) put(exchange.reply.bytes, 64 + 62, 2, 0);
        if (exchange.attribute == 0x15) exchange.reply.bytes[64 + 35] = 0x47;
        if (exchange.attribute == 0xff90) put(exchange.reply.bytes, 4, 2, 0x8000);
        if (exchange.attribute == 0xff90) put(exchange.reply.bytes, 64 + 12, 4, 1);
    };
    EXPECT_EQ(mode(), "FDR10 40.0");
}

TEST_F(FabricNames, AGuidThatAFileDoesNotGiveIsNull) {
    const std::string plan =
        files.write("plan", "Switch 4 \"MF0;leaf7:MQM9701/U1\"\n[4] \"absent\"[1]\n\nCa 1 \"absent\"\n");
    EXPECT_EQ(pick(run("-j fabric check only topology topology " + plan).out, "/findings/0/guid"), "null");
}

}  // namespace
}  // namespace rdmastat::test
