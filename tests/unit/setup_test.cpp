// How ports are set up: what is read and saved, which port is the odd one, and when a setting changed.
#include <linux/dcbnl.h>
#include <linux/rtnetlink.h>

#include "base/process/capture.h"
#include "base/text.h"
#include "health/host/settings.h"
#include "health/words.h"
#include "host/setup/ip_addresses.h"
#include "host/setup/lldp.h"
#include "model/port_setup_json.h"
#include "netlink/dcb.h"
#include "tests/support/history.h"

namespace rdmastat::test {
namespace {

GidEntry gid_at(uint32_t index, std::string_view address, uint8_t version = 2) {
    return {index, Address::parse(address).value(), version, "eth0"};
}

PortSetup routed_rail() {
    return {.gids = {{gid_at(0, "fe80::1", 1), gid_at(1, "fe80::1"), gid_at(2, "10.0.0.5", 1),
                      gid_at(3, "10.0.0.5")}},
            .mtu = 4096,
            .netdev_mtu = 9000,
            .pfc = 1U << 3,
            .trust = Trust::kDscp,
            .ecn = 0xff};
}

// Of the last among so many.
std::string oddities_of(const std::function<void(PortSetup&)>& alter, size_t rails = 4) {
    const PortSetup usual = routed_rail();
    PortSetup last = usual;
    alter(last);
    std::vector<const PortSetup*> setups(rails - 1, &usual);
    setups.push_back(&last);
    return join(odd_settings(setups), "; ", [&](const OddSetting& odd) {
        return cat(odd.position == rails - 1 ? "" : "another: ", odd.own, odd.has_majority ? " / " : " ? ",
                   odd.usual);
    });
}

TEST(Setup, TheOddRailIsNamedOnceForEachFault) {
    EXPECT_EQ(oddities_of([](PortSetup&) {}), "");
    EXPECT_EQ(oddities_of([](PortSetup& rail) { rail.gids->resize(2); }), "no IP address / an IPv4 address");
    EXPECT_EQ(oddities_of([](PortSetup& rail) { rail.gids = {{gid_at(5, "2001:db8::5")}}; }),
              "only an IPv6 address / an IPv4 address");
    EXPECT_EQ(oddities_of([](PortSetup& rail) {
                  rail.gids = {{gid_at(3, "2001:db8::5"), gid_at(5, "10.0.0.5")}};
              }),
              "GID index 5 / GID index 3");
    EXPECT_EQ(oddities_of([](PortSetup& rail) { rail.gids->pop_back(); }), "GID index 2 / GID index 3");
    EXPECT_EQ(oddities_of([](PortSetup& rail) { rail.pfc = 0; }), "PFC off / PFC on priority 3");
    EXPECT_EQ(oddities_of([](PortSetup& rail) { rail.trust = Trust::kPcp; }), "trust in PCP / trust in DSCP");
    EXPECT_EQ(oddities_of([](PortSetup& rail) { rail.ecn = 0; }), "ECN off / ECN on priorities 0-7");
    EXPECT_EQ(oddities_of([](PortSetup& rail) { rail.mtu = 1024; }, 2), "RoCE MTU 1024 ? RoCE MTU 4096");
}

TEST(Setup, UnknownIsNotOffAndMoreIsNoFault) {
    EXPECT_EQ(oddities_of([](PortSetup& rail) { rail = {}; }), "");
    EXPECT_EQ(oddities_of([](PortSetup& rail) { rail.gids->front() = gid_at(0, "10.9.0.5"); }), "");
}

TEST(Setup, ComesBackFromItsJson) {
    PortSetup setup = routed_rail();
    setup.pkeys = {0x7fff, 0, 0x8003};
    setup.addresses = {{*Address::parse("10.0.0.5"), 24, "eth0", true},
                       {*Address::parse("2001:db8::5"), 64, "eth0"}};
    setup.switch_ports = {{"eth0", "leaf03", "swp7"}};
    for (const PortSetup& saved : {setup, PortSetup{}, PortSetup{std::vector<GidEntry>{}, false}})
        EXPECT_EQ(setup_in(JsonInput::parse(setup_json(saved).text())), saved);
    for (const char* text :
         {R"({"pfc":[8]})", R"({"pkeys":["0x10000"]})", R"({"gids":[{"index":0,"gid":"x"}]})", "[]"})
        EXPECT_THROW(setup_in(JsonInput::parse(text)), Error) << text;
}

TEST(Setup, ASubnetCountsItsBitsFromTheStartOfTheAddress) {
    EXPECT_EQ(Address::parse("10.1.255.5")->subnet(18).text(), "10.1.192.0");
    EXPECT_EQ(Address::parse("2001:db8::1:5")->subnet(64).text(), "2001:db8::");
    EXPECT_EQ(Address::parse("10.0.0.5")->subnet(128).text(), "10.0.0.5");
}

TEST(Setup, TheWordsOfExpectRefuseWhatIsAmbiguous) {
    EXPECT_EQ(parse_expected_mtu("4K"), 4096);
    EXPECT_EQ(text_of(parse_priorities("4, 3")), "3,4");
    for (const char* text : {"9k", "5", "70000", ""}) EXPECT_THROW(parse_expected_mtu(text), Error) << text;
    for (const char* text : {"8", "0,0,0,1,0,0,0,0", ""}) EXPECT_THROW(parse_priorities(text), Error) << text;
}

TEST(Setup, DcbGivesPfcAndOnlyDscpEntriesMeanTrust) {
    ieee_pfc pfc{};
    pfc.pfc_en = 0x18;
    for (const bool is_dscp : {false, true}) {
        const dcb_app entry{
            static_cast<uint8_t>(is_dscp ? IEEE_8021QAZ_APP_SEL_DSCP : IEEE_8021QAZ_APP_SEL_DGRAM), 3, 26};
        const std::string table =
            attribute(DCB_ATTR_IEEE_APP_TABLE, attribute(DCB_ATTR_IEEE_APP, bytes_of(entry)));
        ScriptedKernel kernel;
        kernel.on(RTM_GETDCB,
                  {message(bytes_of(dcbmsg{}) +
                           attribute(DCB_ATTR_IEEE, attribute(DCB_ATTR_IEEE_PFC, bytes_of(pfc)) + table))});
        netlink::Channel channel(kernel.connector());
        const netlink::DcbState state = netlink::read_dcb(channel, "eth0");
        EXPECT_EQ(state.pfc, Priorities(0x18));
        EXPECT_EQ(state.maps_dscp, is_dscp);
    }
}

TEST(Setup, ASwitchPortThatGivesItsMacIsNamedByItsDescription) {
    const auto far_ends = [](std::string_view text) {
        return join(host::parse_lldp_neighbours(text), ", ", &SwitchPort::text);
    };
    EXPECT_EQ(far_ends(read_file(RDMASTAT_SOURCE_DIR "/tests/fuzz/corpus/lldp_replies/two")),
              "leaf03 swp7, 02:00:00:00:00:09 Ethernet1/2");
    EXPECT_EQ(far_ends(R"({"lldp":[{}]})"), "");
}

TEST(Setup, AProgramThatFailsHangsOrFloodsGivesNothing) {
    using namespace std::chrono_literals;
    EXPECT_EQ(output_of({"echo", "a"}, 60s, 10), "a\n");
    EXPECT_EQ(output_of({"false"}, 60s, 10), std::nullopt);
    EXPECT_EQ(output_of({"/nonexistent"}, 60s, 10), std::nullopt);
    EXPECT_EQ(output_of({"yes"}, 60s, 10), std::nullopt);
    EXPECT_EQ(output_of({"sleep", "600"}, 1ms, 10), std::nullopt);
}

TEST(Setup, ArpIsOpenUnlessASettingOrAVrfClosesIt) {
    const auto answers = [](const std::string& path, const std::string& text) {
        Scratch files;
        files.write("proc/sys/net/ipv4/conf/eth0/arp_ignore", "0\n");
        files.write(path, text);
        return host::answers_arp_for_others("eth0", files.path("sys"), files.path("proc"));
    };
    const std::string conf = "proc/sys/net/ipv4/conf/";
    EXPECT_EQ(answers(conf + "eth0/rp_filter", "2\n"), true);
    EXPECT_EQ(answers(conf + "eth0/arp_ignore", "3\n"), true);
    for (const char* name : {"all/arp_ignore", "eth0/arp_filter", "all/rp_filter"})
        EXPECT_EQ(answers(conf + name, "1\n"), false) << name;
    EXPECT_EQ(answers("sys/class/net/eth0/master/uevent", "DEVTYPE=vrf\n"), false);
}

class SetupHistory : public History {
protected:
    // Four hosts for five minutes. `script` is called with each host's number and each sample's.
    void record(const std::function<void(int, size_t, RecordedHost&, std::vector<PortSetup>&)>& script) {
        for (int number = 0; number < 4; ++number) {
            RecordedHost node = host(cat("gpu", number));
            node.run(31, [&](size_t sample) {
                std::vector<PortSetup> setups(8, routed_rail());
                script(number, sample, node, setups);
                for (size_t rail = 0; rail < setups.size(); ++rail)
                    node.info(rail).setup = std::make_shared<PortSetup>(setups[rail]);
            });
        }
        now_is(31);
    }
};

TEST_F(SetupHistory, AHostWhoseRailsAreAllAlikeDiffersFromTheOthers) {
    record([](int number, size_t sample, RecordedHost&, std::vector<PortSetup>& rails) {
        for (PortSetup& rail : rails) {
            if (number == 1) rail.mtu = 1024;
            if (number == 2 && sample >= 12) rail.pfc = 0;
        }
    });
    EXPECT_EQ(causes(),
              "warning gpu1 mlx5_[0-7] has RoCE MTU 1024, and most hosts have RoCE MTU 4096, throughout\n"
              "warning gpu2 mlx5_[0-7] has PFC off, and most hosts have PFC on priority 3, since 02:12:00\n");
}

TEST_F(SetupHistory, ALostAddressExplainsThePeersRetries) {
    record([](int number, size_t sample, RecordedHost& node, std::vector<PortSetup>& rails) {
        node.jobs.assign(8, {"slurm:42"});
        if (number == 2 && sample >= 12) rails[3].gids->resize(2);
        if (number != 2 && sample == 15) ++node.counter(3, "req_transport_retries_exceeded");
    });
    EXPECT_EQ(
        causes(),
        "warning gpu2 mlx5_3: it has no IP address, and 7 like ports have an IPv4 address, since 02:12:00\n");
    EXPECT_THAT(report().out, HasSubstr("3 peer ports ran out of retries"));
}

TEST_F(SetupHistory, AChangeOnAllHostsIsOneNote) {
    record([](int number, size_t sample, RecordedHost&, std::vector<PortSetup>& rails) {
        for (PortSetup& rail : rails) rail.trust = sample < 6 ? Trust::kPcp : Trust::kDscp;
        if (number == 0 && sample != 10)
            rails[0].switch_ports = {{"eth0", "leaf03", sample < 18 ? "swp7" : "swp8"}};
    });
    EXPECT_EQ(causes(),
              "note mlx5_[0-7] on 4 hosts (gpu[0-3]) went from trust in PCP to trust in DSCP, at 02:11:00\n"
              "note gpu0 mlx5_0 went from switch port leaf03 swp7 to leaf03 swp8, at 02:13:00\n");
}

TEST_F(SetupHistory, SettingUpAfterABootIsNoChangeAndTenantsHaveTheirOwnPartitions) {
    record([](int number, size_t sample, RecordedHost& node, std::vector<PortSetup>& rails) {
        std::ranges::fill(node.gbps, 0);
        if (number == 1 && sample == 10) node.reboot();
        for (PortSetup& rail : rails) {
            if (number == 1 && sample >= 10 && sample < 20) rail.gids->resize(2), rail.mtu = 1024;
            rail.pkeys = {0x7fff, static_cast<uint16_t>(0x8001 + number / 2)};
        }
    });
    EXPECT_EQ(causes(), "note gpu1 rebooted while it was idle, 02:11:30 to 02:11:40\n");
}

}  // namespace
}  // namespace rdmastat::test
