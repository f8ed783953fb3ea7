// Changes that fail part-way, which the lab's driver cannot be made to do.
#include "tests/support/program.h"

namespace rdmastat::test {
namespace {

class Changes : public ProgramTest {
protected:
    Changes() {
        kernel.has_devices({"a", "b", "c"});
        kernel.on(RDMA_NLDEV_CMD_STAT_GET_STATUS, [](const SentRequest& request) {
            OptionalCounters counters{{"x", 5, false}, {"y", 6, true}, {"z", 7, false}};
            if (request.number(RDMA_NLDEV_ATTR_DEV_INDEX) == 2) counters.pop_back();
            return Datagrams{message(status_table(counters))};
        });
    }
};

TEST_F(Changes, ANameThatOnePortLacksChangesNoPort) {
    EXPECT_THAT(run("set link all optional-counters +z"),
                fails_with("c/1: unknown optional counter 'z'; this port supports x, y"));
    EXPECT_TRUE(kernel.requests(RDMA_NLDEV_CMD_STAT_SET).empty());
}

TEST_F(Changes, APortThatRefusesIsNamedAndSoAreThoseThatChanged) {
    kernel.on(RDMA_NLDEV_CMD_STAT_SET, [](const SentRequest& request) {
        return Datagrams{request.number(RDMA_NLDEV_ATTR_DEV_INDEX) == 1 ? refusal(EIO) : message("")};
    });
    EXPECT_THAT(run("set link all optional-counters x"),
                AllOf(fails_with("b/1: cannot change"), fails_with("enabled now: y"),
                      fails_with("these were changed: a/1, c/1")));
}

TEST_F(Changes, ABindThatStopsAndCannotGoBackSaysWhichQpsStayBound) {
    std::string qps;
    for (uint32_t qp = 17; qp <= 20; ++qp)
        qps += attribute(RDMA_NLDEV_ATTR_RES_QP_ENTRY, u32(RDMA_NLDEV_ATTR_RES_LQPN, qp));
    kernel.on(RDMA_NLDEV_CMD_RES_QP_GET, {message(attribute(RDMA_NLDEV_ATTR_RES_QP, qps)), done()});
    kernel.on(RDMA_NLDEV_CMD_STAT_GET, [](const SentRequest& request) {
        if (request.has(RDMA_NLDEV_ATTR_STAT_COUNTER_ID))
            return Datagrams{message(counter_set_entry(4, {17, 18}, {}).substr(4))};
        return Datagrams{request.is_dump ? done() : message(u32(RDMA_NLDEV_ATTR_STAT_MODE, 0))};
    });
    kernel.on(RDMA_NLDEV_CMD_STAT_SET, [](const SentRequest& request) {
        return Datagrams{request.number(RDMA_NLDEV_ATTR_RES_LQPN) == 19
                             ? refusal(EIO)
                             : message(u32(RDMA_NLDEV_ATTR_STAT_COUNTER_ID, 4))};
    });
    EXPECT_THAT(
        run("qp bind link a/1 lqpn 17-20"),
        AllOf(fails_with("cannot bind QP 19"), fails_with("lqpn 17-18 on a/1 could not be unbound again")));
}

}  // namespace
}  // namespace rdmastat::test
