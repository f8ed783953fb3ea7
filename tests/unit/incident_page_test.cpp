// The facts of `report ... output`. tests/fabric/cases/incident_page.sh looks at them in a browser.
#include <array>
#include <filesystem>

#include "base/text.h"
#include "output/page/port_rows.h"
#include "tests/support/history.h"
#include "tests/support/json.h"

namespace rdmastat::test {
namespace {

TEST(PageLevels, AreTheNearestAndRunsAreCounted) {
    constexpr std::array<float, 11> kValues{0, 0.4F, 0.6F, 63, 99, history::kNotKnown, 2, 2, 2, 2, 2};
    EXPECT_EQ(output::Levels::linear(63).text_of(kValues), "AAB//.C(5)");
    EXPECT_EQ(output::Levels::doubling(1).text_of(std::array<float, 4>{0, 0.001F, 2, 4}), "ABDF");
}

class IncidentPage : public History {
protected:
    // gpu2 receives damaged packets from the fifth minute to the seventh. gpu3 is idle, and not recorded
    // then.
    void record(const std::string& first = "gpu0") {
        for (int number = 0; number < 4; ++number) {
            RecordedHost node = host(number == 0 ? first : cat("gpu", number));
            if (number == 3) node.gbps.assign(8, 0);
            node.run(61, [&](size_t sample) {
                const bool is_bad = sample > 30 && sample <= 42;
                if (number == 2 && is_bad) node.counter(1, "symbol_error") += 100;
                node.is_recording = number != 3 || !is_bad;
            });
        }
        now_is(61);
    }

    std::string facts(const std::string& words = "") {
        constexpr std::string_view kOpening = "application/json\">";
        result = report(cat(words, " output ", page));
        const std::string text = read_file(page);
        const size_t start = text.find(kOpening) + kOpening.size();
        return text.substr(start, text.find("</script>", start) - start);
    }

    const std::string page = files.path("incident.html");
    Result result;
};

TEST_F(IncidentPage, HasTheCulpritFirstAndItsErrorsAtTheirTime) {
    record();
    const std::string json = facts();
    EXPECT_EQ(result, report());
    EXPECT_EQ(pick(json, "/incident/causes/0/at"), "[1,1]");
    EXPECT_EQ(pick(json, "/incident/heat/hosts/0/0"), "\"gpu2\"");
    EXPECT_EQ(pick(json, "/incident/heat/hosts/0/2/2"), "\"1200\"");
    EXPECT_EQ(pick(json, "/incident/heat/hosts/0/2/4"), "\"A(30)f(12)A(18)\"");
    EXPECT_NEAR(std::stod(pick(json, "/incident/heat/errors/31")), 600, 100);
    EXPECT_EQ(pick(json, "/incident/heat/hosts/0/2/5"), "\"A(60)\"") << "it lost nothing";
    EXPECT_EQ(pick(json, "/incident/causes/0/lines/0"),
              R"(["next","Reseat its cable and clean both ends."])");
    EXPECT_EQ(pick(json, "/incident/ticks/5"), "[300.0,\"02:15\"]");
}

TEST_F(IncidentPage, AnIdleHostThatWasNotSeenIsNotIdle) {
    record();
    const std::string json = facts();
    EXPECT_EQ(pick(json, "/incident/heat/hosts/1/0"), "\"gpu3\"");
    for (const int series : {3, 4})
        EXPECT_EQ(pick(json, cat("/incident/heat/hosts/1/1/", series)), "\"A(30).(13)A(17)\"");
}

TEST_F(IncidentPage, APortThatOnlyALogNamesMarksNoOther) {
    record();
    for (const auto& [host, rows] : {std::pair{"gpu1", "[]"}, {"gpu9", "[0,1]"}}) {
        const std::string log =
            files.write("log", cat("[2023-11-14 02:12:00] ", host,
                                   ":7:9 [0] NCCL WARN NET/IB : efa_7:1 Got async event : port error\n"));
        EXPECT_THAT(column(facts("log " + log), "/incident/causes", "at"), HasSubstr(rows));
    }
}

TEST_F(IncidentPage, ACauseOnSomePortsOfAHostMarksOnlyThose) {
    RecordedHost node = host("gpu0");
    node.run(61, [&](size_t) {
        for (const size_t port : {2U, 5U}) node.counter(port, "symbol_error") += 100;
    });
    now_is(61);
    EXPECT_EQ(pick(facts(), "/incident/causes/0/at"), "[2,1,5,1]");
}

TEST_F(IncidentPage, OneSampleHasCountedNoErrors) {
    host("gpu0").run(1);
    now_is(1);
    const std::string json = facts();
    EXPECT_EQ(pick(json, "/incident/heat/hosts/0/1/2"), "\"\"");
    EXPECT_EQ(pick(json, "/incident/heat/hosts/0/1/4"), "\".\"");
}

TEST_F(IncidentPage, NamesStayText) {
    record("<!--{{data}}");
    EXPECT_THAT(pick(facts(), "/incident/heat/hosts"), HasSubstr("<!--{{data}}"));
    EXPECT_THAT(read_file(page), Not(HasSubstr("<!--")));
}

TEST_F(IncidentPage, IsNotWrittenOverAnInput) {
    record();
    const std::string recording = paths_of("gpu0").front();
    const std::string before = read_file(recording);
    EXPECT_THAT(report("output " + recording), fails_with("ends in .html", 3));
    EXPECT_THAT(report("output " + files.path("no/such.html")), fails_with("such.html", 3));
    std::filesystem::create_symlink(recording, page);
    for (const std::string hosts : {"gpu[0-1]", "gpu0"}) {
        const Result refused = report(cat("hosts ", hosts, " output ", page));
        EXPECT_THAT(refused.out, HasSubstr("OK: "));
        EXPECT_THAT(refused.err, HasSubstr("incident.html"));
        EXPECT_EQ(refused.status, 3);
    }
    EXPECT_EQ(read_file(recording), before);
}

TEST(PageRows, GetWiderColumnsBeforeAHostIsLeftOut) {
    const history::Grid grid{0, 10, 240};
    std::vector<history::HostSummary> hosts;
    for (int number = 0; number < 10; ++number) {
        hosts.push_back({cat("gpu", number), Period{0, 2400}});
        history::PortSummary& port = hosts.back().ports.emplace_back();
        port.place.link = HostPort{"mlx5_0", 1};
        for (int slot = 0; slot < grid.size; ++slot)
            port.gbps.values.push_back(static_cast<float>(slot * slot % 97));
    }
    const history::Report report(std::move(hosts), {}, grid, {}, std::nullopt);
    const auto shape_in = [&](size_t room) {
        const std::string json = output::PortRows(report, {0, grid.size}).json(room).text();
        EXPECT_LE(pick(json, "/hosts").size(), room + 1);
        return cat(pick(json, "/columns"), pick(json, "/left_out") == "0" ? " of all" : " of some");
    };
    EXPECT_EQ(shape_in(4000), "240 of all");
    EXPECT_EQ(shape_in(1400), "60 of all");
    EXPECT_EQ(shape_in(500), "30 of some");
}

}  // namespace
}  // namespace rdmastat::test
