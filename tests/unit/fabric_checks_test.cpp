#include <filesystem>

#include "base/text.h"
#include "fabric/checks/checks.h"
#include "tests/support/json.h"
#include "tests/support/scripted_fabric.h"

namespace rdmastat::test {
namespace {

// A fabric on which every check has something to find.
class FabricChecks : public FabricTest {
protected:
    FabricChecks() {
        plan = files.write("plan", run("fabric topology").out);
        for (int i = 0; i < 6; ++i) {
            fabric.cable(cat("ring", i), cat("ring", (i + 1) % 6));
            fabric.cable(cat("ring", i), cat("hr", i));
        }
        for (const char* name :
             {"ring0", "hsilent", "htwin", "hnamesake", "hshared", "hzero", "hslow", "hgone"})
            fabric.cable("leaf", name);
        fabric.node("htwin").guid = fabric.node("h1").guid;
        fabric.node("hshared").lid = fabric.node("htwin").lid;
        fabric.node("hzero").lid = 0;
        fabric.node("hnamesake").description = "hr0";
        fabric.node("h2").counters[0x12] = {{4, 2, 0xffff}};
        fabric.tamper = [this](Exchange& exchange) { plant_faults(exchange); };
    }

    void plant_faults(Exchange& exchange) {
        if (exchange.is_lost || exchange.is_performance) return;
        const std::string& name = fabric.nodes[exchange.node].description;
        const bool is_switch = fabric.nodes[exchange.node].is_switch;
        mad::Datagram& bytes = exchange.reply.bytes;
        exchange.is_lost = name == "hsilent" || (name == "hr5" && ++tries % 2 == 0);
        if (exchange.attribute == 0x11) put(bytes, 64 + 28, 2, 1);
        if (exchange.attribute == 0x12) put(bytes, 64 + 14, 2, 1);
        if (exchange.attribute == 0x16) {
            put(bytes, 4, 2, 0x8000);
            put(bytes, 64, 2, name == "h1" ? 0x8005 : 0xffff);
        }
        if (exchange.attribute == 0x19 && name == "ring3") bytes[64 + 1] = 255;
        if (exchange.attribute != 0x15) return;
        const uint8_t port = exchange.request[23];
        if (name == "hslow" || (name == "leaf" && port == 10)) {
            bytes[64 + 31] = 1;
            bytes[64 + 32] = 2;
            bytes[64 + 62] = 0x24;
        }
        if (is_later && is_switch && port == 11) bytes[64 + 32] = 1;
    }

    // The checks of the findings in their order, with each run of one name once.
    std::string found_by(const std::string& words) {
        is_later = false;
        fabric.node("h1").counters[0x12] = {};
        fabric.node("hslow").lid = 40;
        clock.meanwhile = {[&] {
            is_later = true;
            fabric.node("hslow").lid = 41;
            fabric.node("h1").counters[0x12] = {{4, 2, 900}, {7, 1, 1}};
        }};
        const std::string names = column(run("-j fabric check " + words).out, "/findings", "check");
        std::vector<std::string_view> runs = split(names, ' ');
        runs.erase(std::unique(runs.begin(), runs.end()), runs.end());
        return cat(' ', join(runs, " "), ' ');
    }

    std::string plan;
    bool is_later = false;
    int tries = 0;
};

TEST_F(FabricChecks, EveryRowRunsWhenItIsChosen) {
    const std::string by_default = found_by("expect nodes 99 topology " + plan);
    const std::string by_all = found_by("all expect nodes 99 topology " + plan);
    for (const fabric::Check& check : fabric::all_checks()) {
        // The first hides the others, and those of a survey need Mellanox's nodes. Both have their own tests.
        if (check.id == CheckId::kLocalPort || check.topics != 0) continue;
        // So do these, which need a regular fabric.
        if (check.id == CheckId::kRail || check.id == CheckId::kUplinks) continue;
        const std::string_view name = name_of(check.id);
        SCOPED_TRACE(name);
        const auto is_found = HasSubstr(cat(' ', name, ' '));
        const bool needs_plan = (check.needs & fabric::kExpectedTopology) != 0;
        const std::string alone = found_by(cat("only ", name, needs_plan ? " topology " + plan : "",
                                               check.id == CheckId::kExpect ? " expect nodes 99" : ""));
        EXPECT_THAT(alone, is_found) << "plant a fault for it";
        EXPECT_THAT(split(trim(alone), ' '), testing::Each(testing::AnyOf(name, "unresponsive")));
        EXPECT_THAT(by_all, is_found);
        EXPECT_EQ(testing::Value(by_default, is_found), check.runs != fabric::Runs::kOnRequest);
        EXPECT_EQ(testing::Value(found_by(cat("all topology ", plan, " skip ", name)), is_found),
                  check.runs == fabric::Runs::kEvenIfSkipped);
    }
}

TEST_F(FabricChecks, FindingsKeepTheirOrder) {
    EXPECT_EQ(found_by("all topology " + plan),
              " unresponsive duplicate-guid duplicate-lid invalid-lid counter link-state routing "
              "subnet-manager unresponsive "
              "duplicate-description link-state link-width link-speed ber counter saturated retries change "
              "topology credit-loop partition ");
}

TEST_F(FabricChecks, AKeyThatTheSwitchLacksIsCriticalWhereItIsEnforced) {
    const auto mildest = [&] {
        return std::string(
            split(column(run("-j fabric check only partition").out, "/findings", "severity"), ' ').back());
    };
    EXPECT_EQ(mildest(), "warning");
    fabric.tamper = [&](Exchange& exchange) {
        plant_faults(exchange);
        if (!exchange.is_performance && exchange.attribute == 0x15) exchange.reply.bytes[64 + 43] = 0x0c;
    };
    EXPECT_EQ(run("fabric check only partition").status, 2);
}

using FabricReports = FabricTest;

TEST_F(FabricReports, AVerdictOutlivesFilesThatCannotBeSaved) {
    const std::string words = "fabric check only counter interval 0 -P all output " + files.path("reports");
    const Result healthy = run(words);
    EXPECT_EQ(healthy.status, 0);
    EXPECT_EQ(healthy.out, read_file(files.path("reports/check.txt")));

    for (const char* name : {"reports/check.txt", "reports/links.txt"}) {
        std::filesystem::remove(files.path(name));
        std::filesystem::create_directory(files.path(name));
    }
    const std::string message = cat(healthy.err, "rdmastat: cannot write ", files.path("reports/check.txt"),
                                    ": Is a directory; not saved: check.txt, links.txt\n");
    EXPECT_EQ(run(words), (Result{3, healthy.out, message}));

    fabric.node("h1").counters[0x12] = {{4, 2, 500}};
    const Result faulty = run(words);
    EXPECT_EQ(faulty.status, 2);
    EXPECT_THAT(faulty.out, HasSubstr("symbol_error is 500"));
    EXPECT_EQ(faulty.err, message);
    EXPECT_EQ(pick(read_file(files.path("reports/check.json")), "/status"), R"("critical")");
}

TEST_F(FabricReports, AVerdictOutlivesAFolderThatCannotBeMade) {
    fabric.node("h1").counters[0x12] = {{4, 2, 0xffff}};
    const Result result = run("-j fabric check only saturated output " + files.path("no/such"));
    EXPECT_EQ(result.status, 1);
    EXPECT_EQ(column(result.out, "/findings", "check"), "saturated");
    EXPECT_THAT(result.err, HasSubstr("cannot make the folder"));
}

}  // namespace
}  // namespace rdmastat::test
