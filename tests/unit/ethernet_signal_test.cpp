#include "host/cables/ethernet_signal.h"

#include <linux/ethtool_netlink.h>
#include <linux/genetlink.h>

#include "tests/support/program.h"
#include "tests/support/scripted_ethtool.h"

// tests/lab/cases/cables.sh holds the values of whole modules against ethtool. These are the odd ones.
namespace rdmastat::test {
namespace {

class EthernetSignal : public testing::Test, protected ScriptedEthtool {
protected:
    void SetUp() override { set_fec(ETHTOOL_LINK_MODE_FEC_RS_BIT); }

    void set_fec(uint32_t mode) {
        const std::array<uint64_t, 3> corrected{30, 10, 20};
        fec =
            u32(ETHTOOL_A_FEC_ACTIVE, mode) +
            attribute(ETHTOOL_A_FEC_STATS, attribute(ETHTOOL_A_FEC_STAT_UNCORR, "") +
                                               attribute(ETHTOOL_A_FEC_STAT_CORR_BITS, bytes_of(corrected)));
    }

    void put(uint8_t page, size_t offset, const std::vector<int>& bytes) {
        size_t at = position_of(page, offset);
        for (const int byte : bytes) memory.at(at++) = static_cast<char>(byte);
    }

    // Four lanes with 1 mW each way.
    void plug_sff8636() {
        memory.assign(768, 0);
        put(0, 0, {0x11});
        put(0, 22, {0xfe, 0x80});
        put(0, 130, {0x0c});
        put(0, 146, {50});
        put(0, 196, {'S', '1'});
        put(0, 220, {0x04});
        for (const size_t offset : {34U, 36U, 38U, 40U, 50U, 52U, 54U, 56U}) put(0, offset, {0x27, 0x10});
        put(3, 128, {75, 0, 0xfb, 0});
    }

    // Eight, with a bias of 2 mA that is to be doubled.
    void plug_cmis() {
        memory.assign(768, 0);
        put(0, 0, {0x19});
        put(0, 88, {0x88});
        put(0, 166, {'S', '2'});
        put(1, 160, {0x0f});
        for (size_t lane = 0; lane < 16; lane += 2) {
            put(0x11, 154 + lane, {0x27, 0x10});
            put(0x11, 170 + lane, {0x03, 0xe8});
            put(0x11, 186 + lane, {0x27, 0x10});
        }
    }

    bool has_read_any(uint8_t page, size_t first, size_t last) const {
        return std::ranges::any_of(positions_read, [&](size_t at) {
            return at >= position_of(page, first) && at <= position_of(page, last);
        });
    }
};

TEST_F(EthernetSignal, TheLatchedFlagsAreNeverRead) {
    plug_sff8636();
    EXPECT_THAT(read().unread, testing::IsEmpty());
    EXPECT_TRUE(has_read_any(0, 22, 22));
    EXPECT_FALSE(has_read_any(0, 3, 21));
    positions_read.clear();
    plug_cmis();
    EXPECT_THAT(read().unread, testing::IsEmpty());
    EXPECT_TRUE(has_read_any(0x11, 154, 154));
    EXPECT_FALSE(has_read_any(0, 4, 13) || has_read_any(0x11, 128, 153));
}

TEST_F(EthernetSignal, ATransceiversReachIsNoLengthAndASensorThatItLacksIsAbsent) {
    plug_sff8636();
    put(0, 220, {0});
    const Module module = read().module.value();
    EXPECT_EQ(module.kind, Module::Kind::kOptical);
    EXPECT_EQ(module.temperature, -1.5);
    EXPECT_EQ(module.temperature_limits->low, -5);
    EXPECT_FALSE(module.length_m || module.voltage || module.rx_limits || module.lanes.at(0).tx_dbm);
}

TEST_F(EthernetSignal, APassiveCableHasOnlyItsIdentity) {
    plug_sff8636();
    put(0, 146, {3, 0xa0});
    Module module = read().module.value();
    EXPECT_EQ(module.kind, Module::Kind::kCopper);
    EXPECT_EQ(module.length_m, 3);
    EXPECT_TRUE(module.lanes.empty() && !module.temperature);

    plug_cmis();
    put(0, 2, {0x80});
    put(0, 202, {0x19});
    put(0, 212, {0x0a});
    module = read().module.value();
    EXPECT_EQ(module.length_m, 2.5);
    EXPECT_EQ(module.serial, "S2");
    EXPECT_FALSE(has_read_any(1, 128, 1000));
}

TEST_F(EthernetSignal, DarkLanesAreSpareWhileTheLinkIsUp) {
    plug_cmis();
    put(0x11, 194, std::vector(8, 0));
    put(0x11, 154, {0, 0});
    const Module module = read().module.value();
    ASSERT_EQ(module.lanes.size(), 4);
    EXPECT_EQ(module.lanes[0].tx_dbm, std::nullopt);
    EXPECT_EQ(module.lanes[3].bias_ma, 4);
    EXPECT_EQ(read(false).module->lanes.at(7).rx_dbm, -40);
}

TEST_F(EthernetSignal, TheSecondHalfOfATwinModuleIsRead) {
    plug_cmis();
    put(0, 88, {0x44});
    put(0x11, 186, std::vector(8, 0));
    const Module module = read().module.value();
    ASSERT_EQ(module.lanes.size(), 8);
    EXPECT_EQ(module.lanes[0].rx_dbm, std::nullopt);
    EXPECT_EQ(module.lanes[7].rx_dbm, 0);

    for (const size_t first : {162U, 178U, 194U}) put(0x11, first, std::vector(8, 0));
    EXPECT_EQ(read(false).module->lanes.size(), 4) << "it has no second half";
}

TEST_F(EthernetSignal, APageThatFailsHidesNothingElse) {
    plug_cmis();
    memory.resize(position_of(0x11, 160));
    const LinkSignal signal = read();
    EXPECT_EQ(signal.module->serial, "S2");
    EXPECT_THAT(signal.module->lanes, testing::IsEmpty());
    EXPECT_THAT(signal.unread, testing::ElementsAre(HasSubstr("levels or limits cannot be read")));
}

TEST_F(EthernetSignal, AModuleThatIsNotReadyHasNoLevels) {
    plug_sff8636();
    put(0, 2, {1});
    EXPECT_EQ(read().module->temperature, std::nullopt);
    EXPECT_THAT(read().unread, testing::ElementsAre(HasSubstr("not ready")));
}

TEST_F(EthernetSignal, SaysWhyThereIsNoModule) {
    memory.assign(256, 3);
    EXPECT_THAT(read().unread, testing::ElementsAre(HasSubstr("0x03, is neither SFF-8636 nor CMIS")));
    module_error = EPERM;
    EXPECT_THAT(read().unread, testing::ElementsAre("the module needs CAP_NET_ADMIN"));
    EXPECT_EQ(read().fec, "RS");
    kernel.on(GENL_ID_CTRL, {refusal(ENOENT)});
    EXPECT_THAT(read().unread, testing::ElementsAre("the driver counts no bit errors",
                                                    "the kernel or the driver cannot read modules"));
}

TEST_F(EthernetSignal, AnEmptyCageIsNotRead) {
    link_state = u8(ETHTOOL_A_LINKSTATE_EXT_STATE, ETHTOOL_LINK_EXT_STATE_NO_CABLE);
    const LinkSignal signal = read(false);
    EXPECT_EQ(signal.trouble, "no cable is plugged in");
    EXPECT_EQ(signal.module->kind, Module::Kind::kUnplugged);
    EXPECT_THAT(positions_read, testing::IsEmpty());
}

TEST_F(EthernetSignal, AReasonFromALaterKernelIsStillTold) {
    link_state = u8(ETHTOOL_A_LINKSTATE_EXT_STATE, ETHTOOL_LINK_EXT_STATE_AUTONEG) +
                 u8(ETHTOOL_A_LINKSTATE_EXT_SUBSTATE, 99);
    EXPECT_EQ(read(false).trouble, "negotiation failed");
    link_state = u8(ETHTOOL_A_LINKSTATE_EXT_STATE, 99);
    EXPECT_EQ(read(false).trouble, "the driver gives reason 99");
}

TEST_F(EthernetSignal, TheDriversOwnStatisticsComeBeforeTheStandardOnes) {
    EXPECT_EQ(read().counts.errors[Stage::kRaw], 30);
    EXPECT_THAT(read().counts.lane_errors, testing::ElementsAre(10, 20));
    EXPECT_EQ(read().counts.errors[Stage::kEffective], std::nullopt);

    const BitCounts own = host::bit_counts_in({{"rx_corrected_bits_phy", 7},
                                               {"rx_pcs_symbol_err_phy", 1},
                                               {"rx_bits_phy", 0},
                                               {"rx_err_lane_0_phy", 3},
                                               {"rx_err_lane_1_phy", 4},
                                               {"rx_err_lane_2_phy", 0}},
                                              Stage::kEffective, 2);
    const BitCounts counts = read(true, own).counts;
    EXPECT_EQ(counts.errors[Stage::kRaw], 7);
    EXPECT_THAT(counts.lane_errors, testing::ElementsAre(3, 4));
    EXPECT_EQ(counts.bits, std::nullopt);

    set_fec(ETHTOOL_LINK_MODE_FEC_NONE_BIT);
    EXPECT_EQ(read(true, own).counts.errors[Stage::kRaw], std::nullopt);
    EXPECT_EQ(read(true, own).counts.errors[Stage::kEffective], 1);
}

}  // namespace
}  // namespace rdmastat::test
