// The totals of QP types, processes and jobs, as their counter sets come and go.
#include <gmock/gmock.h>

#include "base/text.h"
#include "exporter/host/set_totals.h"
#include "tests/support/scratch.h"

namespace rdmastat::test {
namespace {

class ExportedSets : public testing::Test {
protected:
    struct Held {
        uint32_t pid;
        std::optional<uint64_t> count;  // Absent for a QP that is not bound.
        bool has_thread = true;
    };

    // Each process has one RC QP, and is a job of its own. Returns the first type's, process's and job's
    // total.
    std::string scrape(const std::vector<Held>& processes) {
        DeviceUsage usage;
        usage.links = {link};
        now_ += std::chrono::seconds(15);
        for (const auto& [pid, count, has_thread] : processes) {
            const Owner owner{pid, std::nullopt, std::nullopt,
                              has_thread ? std::optional(pid) : std::nullopt};
            usage.processes[pid] = {pid, "app", "root", cat("slurm:", pid)};
            usage.qps.push_back({pid, 1, QpType{2}, QpState{3}, owner});
            if (count) usage.sets.push_back({link, now_, {pid, QpType{2}, owner, {pid}, {{"x", *count}}}});
        }
        const auto [types, pids, jobs] = totals_.advance(link, usage, procfs.root());
        return join(std::vector{types, pids, jobs}, " ", [](const std::vector<exporter::SetGroup>& groups) {
            return groups.empty() || groups[0].totals.empty() ? "-" : cat(groups[0].totals.at("x"));
        });
    }

    Link link{"a", 1, 0};
    Scratch procfs;

private:
    exporter::SetTotals totals_;
    Nanoseconds now_{};
};

TEST_F(ExportedSets, NoTotalFallsAfterATimeWithoutSetsOrQps) {
    EXPECT_EQ(scrape({{1, 100}, {2, 50}}), "150 100 100");
    EXPECT_EQ(scrape({{1, std::nullopt}}), "- - -");
    EXPECT_EQ(scrape({{1, 3}}), "153 103 103");
    EXPECT_EQ(scrape({}), "- - -");
    EXPECT_EQ(scrape({{1, 1}}), "154 104 104");
    EXPECT_EQ(scrape({{3, 2}}), "156 2 2");
}

TEST_F(ExportedSets, NorWhenTheDeviceIsLoadedAgain) {
    scrape({{1, 100}});
    link.device_index = 7;
    EXPECT_EQ(scrape({{1, 101}}), "201 201 201");
    link.device = "b";
    EXPECT_EQ(scrape({{1, 102}}), "102 102 102");
}

TEST_F(ExportedSets, ASetWhoseThreadEndsIsNotCountedTwice) {
    scrape({{1, 100}});
    EXPECT_EQ(scrape({{1, 105, false}}), "105 105 105");
}

TEST_F(ExportedSets, MemoryIsBoundedAndRunningProcessesAreKept) {
    procfs.write("1/comm", "app\n");
    scrape({{1, 100}, {2, 100}});
    std::vector<Held> crowd;
    for (uint32_t i = 0; i < exporter::SetTotals::kMostIdleGroups; ++i) crowd.push_back({10 + i, 0});
    scrape(crowd);
    scrape({});
    EXPECT_EQ(scrape({{1, 1}}), "201 101 1");
    EXPECT_EQ(scrape({{2, 1}}), "202 1 1");
}

}  // namespace
}  // namespace rdmastat::test
