#include "output/page/fabric_page.h"

#include <filesystem>
#include <map>

#include "base/text.h"
#include "fabric/tiers.h"
#include "tests/support/json.h"
#include "tests/support/scripted_mellanox.h"

namespace rdmastat::test {
namespace {

// Names that start with h are adapters.
class FabricTiers : public testing::Test {
protected:
    void cable(const std::string& a, const std::string& b) {
        const fabric::End first = plug(a);
        topology.connect(first, plug(b));
    }

    // The leaves of a pod each have `hosts` adapters. Spine N of every pod has the cores 2N and 2N + 1.
    void add_pod(char pod, const std::vector<int>& hosts, bool has_core) {
        for (size_t leaf = 0; leaf < hosts.size(); ++leaf) {
            for (int n = 0; n < hosts[leaf]; ++n) cable(cat('h', pod, leaf, '-', n), cat("leaf", pod, leaf));
            for (int n = 0; n < 3; ++n) cable(cat("leaf", pod, leaf), cat("spine", pod, n));
        }
        for (int n = 0; has_core && n < 6; ++n) cable(cat("spine", pod, n / 2), cat("core", n));
    }

    // "leaf=1 spine=2", by the first four letters of the names.
    std::string tiers() const {
        const std::vector<unsigned> found = fabric::tiers_of(topology);
        std::vector<std::string> kinds;
        for (const auto& [name, node] : nodes_)
            kinds.push_back(cat(name.substr(0, name.starts_with('h') ? 1 : 4), '=', found[node]));
        sort_unique(kinds);
        return join(kinds, " ");
    }

    fabric::Topology topology;

private:
    fabric::End plug(const std::string& name) {
        const auto [entry, is_new] = nodes_.try_emplace(name, static_cast<uint32_t>(nodes_.size()));
        if (is_new) {
            const mad::NodeType type = name.starts_with('h') ? mad::NodeType::kHost : mad::NodeType::kSwitch;
            topology.nodes.push_back({{.type = type}, name, {}, std::vector<fabric::Port>(1)});
        }
        std::vector<fabric::Port>& ports = topology.nodes[entry->second].ports;
        ports.emplace_back();
        return {entry->second, static_cast<uint8_t>(ports.size() - 1)};
    }

    std::map<std::string, uint32_t> nodes_;
};

TEST_F(FabricTiers, ALeafWithoutHostsIsALeaf) {
    add_pod('a', {4, 4, 0, 4}, true);
    add_pod('b', {0, 4, 1, 0}, true);
    EXPECT_EQ(tiers(), "core=3 h=0 leaf=1 spin=2");
}

TEST_F(FabricTiers, AManagementHostMakesNoLeaf) {
    for (const char pod : {'a', 'b', 'c', 'd', 'e'}) add_pod(pod, {4, 4, 4}, true);
    cable("h-manager", "spinea0");
    cable("h-standby", "core0");
    EXPECT_EQ(tiers(), "core=3 h=0 leaf=1 spin=2");
}

TEST_F(FabricTiers, AServerOnEachCoreMakesNoLeaf) {
    for (const char pod : {'a', 'b'}) add_pod(pod, {8, 8, 1}, true);
    for (int n = 0; n < 6; ++n) cable(cat("h", n), cat("core", n));
    EXPECT_EQ(tiers(), "core=3 h=0 leaf=1 spin=2");
}

TEST_F(FabricTiers, EverySpineMayHaveAHost) {
    add_pod('a', {4, 4, 4}, false);
    for (int n = 0; n < 3; ++n) cable(cat("h", n), cat("spinea", n));
    EXPECT_EQ(tiers(), "h=0 leaf=1 spin=2");
}

TEST_F(FabricTiers, ARingHasOneTier) {
    for (int n = 0; n < 6; ++n) {
        cable(cat("ring", n), cat("ring", (n + 1) % 6));
        cable(cat("h", n), cat("ring", n));
    }
    EXPECT_EQ(tiers(), "h=0 ring=1");
}

TEST_F(FabricTiers, SwitchesWithoutAnyHostStillHaveTiers) {
    add_pod('a', {0, 0}, false);
    cable("lone", "lone");
    EXPECT_EQ(tiers(), "leaf=1 lone=1 spin=2");
}

// The nodes are leaf, h0, h1 and h2, in that order, and link N is that of hN.
class FabricPage : public FabricTest {
protected:
    FabricPage() { fabric.node("h0").is_master = true; }

    static std::string facts_in(const std::string& page) {
        constexpr std::string_view kStart = "application/json\">";
        const size_t start = page.find(kStart) + kStart.size();
        return page.substr(start, page.find("</script>", start) - start);
    }
    std::string facts(std::string_view words = "") {
        result = run(cat("fabric report ", path, ' ', words));
        return facts_in(read_file(path));
    }
    std::string healths(std::string_view words = "") {
        const std::string json = facts(words);
        return join(std::array{0, 1, 2}, " ", [&](int link) {
            const std::string health = pick(json, cat("/links/", link, "/health"));
            return health == "absent" ? "unchecked" : cat(trim(health, "\""));
        });
    }

    const std::string path = files.path("fabric.html");
    Result result;
};

TEST_F(FabricPage, OnlyALinkWhoseCountersWereJudgedIsHealthy) {
    EXPECT_EQ(healths(), "ok ok ok");
    EXPECT_EQ(result, run("fabric check"));
    EXPECT_EQ(healths("skip counter"), "unchecked unchecked unchecked");
    EXPECT_EQ(healths("interval 0"), "unchecked unchecked unchecked");
    EXPECT_EQ(healths("interval 0 threshold all"), "ok ok ok");
    EXPECT_THAT(pick(facts("skip counter"), "/about/not_asked"), HasSubstr("\"counter\""));

    fabric.tamper = [&](Exchange& exchange) {
        exchange.is_lost = exchange.is_performance && fabric.nodes[exchange.node].description == "h1";
    };
    EXPECT_EQ(healths(), "ok unknown ok");
    EXPECT_EQ(result.status, 3);
    EXPECT_EQ(pick(facts(), "/links/0/errors"), "0.0");
    EXPECT_EQ(pick(facts(), "/links/1/errors"), "absent");

    fabric.tamper = [&](Exchange& exchange) {
        exchange.is_lost = exchange.is_performance && fabric.nodes[exchange.node].is_switch;
    };
    EXPECT_THAT(healths(), Not(HasSubstr("ok")));
}

TEST_F(FabricPage, LoadNeedsTwoSamples) {
    // 100 Gb/s, in words of 4 bytes, on a link of 200.
    fabric.tamper = [&](Exchange& exchange) {
        if (exchange.is_performance && exchange.attribute == 0x1d &&
            fabric.nodes[exchange.node].description == "h2")
            put(exchange.reply.bytes, 64 + 8, 8, static_cast<uint64_t>(clock.uptime().count()) * 25 / 8);
    };
    const std::string json = facts();
    EXPECT_EQ(pick(json, "/links/1/percent"), "0.0");
    EXPECT_NEAR(std::stod(pick(json, "/links/2/percent")), 50, 0.5);
    EXPECT_EQ(pick(facts("interval 0"), "/links/2/percent"), "absent");
}

TEST_F(FabricPage, FirmwareIsThereOnlyIfItWasRead) {
    EXPECT_EQ(pick(facts(), "/nodes/0/firmware"), "absent");
    ScriptedMellanox chips(fabric);
    chips.plant("h1", ScriptedMellanox::kGeneral, 576, 32, 999);
    const std::string json = facts();
    EXPECT_THAT(pick(json, "/nodes/2/firmware"), HasSubstr(".999."));
    EXPECT_EQ(pick(json, "/nodes/2/health"), "\"warning\"");
    EXPECT_EQ(pick(json, "/nodes/1/health"), "absent");
}

TEST_F(FabricPage, AFindingMarksAllThatItNames) {
    fabric.node("h1").description = fabric.node("h2").description = "twin";
    EXPECT_EQ(healths(), "ok warning warning");
    EXPECT_EQ(pick(facts(), "/findings/0/at"), "[[2,1],[0,2],[3,1],[0,3]]");
    EXPECT_EQ(pick(facts(), "/causes/0/findings"), "[0]");
}

TEST_F(FabricPage, AKnownFaultDoesNotLookHealthy) {
    fabric.node("h1").description = fabric.node("h2").description = "twin";
    const std::string known = files.path("known");
    run("fabric check write-known " + known);
    EXPECT_EQ(healths("known " + known), "ok note note");
    EXPECT_THAT(pick(facts("known " + known), "/findings/0/message"), HasSubstr(" (known"));
}

TEST_F(FabricPage, NamesCannotEndTheirElement) {
    fabric.node("h1").description = fabric.node("h2").description = "</script></pre><!--{{data}}\x1b";
    EXPECT_THAT(pick(facts(), "/findings/0"), HasSubstr("</script></pre><!--{{data}}\\\\x1b"));
    EXPECT_THAT(read_file(path), AllOf(Not(HasSubstr("<!--")), HasSubstr("&lt;/script>&lt;/pre>")));
}

TEST_F(FabricPage, AWrongPathIsRefusedBeforeAnyQuery) {
    const std::string dump = files.write("dump.net", "precious");
    EXPECT_THAT(run("fabric report " + dump), fails_with("ends in .html", 3));
    EXPECT_EQ(read_file(dump), "precious");
    EXPECT_THAT(run("fabric report all"), fails_with("needs FILE.html", 3));
    EXPECT_THAT(run("fabric report " + files.path("no/such.html")), fails_with("such.html", 3));
    EXPECT_TRUE(fabric.history.empty());
}

TEST_F(FabricPage, APageThatIsNotSavedIsNoOk) {
    files.write("folder/file", "");
    fabric.tamper = [&](Exchange&) { std::filesystem::remove_all(files.path("folder")); };
    result = run("fabric report " + files.path("folder/fabric.html"));
    EXPECT_THAT(result.out, HasSubstr("OK: no findings"));
    EXPECT_THAT(result.err, HasSubstr("fabric.html"));
    EXPECT_EQ(result.status, 3);
}

TEST_F(FabricPage, TheMildestFindingsGiveWayToTheLimitOfSize) {
    fabric::Evidence evidence;
    evidence.sweep.topology = std::make_shared<fabric::Topology>();
    Findings findings(300, {Severity::kWarning, CheckId::kCounter, {}, std::string(20'000, 'x')});
    findings.push_back({Severity::kCritical, CheckId::kTopology, {}, "the worst"});
    const std::string page = output::fabric_page_text({evidence, {}, {}, {findings, ""}, std::nullopt});
    EXPECT_LT(page.size(), 5'000'000);
    const std::string json = facts_in(page);
    EXPECT_EQ(pick(json, "/about/findings"), "301");
    EXPECT_EQ(pick(json, "/findings/0/message"), "\"the worst\"");
}

}  // namespace
}  // namespace rdmastat::test
