#include "output/findings.h"

#include "base/text.h"
#include "tests/support/sysfs.h"

namespace rdmastat::test {
namespace {

Finding finding_on(const std::string& device, Severity severity, std::string message, std::string advice) {
    return {severity, CheckId::kGap, {HostPort{device, 1}}, std::move(message), std::move(advice)};
}

std::string findings_as_text(const Findings& findings, const std::string& scope, bool in_colour = false) {
    const Verdict verdict(findings, scope);
    return output::findings_text(verdict, verdict.findings(), in_colour);
}

std::string findings_as_line(const Findings& findings, const std::string& scope) {
    const Verdict verdict(findings, scope);
    return output::findings_line(verdict, verdict.findings());
}

TEST(FindingsText, LikeFindingsStandTogetherAboveTheirOwnAdvice) {
    EXPECT_EQ(findings_as_text({finding_on("a", Severity::kWarning, "noisy", "Reseat it."),
                                finding_on("b", Severity::kWarning, "reset", "Check again."),
                                finding_on("c", Severity::kWarning, "noisy", "Reseat it."),
                                finding_on("d", Severity::kCritical, "down", "Reseat it.")},
                               "4 ports"),
              "CRITICAL: 1 critical, 3 warnings; 4 ports\n"
              "critical d/1: down [gap]\n"
              "         Reseat it.\n"
              "warning  a/1: noisy [gap]\n"
              "warning  c/1: noisy [gap]\n"
              "         Reseat it.\n"
              "warning  b/1: reset [gap]\n"
              "         Check again.\n");
}

TEST(FindingsText, ColourMarksTheSeverityOnlyWhenAskedFor) {
    const Findings findings{finding_on("a", Severity::kCritical, "down", "Reseat it.")};
    EXPECT_THAT(findings_as_text(findings, "", true), testing::StartsWith("\x1b[1;31mCRITICAL\x1b[0m: "));
    EXPECT_THAT(findings_as_text({}, "", true), testing::StartsWith("\x1b[1;32mOK\x1b[0m: "));
    EXPECT_THAT(findings_as_text(findings, ""), Not(HasSubstr("\x1b")));
}

TEST(FindingsLine, StartsWithTheWorstAndCountsWhatDoesNotFit) {
    EXPECT_EQ(findings_as_line({}, "2 ports"), "OK: no findings; 2 ports\n");
    Findings findings(50, finding_on("a", Severity::kWarning, std::string(100, 'x'), "Reseat it."));
    findings.push_back(finding_on("b\n\x1b", Severity::kCritical, "down", ""));
    EXPECT_EQ(findings_as_line(findings, "2 ports"),
              cat(R"(CRITICAL: b\x0a\x1b/1: down; a/1: )", std::string(100, 'x'), " (and 49 more)\n"));
}

class Verdicts : public SysfsTest {
protected:
    void SetUp() override {
        add_device("a", {{"symbol_error", 20}, {"port_rcv_errors", 9000}, {"port_xmit_wait", 500}});
    }

    // The status and the counters that have findings.
    std::string blamed(const std::string& words, const std::string& text) {
        const Result result = view(cat("-j check interval 0 ", words, ' ', files.write("limits", text)));
        std::vector<std::string> counters{cat(result.status)};
        for (const char* name : {"symbol_error", "port_rcv_errors", "port_xmit_wait"}) {
            if (result.out.find(cat(R"("counter":")", name)) != std::string::npos)
                counters.emplace_back(name);
        }
        return join(counters, " ");
    }
};

TEST_F(Verdicts, OneLineIsFitForADrainReason) {
    EXPECT_EQ(view("-o check interval 0 threshold symbol_error=5"),
              (Result{2, "CRITICAL: a/1: symbol_error is 20, above the threshold of 5\n", ""}));
}

TEST_F(Verdicts, AProgramThatReadsTheOutputGetsEveryFailureThereAndOnlyThere) {
    for (const char* words : {"check expect ports x", "check expect ports", "check --bogus", "check --csv",
                              "check since /no/file", "fabric check only bogus"}) {
        const Result json = run(cat(words, " -j"));
        EXPECT_THAT(json.out,
                    testing::StartsWith(R"({"status":"unknown","findings":[{"severity":"unknown")"));
        const Result line = run(cat("-o ", words));
        EXPECT_THAT(line.out, testing::MatchesRegex("UNKNOWN: [^\n]+\n"));
        EXPECT_EQ(cat(json.status, line.status, json.err, line.err), "33") << words;
    }
}

TEST_F(Verdicts, AMistypedLineIsAnsweredOnStandardError) {
    EXPECT_EQ(view("check expect ports"), (Result{3, "", "rdmastat: 'expect ports' needs N\n"}));
    EXPECT_EQ(view("check expct"),
              (Result{3, "", "rdmastat: unexpected word 'expct'; did you mean 'expect'?\n"}));
}

TEST_F(Verdicts, OnlyThresholdFileHoldsWhatItOmitsToZero) {
    EXPECT_EQ(blamed("thresholds", "SymbolErrorCounter=50"), "0");
    EXPECT_EQ(blamed("--threshold-file", "SymbolErrorCounter=50"), "2 port_rcv_errors");
    EXPECT_EQ(blamed("threshold-file", "all=9000"), "0");
    EXPECT_EQ(blamed("threshold port_rcv_errors=9000 threshold-file", "PortRcvErrors=1"), "2 symbol_error");
    EXPECT_EQ(blamed("ignore PortRcvErrors threshold-file", ""), "2 symbol_error");
}

TEST_F(Verdicts, AThresholdFileThatWouldHaveNoEffectIsRefused) {
    EXPECT_THAT(run("fabric check skip counter threshold-file /dev/null"),
                fails_with("need the check 'counter'", 3));
}

TEST_F(Verdicts, WaitingIsJudgedOnlyIfTheFileNamesIt) {
    EXPECT_EQ(blamed("threshold-file", "all=9000\nPortXmitWait=499"), "2 port_xmit_wait");
}

TEST_F(Verdicts, BothWordsTakeAFileOfComments) {
    const std::string stock = "# Thresholds\n\n#SymbolErrorCounter=50\n";
    EXPECT_EQ(blamed("threshold-file", stock), "2 symbol_error port_rcv_errors");
    const Result result = view("check thresholds " + files.write("limits", stock));
    EXPECT_EQ(result.status, 0);
    EXPECT_THAT(result.err, HasSubstr("limits nothing"));
}

}  // namespace
}  // namespace rdmastat::test
