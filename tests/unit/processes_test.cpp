// From the kernel's threads, QPs and counter sets to the processes that the commands report.

#include "base/text.h"
#include "tests/support/json.h"
#include "tests/support/program.h"

namespace rdmastat::test {
namespace {

// Process 10 has the threads 11 and 12, and process 20 has one. PD n is in context 100 + n.
class Processes : public ProgramTest {
protected:
    static constexpr uint8_t kRc = 2;
    static constexpr uint8_t kDriver = 255;
    static constexpr uint16_t kDriverDetails = 97;
    static constexpr uint16_t kSubtype = 98;
    static constexpr std::optional<uint32_t> kEnded = std::nullopt;

    Processes() {
        for (const auto& [thread, pid] : {std::pair{10, 10}, {11, 10}, {12, 10}, {20, 20}}) {
            files.write(cat("proc/", thread, "/status"),
                        cat("Name:\tx\nTgid:\t", pid, "\nUid:\t0\t0\t0\t0\n"));
            files.write(cat("proc/", thread, "/comm"), thread == pid ? "solver\n" : "worker\n");
        }
        kernel.has_devices({"a"});
        kernel.on(RDMA_NLDEV_CMD_STAT_SET, {message(u32(RDMA_NLDEV_ATTR_STAT_COUNTER_ID, 4))});
        kernel.on(RDMA_NLDEV_CMD_STAT_GET,
                  [this](const SentRequest& request) { return statistics(request); });
        kernel.on(RDMA_NLDEV_CMD_RES_QP_GET, [this](const SentRequest& request) {
            const bool has_details = request.attributes().get<uint8_t>(kDriverDetails) == 1;
            return table(RDMA_NLDEV_ATTR_RES_QP, qps_ + (has_details ? driver_qps_ : ""));
        });
        kernel.on(RDMA_NLDEV_CMD_RES_PD_GET,
                  [this](const SentRequest&) { return table(RDMA_NLDEV_ATTR_RES_PD, pds_); });
    }

    static std::string made_by(std::optional<uint32_t> thread) {
        return thread ? u32(RDMA_NLDEV_ATTR_RES_PID, *thread) : "";
    }
    static Datagrams table(uint16_t type, const std::string& entries) {
        return {message(attribute(type, entries)), done()};
    }

    void add_qp(uint32_t number, std::optional<uint32_t> thread, uint32_t pd = 1, uint8_t type = kRc,
                const std::string& more = "") {
        (type == kDriver ? driver_qps_ : qps_) +=
            attribute(RDMA_NLDEV_ATTR_RES_QP_ENTRY,
                      u32(RDMA_NLDEV_ATTR_PORT_INDEX, 1) + u32(RDMA_NLDEV_ATTR_RES_LQPN, number) +
                          u32(RDMA_NLDEV_ATTR_RES_PDN, pd) + made_by(thread) +
                          u8(RDMA_NLDEV_ATTR_RES_TYPE, type) + u8(RDMA_NLDEV_ATTR_RES_STATE, 3) + more);
    }
    void add_pd(uint32_t number, std::optional<uint32_t> thread) {
        pds_ += attribute(RDMA_NLDEV_ATTR_RES_PD_ENTRY, u32(RDMA_NLDEV_ATTR_RES_PDN, number) +
                                                            u32(RDMA_NLDEV_ATTR_RES_CTXN, 100 + number) +
                                                            made_by(thread));
    }
    // It has counted as much as its id.
    void add_set(uint32_t id, uint32_t qp, std::optional<uint32_t> thread) {
        sets += counter_set_entry(id, {qp}, {{"x", id}}, u8(RDMA_NLDEV_ATTR_RES_TYPE, kRc) + made_by(thread));
    }

    std::string rows(const std::string& key, const std::string& words = "") {
        return column(run("-j ps " + words).out, "", key);
    }
    std::string watched(const std::string& key, const std::string& words) {
        return column(as_array(run("-j watch qp " + words).out), "", key);
    }
    std::vector<uint32_t> bound_by(const std::string& words) {
        const size_t before = kernel.requests(RDMA_NLDEV_CMD_STAT_SET).size();
        EXPECT_EQ(run("qp bind link a/1 " + words), prints(""));
        const std::vector<SentRequest> requests = kernel.requests(RDMA_NLDEV_CMD_STAT_SET);
        std::vector<uint32_t> numbers;
        for (size_t i = before; i < requests.size(); ++i)
            numbers.push_back(requests[i].number(RDMA_NLDEV_ATTR_RES_LQPN));
        return numbers;
    }

    uint32_t auto_mask = 0;
    std::string sets;
    bool has_oversized_set = false;

private:
    Datagrams statistics(const SentRequest& request) const {
        if (request.has(RDMA_NLDEV_ATTR_STAT_MODE)) {
            return {message(u32(RDMA_NLDEV_ATTR_STAT_MODE,
                                auto_mask != 0 ? RDMA_COUNTER_MODE_AUTO : RDMA_COUNTER_MODE_NONE) +
                            u32(RDMA_NLDEV_ATTR_STAT_AUTO_MODE_MASK, auto_mask))};
        }
        Datagrams reply = table(RDMA_NLDEV_ATTR_STAT_COUNTER, sets);
        if (has_oversized_set)
            reply.insert(reply.begin() + 1, 50, message(attribute(RDMA_NLDEV_ATTR_STAT_COUNTER, "")));
        return reply;
    }

    std::string qps_;
    std::string driver_qps_;
    std::string pds_;
};

TEST_F(Processes, ThreadsAreOneRowWithTheProcesssNameAndAllTheirSets) {
    add_qp(1, 11);
    add_qp(2, 12);
    add_qp(3, 20, 2);
    add_set(4, 1, 11);
    add_set(5, 2, 12);
    EXPECT_EQ(rows("pid"), "10 20");
    const std::string json = run("-j ps").out;
    EXPECT_EQ(pick(json, "/0/comm"), R"("solver")");
    EXPECT_EQ(pick(json, "/0/counters/x"), "9");
    EXPECT_EQ(rows("pid", "pid 10"), "10");
    EXPECT_EQ(rows("pid", "pid 12"), "10");
    EXPECT_THAT(kernel.requests(RDMA_NLDEV_CMD_RES_PD_GET), testing::IsEmpty());

    EXPECT_EQ(watched("pid", "pid 10 count 1"), "10 10");
    EXPECT_EQ(watched("cntn", "pid 12 count 1"), "5");
    EXPECT_EQ(watched("cntn", "pid 20 count 1"), "");
    EXPECT_THAT(run("qp show pid 11").out, HasSubstr("pid 11 comm worker"));
    EXPECT_EQ(run("qp show pid 10"), prints(""));
}

TEST_F(Processes, BindTakesAProcessOrOneThread) {
    add_pd(1, 10);
    add_qp(1, 11);
    add_qp(2, 12);
    add_qp(3, kEnded);
    add_qp(4, 20, 2);
    EXPECT_THAT(bound_by("pid 10"), testing::ElementsAre(1, 2, 3));
    EXPECT_THAT(bound_by("pid 12"), testing::ElementsAre(2));
}

TEST_F(Processes, AnEndedThreadsQpGoesToTheOnlyUserOfItsContext) {
    for (const uint32_t pd : {1U, 2U, 3U, 4U}) {
        add_pd(pd, kEnded);
        add_qp(pd, kEnded, pd);
    }
    add_qp(9, 11, 1);
    EXPECT_EQ(rows("qps"), "3 2");
    kernel.on(RDMA_NLDEV_CMD_RES_CTX_GET,
              table(RDMA_NLDEV_ATTR_RES_CTX, attribute(RDMA_NLDEV_ATTR_RES_CTX_ENTRY,
                                                       u32(RDMA_NLDEV_ATTR_RES_CTXN, 102) + made_by(20))));
    kernel.on(RDMA_NLDEV_CMD_RES_CQ_GET,
              table(RDMA_NLDEV_ATTR_RES_CQ, attribute(RDMA_NLDEV_ATTR_RES_CQ_ENTRY,
                                                      u32(RDMA_NLDEV_ATTR_RES_CTXN, 103) + made_by(12))));
    EXPECT_EQ(rows("pid"), "null 10 20");
    EXPECT_EQ(rows("qps"), "1 3 1");
}

TEST_F(Processes, InAContextOfTwoProcessesItGoesToNeither) {
    add_pd(1, 10);
    add_qp(1, kEnded);
    add_qp(2, 20);
    EXPECT_EQ(rows("pid"), "null 20");
    EXPECT_THAT(run("ps pid 10").out, HasSubstr("whose owner is not visible"));
    EXPECT_THAT(run("qp bind link a/1 pid 10"), fails_with("1 QP whose owner is not visible"));
}

TEST_F(Processes, AnEndedThreadsSetIsItsProcesssOnlyInAutoModeByPid) {
    add_pd(1, 10);
    add_qp(1, kEnded);
    add_set(4, 1, kEnded);
    auto_mask = RDMA_COUNTER_MASK_QP_TYPE;
    EXPECT_EQ(pick(run("-j ps").out, "/0/shared/0/cntn"), "4");
    EXPECT_EQ(watched("cntn", "pid 10 count 1"), "");

    auto_mask |= RDMA_COUNTER_MASK_PID;
    EXPECT_EQ(pick(run("-j ps").out, "/0/counters/x"), "4");
    const size_t listings = kernel.requests(RDMA_NLDEV_CMD_RES_QP_GET).size();
    EXPECT_EQ(watched("pid", "pid 10 count 3"), "10 10 10");
    EXPECT_EQ(kernel.requests(RDMA_NLDEV_CMD_RES_QP_GET).size(), listings + 1);
}

TEST_F(Processes, ASetGoesOnCountingWhenItsThreadEnds) {
    add_qp(1, 11);
    add_set(4, 1, 11);
    clock.meanwhile.emplace_back([&] {
        sets = counter_set_entry(4, {1}, {{"x", 7}}, u8(RDMA_NLDEV_ATTR_RES_TYPE, kRc));
    });
    EXPECT_EQ(pick(run("-j watch qp pid 10 count 1").out, "/delta/x"), "3");
}

TEST_F(Processes, DriversOwnTypesAreListedByName) {
    add_qp(1, 10, 1, kDriver, text(kSubtype, "DCI"));
    add_qp(2, kEnded, 1, kDriver, text(kSubtype, "REG_UMR") + text(RDMA_NLDEV_ATTR_RES_KERN_NAME, "mlx5_ib"));
    add_qp(3, 10, 1, kDriver);
    EXPECT_THAT(run("ps").out, HasSubstr("0/2  1 DCI/RTS, 1 DRIVER/RTS\n"));
    files.write("sys/class/infiniband/a/device/uevent", "DRIVER=efa\n");
    EXPECT_THAT(run("ps").out, HasSubstr("1 SRD/RTS"));
    EXPECT_THAT(bound_by("lqpn 1-3"), testing::ElementsAre(1, 3));
}

TEST_F(Processes, WhatMayBeInAnUnreadSetIsNeitherUnboundNorZero) {
    add_qp(1, 11);
    add_qp(2, 12);
    add_qp(3, 20);
    add_set(4, 1, 11);
    add_set(5, 3, 20);
    EXPECT_EQ(rows("bound_qps"), "1 1");
    EXPECT_THAT(run("ps").out, HasSubstr("are not bound"));

    has_oversized_set = true;
    EXPECT_EQ(rows("bound_qps"), "null 1");
    EXPECT_EQ(rows("counters"), R"({} {"x":5})");
    const Result result = run("ps");
    EXPECT_THAT(result, fails_with("too large"));
    EXPECT_THAT(result.out, AllOf(HasSubstr(" ?/2 "), HasSubstr("unknown"), Not(HasSubstr("not bound"))));
}

TEST_F(Processes, ASluidGivesWayToTheEnvironmentAndThatToSlurmstepd) {
    const std::string step = "/system.slice/slurmstepd.scope/sEKNKTV3WPV500/step_0";
    add_qp(1, 11);
    files.write("proc/10/cgroup", cat("0::", step, "/user/task_0\n"));
    files.write("proc/10/environ", cat("MY_SLURM_JOB_ID=1", '\0', "SLURM_JOB_ID=x", '\0'));
    EXPECT_THAT(run("ps").out, HasSubstr(" slurm:sEKNKTV3WPV500 "));
    files.write("proc/10/environ",
                cat("A=1", '\0', "B=", std::string(200000, 'b'), '\0', "SLURM_JOB_ID=7", '\0'));
    EXPECT_THAT(run("ps").out, HasSubstr(" slurm:7 "));
    files.write(cat("sys/fs/cgroup", step, "/slurm/cgroup.procs"), "0\n30\n31\n");
    files.write("proc/30/cmdline", cat("sleep", '\0', "1.5", '\0'));
    files.write("proc/31/cmdline", cat("slurmstepd: [42.batch]", '\0'));
    EXPECT_THAT(run("ps").out, HasSubstr(" slurm:42 "));
}

TEST_F(Processes, HelpNamesTheirPage) { EXPECT_THAT(run("ps --help").out, HasSubstr("rdmastat-ps(8)")); }

}  // namespace
}  // namespace rdmastat::test
