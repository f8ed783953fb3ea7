// Kernels older and newer than the lab's.
#include "tests/support/program.h"

namespace rdmastat::test {
namespace {

constexpr uint16_t kOptionalCountersEnabled = 104;

class KernelVersions : public ProgramTest {
protected:
    KernelVersions() { kernel.has_devices({"a"}); }

    // Answers for the auto mode, and gives `counters` for the port.
    void has_statistics(const std::string& counters,
                        const std::string& mode = u32(RDMA_NLDEV_ATTR_STAT_MODE, 0)) {
        kernel.on(RDMA_NLDEV_CMD_STAT_GET, [=](const SentRequest& request) {
            return Datagrams{request.has(RDMA_NLDEV_ATTR_STAT_MODE) ? message(mode) : counters};
        });
    }
};

TEST_F(KernelVersions, Linux615ReportsOptionalCountersWithAutoMode) {
    const std::string by_type =
        u32(RDMA_NLDEV_ATTR_STAT_MODE, RDMA_COUNTER_MODE_AUTO) + u32(RDMA_NLDEV_ATTR_STAT_AUTO_MODE_MASK, 1);
    has_statistics("", by_type + u8(kOptionalCountersEnabled, 1));
    EXPECT_EQ(run("qp mode"), prints("link a/1 mode qp auto type on optional-counters on \n"));
    has_statistics("", by_type + u8(kOptionalCountersEnabled, 0));
    EXPECT_THAT(run("-j qp mode").out, HasSubstr(R"("mode":"qp auto type on optional-counters off")"));
}

TEST_F(KernelVersions, TheAttributeOfLinux615IsSentOnlyToTurnItOn) {
    kernel.on(RDMA_NLDEV_CMD_STAT_SET, {message("")});
    EXPECT_EQ(run("qp set link a auto pid on optional-counters on"), prints(""));
    EXPECT_EQ(run("qp set link a auto pid on optional-counters off"), prints(""));
    const auto sent = kernel.requests(RDMA_NLDEV_CMD_STAT_SET);
    EXPECT_EQ(sent.at(0).attributes().get<uint8_t>(kOptionalCountersEnabled), 1);
    EXPECT_FALSE(sent.at(1).has(kOptionalCountersEnabled));
}

TEST_F(KernelVersions, AnExtendedAckIsPassedOn) {
    kernel.on(RDMA_NLDEV_CMD_STAT_SET, {refusal(EBUSY, "The kernel's own words")});
    EXPECT_THAT(run("qp set link a auto pid on"), fails_with("The kernel's own words"));
}

TEST_F(KernelVersions, Before516ThereAreNoOptionalCounters) {
    has_statistics(message(counter_table({{"n", 1}})));
    EXPECT_THAT(run("mode"), fails_with("too old: optional counters need Linux 5.16"));
}

TEST_F(KernelVersions, Before516SysfsTellsAFailingDriverFromOneWithoutCounters) {
    has_statistics(refusal(EINVAL));
    EXPECT_EQ(run("show"), prints(""));
    files.write("sys/class/infiniband/a/ports/1/hw_counters/lifespan", "10\n");
    EXPECT_THAT(run("show"), fails_with("a/1: the driver failed"));
}

TEST_F(KernelVersions, Before53ThereAreNoStatistics) {
    for (const char* command :
         {"show", "mode", "qp show", "qp mode", "mr", "qp set link a auto off", "qp bind link a lqpn 1"}) {
        EXPECT_THAT(run(command), fails_with("too old: RDMA statistics need Linux 5.3")) << command;
    }
}

TEST_F(KernelVersions, HelpAndMistakesNeedNoKernel) {
    EXPECT_THAT(run("help").out, HasSubstr("qp bind"));
    EXPECT_EQ(run("-V").status, 0);
    EXPECT_THAT(run("show link a/1x"), fails_with("not a port number"));
    EXPECT_THAT(run("qp set link a auto type"), fails_with("expected 'on'"));
    EXPECT_EQ(kernel.connections(), 0U);
}

}  // namespace
}  // namespace rdmastat::test
