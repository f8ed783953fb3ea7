#include "health/cables/cable_rules.h"

#include <fcntl.h>

#include <deque>

#include "base/file.h"
#include "base/text.h"
#include "model/signal_json.h"
#include "output/cables.h"
#include "tests/support/json.h"
#include "tests/support/program.h"

namespace rdmastat::test {
namespace {

BitCounts counts_of_bits(double bits, uint64_t raw, uint64_t effective = 0, uint64_t symbol = 0) {
    BitCounts counts;
    counts.seconds = bits / 400e9;
    counts.bits = bits;
    counts.counted_bits = static_cast<uint64_t>(bits);
    counts.errors.values = {raw, effective, symbol};
    return counts;
}

// An optical NDR link with a raw BER of 1e-8.
LinkSignal healthy_signal() {
    LinkSignal signal;
    signal.fec = "RS(544,514)";
    signal.counts = counts_of_bits(1e15, 10'000'000);
    signal.counts.lane_errors = {1'000'000, 2'000'000, 6'000'000, 1'000'000};
    Module& module = signal.module.emplace(Module{});
    module.kind = Module::Kind::kOptical;
    module.vendor = "ACME";
    module.part = "P1";
    module.serial = "S1";
    module.temperature = 50;
    module.temperature_limits = {-5, 75};
    module.rx_limits = module.tx_limits = {-8, 5};
    module.lanes.assign(4, {1.5, 2, 7});
    return signal;
}

TEST(BitErrorRates, ACleanSampleVouchesForThreeErrorsInItsBits) {
    const BitCounts counts = counts_of_bits(4e11, 8);
    EXPECT_DOUBLE_EQ(counts.ber(Stage::kRaw)->at_most(), 2e-11);
    EXPECT_EQ(counts.ber(Stage::kSymbol)->value, 0);
    EXPECT_DOUBLE_EQ(counts.ber(Stage::kSymbol)->at_most(), 7.5e-12);
}

TEST(BitErrorRates, AreAbsentWithoutBitsOrWithMoreErrorsThanBits) {
    EXPECT_FALSE(counts_of_bits(0, 0).has_ber());
    EXPECT_FALSE(counts_of_bits(10, 11).ber(Stage::kRaw));
}

TEST(BitErrorRates, TheFirmwaresFigureServesWhereTheCountsDisagreeWithIt) {
    BitCounts counts = counts_of_bits(1e12, 1234);
    counts.reported[Stage::kRaw] = 1e-9;
    EXPECT_DOUBLE_EQ(counts.ber(Stage::kRaw)->value, 1.234e-9);
    counts.reported[Stage::kRaw] = 1e-12;
    EXPECT_DOUBLE_EQ(counts.ber(Stage::kRaw)->value, 1e-12);
}

TEST(BitErrorRates, AnIntervalHasOnlyItsOwnErrorsAndBits) {
    const BitCounts counts =
        counts_between(counts_of_bits(4e14, 500, 9), counts_of_bits(8e14, 900, 9), 1000, 400);
    EXPECT_TRUE(counts.is_interval);
    EXPECT_DOUBLE_EQ(counts.ber(Stage::kRaw)->value, 1e-12);
    EXPECT_EQ(counts.errors[Stage::kEffective], 0);
}

TEST(BitErrorRates, BitsThatNobodyCountsComeFromTheRate) {
    BitCounts before;
    BitCounts after;
    before.errors[Stage::kRaw] = 10;
    after.errors[Stage::kRaw] = 210;
    EXPECT_DOUBLE_EQ(counts_between(before, after, 2, 100).ber(Stage::kRaw)->value, 1e-9);
    EXPECT_FALSE(counts_between(before, after, 2, std::nullopt).has_ber());
}

TEST(BitErrorRates, AClearBetweenTheSamplesLeavesTheCountsSinceThen) {
    EXPECT_FALSE(counts_between(counts_of_bits(4e14, 500), counts_of_bits(8e14, 499), 1000, 400).is_interval);
    // Every count has passed its old value, but the time has grown by 3,990 s in 5,000.
    EXPECT_FALSE(counts_between(counts_of_bits(4e14, 5), counts_of_bits(1.996e15, 9), 5000, 400).is_interval);
}

TEST(BitErrorRates, AFallOfTheBitsIsAWrapOnlyIfTheLinkIsFastEnoughForThat) {
    BitCounts before;
    before.errors[Stage::kEffective] = 0;
    BitCounts after = before;
    after.counted_bits = 100'000'000'000;
    before.counted_bits = UINT64_MAX - 299'999'999'999;
    EXPECT_EQ(counts_between(before, after, 1, 400).bits, 4e11);
    before.counted_bits = 5'000'000'000'000;
    EXPECT_FALSE(counts_between(before, after, 1, 400).is_interval);
    EXPECT_FALSE(counts_between(before, after, 1, std::nullopt).is_interval);
}

TEST(ModuleValues, HaveTheirUnits) {
    for (const auto& [microwatts, dbm] :
         {std::pair{0.0, -40.0}, {0.1, -40.0}, {500.0, -3.01}, {1000.0, 0.0}, {6553.5, 8.16}})
        EXPECT_DOUBLE_EQ(dbm_of_microwatts(microwatts), dbm);
    EXPECT_EQ(cmis_length_m(0x0f), 1.5);
    EXPECT_EQ(cmis_length_m(0x83), 30);
    EXPECT_EQ(cmis_length_m(0), std::nullopt);
    EXPECT_EQ(padded_text({"A 1 \0\0", 6}), "A 1");
    EXPECT_EQ(padded_text("A\x1b[2J"), std::nullopt);
    EXPECT_EQ(padded_text("   "), std::nullopt);
}

TEST(ModuleValues, ThatNoModuleCanHaveAreAbsent) {
    Module module = *healthy_signal().module;
    module.drop_nonsense();
    EXPECT_TRUE(module.temperature && module.rx_limits && module.lanes[0].rx_dbm);
    module.temperature = -128;
    module.rx_limits = {8.16, 8.16};
    module.lanes[0].rx_dbm = 30;
    module.drop_nonsense();
    EXPECT_FALSE(module.temperature || module.rx_limits || module.lanes[0].rx_dbm);
}

class CableRules : public testing::Test {
protected:
    LinkSignal& add_port() {
        LinkSignal& signal = signals.emplace_back(healthy_signal());
        cables.push_back({{{HostPort{cat('p', cables.size()), 1}}, &signal, 400, 4}});
        return signal;
    }

    // A line for each finding.
    std::string found() const {
        std::vector<std::string> lines;
        for (const Finding& finding : judge_cables(cables, limits))
            lines.push_back(
                cat(name_of(finding.severity), ' ', name_of(finding.check), ' ', finding.sentence()));
        return join(lines, "\n");
    }

    std::string shown(const output::Format& format, bool in_full) {
        const Descriptor file(open(files.write("out", "").c_str(), O_WRONLY | O_CLOEXEC));
        output::Stream out(file.get(), "standard output");
        output::write_cables(out, cables, judge_each_cable(cables, limits), format, in_full);
        out.flush();
        return read_file(files.path("out"));
    }

    std::deque<LinkSignal> signals;
    std::vector<Cable> cables;
    BerLimits limits;
    Scratch files;
    LinkSignal& port = add_port();
};

TEST_F(CableRules, AreSilentOnAHealthyLinkAndOnOneThatTellsNothing) {
    add_port() = {};
    EXPECT_EQ(found(), "");
}

TEST_F(CableRules, AShortCleanSampleIsANoteOnWhatItVouchesFor) {
    port.counts = counts_of_bits(4e11, 4000);
    EXPECT_EQ(found(),
              "note cable-ber on 1 clean port the sample is so short that it vouches only for a BER below "
              "7.5e-12");
    limits[Stage::kSymbol] = 1e-11;
    EXPECT_EQ(found(), "");
    limits = {};
    port.counts = counts_of_bits(13 * 60 * 400e9, 4000);
    EXPECT_EQ(found(), "");
}

TEST_F(CableRules, SymbolErrorsAreHeldToNvidiasLimits) {
    port.counts = counts_of_bits(12 * 60 * 400e9, 9000, 2, 2);
    EXPECT_EQ(found(), "");
    port.counts.errors[Stage::kSymbol] = 3;
    EXPECT_EQ(found(),
              "warning cable-ber p0/1: its symbol BER is 1.0e-14 in the 12 min since the last clear, above "
              "1.0e-14; "
              "cable serial S1");
    port.counts = counts_of_bits(125 * 60 * 400e9, 9000, 3, 3);
    EXPECT_EQ(found(), "");
    port.counts.errors[Stage::kSymbol] = 4;
    EXPECT_THAT(found(), HasSubstr("above 1.0e-15"));
    EXPECT_EQ(judge_cables(cables, limits).at(0).serials.either(), "S1");
}

TEST_F(CableRules, SlowerLanesAreHeldToTheSpecification) {
    cables[0][0].gbps = 100;
    port.counts.errors[Stage::kSymbol] = 1000;
    EXPECT_EQ(found(), "");
    port.counts.errors[Stage::kSymbol] = 1100;
    EXPECT_THAT(found(), HasSubstr("above 1.0e-12"));
}

TEST_F(CableRules, AStrayErrorIsAFaultOnlyAgainstTheUsersOwnLimit) {
    port.counts = counts_of_bits(4e11, 4000, 1, 1);
    EXPECT_EQ(found(), "");
    limits[Stage::kSymbol] = 1e-12;
    EXPECT_THAT(found(), HasSubstr("warning cable-ber p0/1: its symbol BER is 2.5e-12"));
}

TEST_F(CableRules, TheRawBerHasALimitOnlyIfOneIsSet) {
    port.counts = counts_of_bits(1e15, 20'000'000'000);
    EXPECT_EQ(found(), "");
    limits[Stage::kRaw] = 2e-5;
    EXPECT_EQ(found(), "");
    limits[Stage::kRaw] = 1e-5;
    EXPECT_THAT(found(), HasSubstr("warning cable-ber p0/1: its raw BER is 2.0e-05"));
}

TEST_F(CableRules, ErrorsThatTheLinkSendsAgainAreHeldToNvidiasLimits) {
    port.retransmits = true;
    port.counts.errors[Stage::kEffective] = 1000;
    EXPECT_EQ(found(), "");
    port.counts.errors[Stage::kEffective] = 4900;
    EXPECT_THAT(found(), testing::StartsWith("note cable-ber p0/1: its effective BER is 4.9e-12"));
    port.counts.errors[Stage::kEffective] = 5000;
    EXPECT_THAT(found(), testing::StartsWith("warning cable-ber p0/1: its effective BER is 5.0e-12"));
    limits[Stage::kEffective] = 1e-11;
    EXPECT_EQ(found(), "");
    limits = {};
    port.counts = counts_of_bits(4e11, 4000, 20);
    EXPECT_THAT(found(), Not(HasSubstr("warning"))) << "one burst in one second";
}

TEST_F(CableRules, WithoutRetransmissionsNdrHasAStricterLimitThanEthernet) {
    port.counts = counts_of_bits(1e16, 9000, 49);
    EXPECT_EQ(found(), "");
    port.counts.errors[Stage::kEffective] = 60;
    EXPECT_THAT(found(), testing::StartsWith("warning cable-ber p0/1: its effective BER is 6.0e-15"));
    port.counts.errors[Stage::kSymbol].reset();
    EXPECT_EQ(found(), "");
    port.counts.errors[Stage::kEffective] = 20'000;
    EXPECT_THAT(found(), testing::StartsWith("warning cable-ber p0/1: its effective BER is 2.0e-12"));
}

TEST_F(CableRules, TheFirmwaresVerdictCountsOnlyWhereARateBearsItOut) {
    port.retransmits = port.is_called_bad = true;
    port.trouble = "the signal is bad (code 15)";
    EXPECT_EQ(found(), "");
    port.counts.errors[Stage::kEffective] = 2000;
    EXPECT_THAT(found(), testing::StartsWith("warning cable-ber p0/1: its effective BER is 2.0e-12"));
    port.counts = counts_of_bits(1e15, 100'000'000);
    EXPECT_EQ(
        found(),
        "warning cable-ber p0/1: its raw BER is 1.0e-07 in the 42 min since the last clear, and the firmware "
        "finds that the signal is bad (code 15); cable serial S1");
    limits[Stage::kRaw] = 1e-6;
    EXPECT_EQ(found(), "");
    limits = {};
    port.is_called_bad = false;
    EXPECT_EQ(found(), "");
}

TEST_F(CableRules, ADifferenceIsAFaultOnlyWhereFecIsLosing) {
    for (int i = 0; i < 5; ++i) add_port();
    for (LinkSignal& signal : signals) signal.retransmits = true;
    const auto severities = [&](uint64_t raw, uint64_t effective) {
        port.counts = counts_of_bits(1e15, raw, effective);
        port.counts.lane_errors = {0, raw, 0, 0};
        return join(judge_cables(cables, limits), ", ", [](const Finding& finding) {
            return cat(name_of(finding.severity), ' ', name_of(finding.check));
        });
    };
    EXPECT_EQ(severities(9'000'000'000, 1000), "note cable-outlier, note cable-lane");
    EXPECT_EQ(severities(10'000'000'000, 0), "warning cable-outlier, warning cable-lane");
    EXPECT_EQ(severities(2'000'000'000, 2000), "note cable-ber, warning cable-outlier, warning cable-lane");
}

TEST_F(CableRules, OldErrorsDoNotCountInAnInterval) {
    LinkSignal earlier = port;
    earlier.counts = counts_of_bits(4e14, 0, 900, 900);
    port.counts = counts_of_bits(8e14, 0, 900, 900);
    cables[0][0].earlier = &earlier;
    cables[0][0].seconds = 1000;
    EXPECT_EQ(found(), "");
    port.counts.errors[Stage::kSymbol] = 940;
    EXPECT_THAT(found(), HasSubstr("its symbol BER is 1.0e-13 in 17 min"));
}

TEST_F(CableRules, ALinkFarWorseThanItsLikeStandsOut) {
    port.counts = counts_of_bits(1e15, 5'000'000'000);
    add_port();
    add_port();
    EXPECT_EQ(found(), "") << "three are too few to compare";
    add_port();
    EXPECT_EQ(found(),
              "note cable-outlier p0/1: its raw BER is 5.0e-06, against a median of 1.0e-08 on 4 like ports; "
              "cable serial S1");
    port.counts = counts_of_bits(1e15, 500'000'000);
    EXPECT_EQ(found(), "");
}

TEST_F(CableRules, OnlyLikeLinksAreCompared) {
    for (int i = 0; i < 5; ++i) add_port();
    port.counts = counts_of_bits(1e15, 5'000'000'000);
    port.fec = "RS(272,257)";
    EXPECT_EQ(found(), "");
    port.fec = signals[1].fec;
    port.module->kind = Module::Kind::kCopper;
    EXPECT_EQ(found(), "");
    port.module->kind = Module::Kind::kOptical;
    EXPECT_THAT(found(), HasSubstr("cable-outlier"));
    cables[0][0].gbps = 200;
    EXPECT_EQ(found(), "");
}

TEST_F(CableRules, AWideSpreadOrAHarmlessRateMakesNoOutlier) {
    port.counts = counts_of_bits(1e15, 100'000);
    for (int i = 0; i < 5; ++i) add_port().counts = counts_of_bits(1e15, 1);
    EXPECT_EQ(found(), "");
    uint64_t errors = 1000;
    for (LinkSignal& signal : signals) signal.counts = counts_of_bits(1e15, errors *= 15);
    EXPECT_EQ(found(), "");
}

TEST_F(CableRules, OneLaneFarWorseThanTheOthersStandsOut) {
    port.counts.lane_errors = {1000, 2000, 9'000'000, 1000};
    EXPECT_EQ(found(),
              "note cable-lane p0/1: lane 2 has 9000000 raw errors, and no other more than 2000; cable "
              "serial S1");
    port.counts.lane_errors = {1000, 100'000, 9'000'000, 1000};
    EXPECT_EQ(found(), "");
    port.counts.lane_errors = {0, 0, 9000, 0};
    EXPECT_EQ(found(), "") << "its rate is harmless";
    port.counts.lane_errors = {9'000'000};
    EXPECT_EQ(found(), "");
}

TEST_F(CableRules, LightIsHeldToTheModulesLimits) {
    std::vector<Module::Lane>& lanes = port.module->lanes;
    lanes[1] = {-8, 5, 7};
    lanes[2] = {};
    EXPECT_EQ(found(), "");
    lanes[1] = {-9, 5.5, 7};
    lanes[3].rx_dbm = -12;
    EXPECT_EQ(found(),
              "warning cable-light p0/1: it receives -12.0 dBm on lanes 1,3, below the module's limit of "
              "-8.0; cable "
              "serial S1\n"
              "warning cable-light p0/1: it sends 5.5 dBm on lane 1, above the module's limit of 5.0; cable "
              "serial S1");
    port.module->rx_limits = port.module->tx_limits = std::nullopt;
    EXPECT_EQ(found(), "");
}

TEST_F(CableRules, TemperatureIsHeldToTheModulesLimits) {
    port.module->temperature = 75;
    EXPECT_EQ(found(), "");
    port.module->temperature = 75.5;
    EXPECT_EQ(
        found(),
        "warning cable-temperature p0/1: its module is at 75.5 C, above its limit of 75; cable serial S1");
    port.module->temperature = -6;
    EXPECT_THAT(found(), HasSubstr("below its limit of -5"));
}

TEST_F(CableRules, ALinkThatIsDownIsJudgedOnlyByItsTemperature) {
    cables[0][0].is_up = false;
    port.counts.errors[Stage::kSymbol] = 1'000'000;
    port.module->lanes[0].rx_dbm = -40;
    EXPECT_EQ(found(), "");
    port.module->temperature = 90;
    EXPECT_THAT(found(), HasSubstr("cable-temperature"));
}

TEST_F(CableRules, AChangedSerialIsOneNoteForBothEnds) {
    LinkSignal earlier;
    earlier.module = port.module;
    cables[0][0].earlier = &earlier;
    cables[0].push_back(cables[0][0]);
    EXPECT_EQ(found(), "");
    earlier.module->serial = "S0";
    EXPECT_EQ(found(), "note cable-changed p0/1: its cable was changed; the serial was S0; cable serial S1");
    port.module.reset();
    EXPECT_EQ(found(), "") << "a module that cannot be read has not changed";
}

TEST_F(CableRules, AFindingNamesTheSerialsOfBothEnds) {
    LinkSignal far = healthy_signal();
    far.module->serial = "S2";
    cables[0].push_back({{HostPort{"far", 7}}, &far, 400, 4});
    port.counts.errors[Stage::kSymbol] = 500;
    EXPECT_THAT(found(), testing::EndsWith("; serial S1 here, S2 at the other end"));
    port.module.reset();
    EXPECT_THAT(found(), testing::EndsWith("; cable serial S2"));
}

TEST_F(CableRules, TheTableHasTheWorstFirstAndNoZeroForWhatIsAbsent) {
    add_port() = {};
    add_port().counts.errors[Stage::kSymbol] = 2;
    add_port().module->temperature = 80;
    EXPECT_THAT(
        shown({}, false),
        testing::StartsWith("port  raw BER  effective    symbol  retrans  FEC           C  cable\n"
                            "p3/1  1.0e-08   <3.0e-15  <3.0e-15        -  RS(544,514)  80  ACME P1 S1\n"
                            "p2/1  1.0e-08   <3.0e-15   2.0e-15        -  RS(544,514)  50  ACME P1 S1\n"
                            "p0/1  1.0e-08   <3.0e-15  <3.0e-15        -  RS(544,514)  50  ACME P1 S1\n"
                            "p1/1        -          -         -        -  -             -  -\n"));
    const std::string json = shown({.json = true}, false);
    EXPECT_EQ(pick(json, "/0/checks"), R"(["cable-temperature"])");
    EXPECT_EQ(pick(json, "/1/symbol_errors"), "2");
    EXPECT_EQ(pick(json, "/3/symbol_errors"), "null");
    EXPECT_EQ(pick(json, "/3/cable"), "null");
}

TEST_F(CableRules, AHostsCableIsOneEntryAndOneRowOfCsv) {
    port.counts.errors[Stage::kSymbol] = 500;
    port.module->lanes[2].rx_dbm = -9;
    add_port().module->temperature = 80;
    EXPECT_THAT(shown({}, false), AllOf(HasSubstr("(2 findings)"), Not(HasSubstr("[cable-light]")),
                                        HasSubstr("[cable-temperature]")));
    EXPECT_THAT(shown({.csv = true}, false), AllOf(testing::StartsWith("ifname,port,name,netns,up,"),
                                                   HasSubstr("\np0,1,,,true,400,1e-08,0,5e-13,"),
                                                   HasSubstr(",50,-9,2,cable-ber cable-light,,\n")));
}

TEST_F(CableRules, OnePortInFullMarksTheLaneOutsideItsLimits) {
    port.module->lanes[2].rx_dbm = -9;
    port.histogram = {5000, 0, 3};
    port.last_down = "a\x1b[2J";
    EXPECT_THAT(shown({}, true), AllOf(testing::ContainsRegex("2 +6000000 +2.4e-08 +-9.0! +2.0 +7.0\n"),
                                       testing::ContainsRegex("limits +-8.0 to 5.0 +-8.0 to 5.0"),
                                       HasSubstr("0:5.00k 2:3"), Not(HasSubstr("\x1b"))));
}

TEST_F(CableRules, ASavedSignalComesBackWhole) {
    port.counts.counted_bits = UINT64_MAX - 1;
    port.counts.bits = static_cast<double>(UINT64_MAX - 1);
    port.counts.retransmissions = 4;
    port.counts.reported[Stage::kRaw] = 1e-8;
    port.retransmits = true;
    port.histogram = {UINT64_MAX, 2};
    port.trouble = "t";
    port.last_down = "d";
    port.unread = {"u"};
    port.module->revision = "A1";
    port.module->length_m = 1.5;
    port.module->voltage = 3.3;
    port.module->voltage_limits = {3, 3.6};
    const std::string before = shown({.json = true}, true);
    port = signal_in(JsonInput::parse(saved_signal(port).text()));
    EXPECT_EQ(shown({.json = true}, true), before);
    EXPECT_EQ(port.counts.counted_bits, UINT64_MAX - 1);
    EXPECT_EQ(port.counts.reported[Stage::kRaw], 1e-8);
}

}  // namespace
}  // namespace rdmastat::test
