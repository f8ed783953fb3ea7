// Who and what is behind the numbers: congestion, jobs and processes.
#include <gmock/gmock.h>

#include "base/text.h"
#include "counters/usage.h"
#include "health/host/congestion.h"
#include "model/job.h"

namespace rdmastat::test {
namespace {

Difference from_zero(RawCounters after) {
    RawCounters before = after;
    for (Counters* counters : {&before.port, &before.hw, &before.netdev}) {
        for (Counter& counter : *counters) counter.value = 0;
    }
    return difference(readings_of(before), readings_of(std::move(after)), 1);
}

std::string concluded(RawCounters moved) {
    return join(conclusions_from({{}, 0, from_zero(std::move(moved))}), " ", &Conclusion::key);
}

TEST(Congestion, EachDriverSpeaksTheSameVocabulary) {
    for (const char* name : {"rp_cnp_handled", "cc_rx_cnp_pkts", "rx_cnp_pkts", "cnpHandled"})
        EXPECT_EQ(concluded({.hw = {{name, 1}}}), "throttled");
    for (const char* name : {"np_ecn_marked_roce_packets", "rx_ecn_marked_pkts", "RxECNMrkd", "cnpSent"})
        EXPECT_EQ(concluded({.hw = {{name, 1}}}), "congested-receiver");
    EXPECT_EQ(concluded({.hw = {{"retrans_pkts", 1}}}), "retransmitting");
    EXPECT_EQ(concluded({.port = {{"port_xmit_wait", 1}},
                         .netdev = {{"rx_prio3_pause", 1}, {"tx_global_pause_duration", 1}}}),
              "paused-by-network pausing-network waiting-to-send");
}

TEST(Congestion, ConclusionsGoNoFurtherThanTheNumbers) {
    EXPECT_EQ(concluded({.hw = {{"rp_cnp_handled", 0}, {"rp_cnp_ignored", 5}, {"cc_rx_cnp_pkts", 5}}}),
              "ignoring-cnps");
    EXPECT_EQ(concluded({.hw = {{"np_cnp_sent", 0}}}), "nothing-seen");
    EXPECT_EQ(concluded({.hw = {{"sent_pkts", 9}}}), "unknown");
    const Readings stuck = readings_of({.port = {{"port_xmit_wait", UINT32_MAX}}});
    EXPECT_EQ(conclusions_from({{}, 0, difference(stuck, stuck, 1)}).at(0).key, "unknown");
}

TEST(Congestion, PauseIsSplitByPriorityWithoutCountingTwice) {
    const Difference moved = from_zero({.netdev = {{"rx_prio3_pause", 4},
                                                   {"rx_global_pause", 1},
                                                   {"rx_pause_ctrl_phy", 5},
                                                   {"rx_priority_6_xoff.nic", 2}}});
    EXPECT_EQ(by_priority(moved, Role::kPausesReceived),
              (std::map<std::string, Amount>{{"3", {4}}, {"6", {2}}, {"global", {1}}}));
}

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
