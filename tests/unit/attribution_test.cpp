// Who and what is behind the numbers: jobs and processes.
#include <gmock/gmock.h>

#include "base/text.h"
#include "counters/usage.h"
#include "model/job.h"

namespace rdmastat::test {
namespace {

TEST(Job, IsTakenFromEitherVersionOfCgroups) {
    const std::string id = "0123456789ab" + std::string(52, 'f');
    EXPECT_EQ(job_in_cgroups("3:cpu:/\n2:memory:/slurm/uid_1000/job_42/step_0/task_0"), "slurm:42");
    EXPECT_EQ(job_in_cgroups("0::/system.slice/slurmstepd.scope/job_7/step_batch/user"), "slurm:7");
    EXPECT_EQ(job_in_cgroups("0::/kubepods/burstable/pod1a-2b/" + id), "pod:1a-2b");
    EXPECT_EQ(
        job_in_cgroups(cat(
            "0::/kubepods.slice/kubepods-besteffort.slice/kubepods-besteffort-pod1a_2b.slice/cri-containerd-",
            id, ".scope")),
        "pod:1a-2b");
    EXPECT_EQ(job_in_cgroups(cat("0::/system.slice/docker-", id, ".scope")), "container:0123456789ab");
    EXPECT_EQ(job_in_cgroups("0::/user.slice/job_5/podcast"), std::nullopt);
}

TEST(Job, ASluidIsOneOnlyBelowSlurmAndInItsAlphabet) {
    const std::string task = "0::/hpc.slice/n1_slurmstepd.scope/sEKNKTV3WPV500/step_0/user/task_0";
    EXPECT_EQ(job_in_cgroups(task), "slurm:sEKNKTV3WPV500");
    EXPECT_EQ(sluid_step_in_cgroups(task), "/hpc.slice/n1_slurmstepd.scope/sEKNKTV3WPV500/step_0");
    for (const char* other :
         {"0::/user.slice/sEKNKTV3WPV500/step_0", "0::/slurmstepd.scope/sEKNKTV3WPV50U/step_0",
          "0::/slurmstepd.scope/sEKNKTV3WPV50/step_0", "0::/slurmstepd.scope/system"}) {
        EXPECT_EQ(job_in_cgroups(other), std::nullopt) << other;
        EXPECT_EQ(sluid_step_in_cgroups(other), std::nullopt) << other;
    }
    EXPECT_EQ(sluid_step_in_cgroups("0::/slurmstepd.scope/sEKNKTV3WPV500"), std::nullopt);
}

class Consumers : public testing::Test {
protected:
    Consumers() {
        usage.links = {{"a", 1}};
        for (const uint32_t pid : {10U, 11U, 12U}) {
            usage.processes[pid] = {pid, "app", "root", pid == 12 ? "slurm:2" : "slurm:1"};
            usage.qps.push_back({pid + 100, 1, QpType{2}, QpState{3}, {pid, std::nullopt}});
        }
    }
    void add_set(uint32_t id, std::vector<uint32_t> qps, std::optional<QpType> type = std::nullopt) {
        usage.sets.push_back(
            {usage.links[0], std::chrono::seconds(2), {id, type, {}, std::move(qps), {{"x", id}}}});
    }

    DeviceUsage usage;
};

TEST_F(Consumers, ASharedSetIsCreditedOnlyToAJobThatHasAllItsQps) {
    add_set(4, {110, 111});
    const std::vector<Consumer> processes = consumers_of(usage, nullptr, Grouping::kByProcess);
    EXPECT_THAT(processes[0].tally.counters, testing::IsEmpty());
    EXPECT_THAT(processes[1].shared_sets.at(0).pids, testing::ElementsAre(10, 11));
    EXPECT_EQ(consumers_of(usage, nullptr, Grouping::kByJob)[0].tally.counters, (Counters{{"x", 4}}));
}

TEST_F(Consumers, ASetByTypeIsSharedEvenWithOneProcessLeft) {
    add_set(4, {110}, QpType{2});
    EXPECT_EQ(consumers_of(usage, nullptr, Grouping::kByProcess)[0].shared_sets.size(), 1U);
}

TEST_F(Consumers, AJobSumsItsSetsAndANewOneHasNoRate) {
    add_set(4, {110});
    std::vector<SetSample> earlier = usage.sets;
    earlier[0].uptime = {};
    earlier[0].set.counters[0].value = 1;
    EXPECT_EQ(consumers_of(usage, &earlier, Grouping::kByJob)[0].tally.moved.value().changes.at(0).amount,
              Amount{3});
    add_set(5, {111});
    const SetCounters tally = consumers_of(usage, &earlier, Grouping::kByJob)[0].tally;
    EXPECT_EQ(tally.counters, (Counters{{"x", 9}}));
    EXPECT_FALSE(tally.moved.value().changes.at(0).amount.is_exact());
}

}  // namespace
}  // namespace rdmastat::test
