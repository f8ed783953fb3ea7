// What the programs give on one fixed machine and fabric.
#include "base/json.h"
#include "base/text.h"
#include "exporter/host/host_metrics.h"
#include "files/host/snapshot_file.h"
#include "tests/released/record.h"
#include "tests/released/world.h"
#include "tests/support/exposition.h"

namespace rdmastat::test {
namespace {

Result run_in_new_world(const std::string& line) { return World(line).run_line(line); }

Facts shape_of(const Result& result, const std::string& line) {
    Facts facts{cat("status ", result.status)};
    if (line.find("-j") == std::string::npos) return facts;
    std::ranges::move(keys_in(line.find("watch") != std::string::npos ? as_array(result.out) : result.out),
                      std::back_inserter(facts));
    return facts;
}

TEST(Released, JsonKeysTheirTypesAndExitStatusesAreStillThere) {
    expect_as_released("json.txt",
                       [](const std::string& line) { return shape_of(run_in_new_world(line), line); });
}

TEST(Released, ARenamedKeyIsNoticedAndANewOneIsNot) {
    const std::string record = read_file(RDMASTAT_SOURCE_DIR "/tests/released/9306e86/json.txt");
    const size_t start = record.find("$ -j port\n");
    const std::string of_port = record.substr(start, record.find('$', start + 1) - start);
    const auto broken_with = [&](const std::string& replacement) {
        return broken_facts(of_port, [&](const std::string& line) {
            const std::string key = "\"sm_lid\":1";
            Result result = run_in_new_world(line);
            result.out.replace(result.out.find(key), key.size(), replacement);
            return shape_of(result, line);
        });
    };
    EXPECT_EQ(broken_with(R"("manager_lid":1)"), Facts{"-j port: .[].sm_lid integer"});
    EXPECT_EQ(broken_with(R"("sm_lid":"1")"), Facts{"-j port: .[].sm_lid integer"});
    EXPECT_EQ(broken_with(R"("sm_lid":1,"sm_guid":null)"), Facts{});
}

TEST(Released, CsvKeepsItsColumns) {
    expect_as_released("columns.txt", [](const std::string& line) {
        const std::string out = run_in_new_world(line).out;
        return Facts{"columns " + out.substr(0, out.find('\n'))};
    });
}

TEST(Released, TheStatisticCommandsKeepEveryByte) {
    expect_as_released("statistic.txt", [](const std::string& line) {
        const Result result = run_in_new_world(line);
        return Facts{cat("status ", result.status), Json::string(result.out).text()};
    });
}

// Each metric's type, and each of its labels.
Facts metrics_in(const std::string& exposition) {
    Facts facts;
    for (const std::string_view line : split(exposition, '\n')) {
        if (line.starts_with("# TYPE ")) facts.emplace_back(line.substr(7));
        const size_t open = line.find('{');
        if (line.starts_with('#') || open == std::string_view::npos) continue;
        const std::vector<std::string_view> parts = split(line.substr(open + 1), '"');
        for (size_t i = 0; i + 1 < parts.size(); i += 2)
            facts.push_back(cat(line.substr(0, open), '{', trim(parts[i], ",="), '}'));
    }
    sort_unique(facts);
    return facts;
}

TEST(Released, MetricsKeepTheirNamesTypesAndLabels) {
    expect_as_released("metrics.txt", [](const std::string& line) {
        if (!line.ends_with(".json")) return metrics_in(World(line).scrape(line));
        // Only a real kernel gives ethtool statistics, so these come from a snapshot of the lab.
        exporter::Scrape scrape;
        for (PortSample& port : files::load_snapshot(RDMASTAT_SOURCE_DIR "/" + line).ports)
            scrape.ports.emplace_back().sample = std::move(port);
        const auto metrics = std::make_shared<exporter::MetricSet>();
        add_host_metrics(scrape, {}, *metrics);
        return metrics_in(exposition_text({metrics}));
    });
}

}  // namespace
}  // namespace rdmastat::test
