#include "base/text.h"
#include "tests/support/json.h"
#include "tests/support/scripted_fabric.h"

namespace rdmastat::test {
namespace {

class FabricComparison : public FabricTest {
protected:
    FabricComparison() {
        for (ScriptedNode& node : fabric.nodes) node.counters[0x1f] = {};
    }

    ScriptedNode& h1() { return fabric.node("h1"); }
    void set_traffic(uint64_t words) { h1().counters[0x1d] = {{8, 8, words}}; }
    std::string since(const std::string& groups = "") {
        return " since " + files.write("saved", run("fabric snapshot - " + groups).out);
    }

    // The exit status, and the message of each finding.
    std::string check(const std::string& words) {
        const Result result = run("-j fabric check skip subnet-manager " + words);
        return cat(result.status, ' ', result.err, column(result.out, "/findings", "message"));
    }
};

TEST_F(FabricComparison, TrafficShowsAResetAfterABaselineWithoutErrors) {
    set_traffic(5000);
    const std::string saved = since();
    set_traffic(6000);
    EXPECT_EQ(check(saved), "0 ");
    set_traffic(10);
    EXPECT_THAT(check("skip ber" + saved), testing::StartsWith("1 counters were reset"));
    EXPECT_THAT(check(saved), testing::StartsWith("1 counters were reset"));
    EXPECT_EQ(run("fabric check only ber" + saved).status, 3);
    EXPECT_THAT(run("fabric counters" + saved).out, testing::ContainsRegex("\nh1/1 [^\n]* reset\n"));

    clock.meanwhile = {[&] { set_traffic(1); }};
    EXPECT_THAT(check("interval 60"), testing::StartsWith("1 counters were reset"));
}

TEST_F(FabricComparison, ABasicCounterInOneSampleIsOneUnknown) {
    constexpr uint16_t kQp1Dropped = 1 << 15;
    h1().agent_capabilities |= kQp1Dropped;
    const std::string with_it = since();
    EXPECT_EQ(check(with_it), "0 ");
    h1().agent_capabilities ^= kQp1Dropped;
    EXPECT_EQ(check(with_it), "3 some of the counters that it had at the start are missing now");
    const Result counters = run("fabric counters" + with_it);
    EXPECT_THAT(counters, fails_with("h1/1 (to leaf/2): some of the counters that it had"));
    EXPECT_THAT(counters.out, testing::ContainsRegex("\nh1/1 [^\n]* missing\n"));

    const std::string without_it = since();
    h1().agent_capabilities |= kQp1Dropped;
    EXPECT_EQ(check(without_it), "3 some of its counters were missing or of another width at the start");
}

TEST_F(FabricComparison, AGroupThatOnePortStopsGivingIsUnknown) {
    const std::string limit = " increase sync_header_err_cnt=5";
    const std::string saved = since("all");
    EXPECT_EQ(check(saved + limit), "0 ");
    EXPECT_EQ(run("fabric counters all" + saved).status, 0);
    h1().counters.erase(0x1f);
    EXPECT_THAT(check(saved + limit),
                testing::StartsWith("3 only one of the two samples has sync_header_err_cnt"));
    EXPECT_THAT(run("fabric counters all" + saved), fails_with("h1/1 (to leaf/2): some of the counters"));
}

TEST_F(FabricComparison, ASnapshotWithMoreGroupsIsNoAlarm) {
    const std::string saved = since("all");
    EXPECT_EQ(check(saved), "0 ");
    const Result counters = run("-j fabric counters" + saved);
    EXPECT_EQ(counters.status, 0);
    EXPECT_THAT(counters.out, Not(HasSubstr("missing")));
}

TEST_F(FabricComparison, ASnapshotWithFewerGroupsIsSaidOnce) {
    const std::string saved = since();
    EXPECT_THAT(check(saved + " increase sync_header_err_cnt=5"),
                testing::MatchesRegex("3 the first sample lacks sync_header_err_cnt and [0-9]+ more "
                                      "counters, so they cannot be compared"));
    EXPECT_THAT(run("fabric counters extended-speeds" + saved),
                fails_with("the first sample lacks sync_header_err_cnt"));

    // A threshold on what is no error needs no first sample.
    h1().counters[0x36] = {};
    EXPECT_EQ(check(saved + " threshold port_xmit_data_sl0=5"), "0 ");
}

TEST_F(FabricComparison, AnIgnoreThatMatchesNothingIsWarnedOf) {
    EXPECT_THAT(check("ignore symbol_eror"),
                AllOf(testing::StartsWith("0 rdmastat: warning"), HasSubstr("symbol_eror")));
    EXPECT_EQ(check("ignore symbol_error,port_xmit_data_sl3,fec_*,qp1_dropped"), "0 ");
}

}  // namespace
}  // namespace rdmastat::test
