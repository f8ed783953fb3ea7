// Replies that the lab's kernels cannot be made to send.
#include <atomic>
#include <thread>

#include "base/text.h"
#include "tests/support/program.h"

namespace rdmastat::test {
namespace {

class Netlink : public ProgramTest {
protected:
    Netlink() { kernel.has_devices({"a", "b"}); }

    // Device a answers with `reply`, and b is healthy.
    void first_device_answers(const Datagrams& reply) {
        kernel.on(RDMA_NLDEV_CMD_STAT_GET, [reply](const SentRequest& request) {
            return request.number(RDMA_NLDEV_ATTR_DEV_INDEX) == 0
                       ? reply
                       : Datagrams{message(counter_table({{"n", 2}}))};
        });
    }

    static std::string sets(const std::string& entries) {
        return message(attribute(RDMA_NLDEV_ATTR_STAT_COUNTER, entries));
    }
};

TEST_F(Netlink, ValuesKeepAll64Bits) {
    first_device_answers({message(counter_table({{"n", UINT64_MAX}}))});
    EXPECT_EQ(run("show link a"), prints("link a/1 n 18446744073709551615 \n"));
    EXPECT_EQ(run("-j show link a"), prints("[{\"ifname\":\"a\",\"port\":1,\"n\":18446744073709551615}]\n"));
}

TEST_F(Netlink, UnknownAttributesAreIgnored) {
    const std::string table = counter_table({{"n", 1}});
    first_device_answers(
        {message(u32(999, 7) + attribute(RDMA_NLDEV_ATTR_STAT_HWCOUNTERS, u8(998, 1) + table.substr(4)) +
                 text(997, "x"))});
    EXPECT_EQ(run("show link a"), prints("link a/1 n 1 \n"));
}

TEST_F(Netlink, AReplyCutAnywhereIsAnErrorAndHidesNoOtherPort) {
    const std::string table = counter_table({{"first", 1}, {"second", 2}});
    for (size_t size = 0; size < table.size(); ++size) {
        for (const std::string& reply : {message(table.substr(0, size)), message(table).substr(0, size)}) {
            first_device_answers({reply});
            const Result result = run("-j");
            EXPECT_THAT(result, fails_with("a/1: the kernel's reply is malformed")) << size;
            EXPECT_EQ(result.out, "[{\"ifname\":\"b\",\"port\":1,\"n\":2}]\n");
        }
    }
}

TEST_F(Netlink, AMissingOrMisshapenValueIsNotZero) {
    const std::string name = text(RDMA_NLDEV_ATTR_STAT_HWCOUNTER_ENTRY_NAME, "n");
    const std::string unended_name = attribute(RDMA_NLDEV_ATTR_STAT_HWCOUNTER_ENTRY_NAME, "name");
    for (const std::string& entry :
         {name, name + u32(RDMA_NLDEV_ATTR_STAT_HWCOUNTER_ENTRY_VALUE, 1), unended_name}) {
        first_device_answers({message(attribute(RDMA_NLDEV_ATTR_STAT_HWCOUNTERS,
                                                attribute(RDMA_NLDEV_ATTR_STAT_HWCOUNTER_ENTRY, entry)))});
        const Result result = run("show link a");
        EXPECT_THAT(result, fails_with("malformed"));
        EXPECT_EQ(result.out, "");
    }
}

TEST_F(Netlink, AnImpossibleMessageLengthIsRefused) {
    first_device_answers({message(counter_table({{"n", 1}})).replace(0, 4, bytes_of(0x80000010U))});
    EXPECT_THAT(run("show link a"), fails_with("malformed"));
}

TEST_F(Netlink, AReplyToAnEarlierRequestIsSkipped) {
    first_device_answers({message(counter_table({{"n", 99}})).replace(8, 4, bytes_of(777U)),
                          message(counter_table({{"n", 1}}))});
    EXPECT_EQ(run("show link a"), prints("link a/1 n 1 \n"));
}

TEST_F(Netlink, AnInterruptedDumpStartsAgain) {
    int attempts = 0;
    kernel.on(RDMA_NLDEV_CMD_GET, [&](const SentRequest&) {
        return ++attempts == 1 ? Datagrams{device(0, "gone"), done(0, NLM_F_DUMP_INTR)}
                               : Datagrams{device(1, "b"), done()};
    });
    first_device_answers({});
    EXPECT_EQ(run("show"), prints("link b/1 n 2 \n"));

    kernel.on(RDMA_NLDEV_CMD_GET, {done(0, NLM_F_DUMP_INTR)});
    EXPECT_THAT(run("show"), fails_with("kept changing"));
}

TEST_F(Netlink, ADumpThatEndsInAnErrorFails) {
    first_device_answers({sets(counter_set_entry(4, {17}, {})), done(-EIO)});
    EXPECT_THAT(run("qp show link a"), fails_with("Input/output error"));
}

TEST_F(Netlink, AFewEmptyTablesAreNormal) {
    first_device_answers(
        {sets(""), sets(""), sets(counter_set_entry(4, {17}, {{"n", 1}})), sets(""), done()});
    EXPECT_EQ(run("qp show link a"), prints("link a/1 cntn 4 n 1 \n    LQPN: <17>\n"));
}

TEST_F(Netlink, AnEndlessDumpIsLeftWithItsSocket) {
    kernel.on(RDMA_NLDEV_CMD_STAT_GET, [](const SentRequest& request) {
        if (request.number(RDMA_NLDEV_ATTR_DEV_INDEX) == 0) return Datagrams(1000, sets(""));
        return Datagrams{sets(counter_set_entry(4, {17}, {})), done()};
    });
    const Result result = run("--jobs 1 qp show");
    EXPECT_THAT(result, fails_with("a/1: a counter set is too large"));
    EXPECT_THAT(result.out, HasSubstr("link b/1 cntn 4"));
    EXPECT_EQ(kernel.connections(), 2U);
}

TEST_F(Netlink, ASwitchHasPortZero) {
    kernel.has_devices({"switch"}, 0);
    first_device_answers({message(counter_table({{"n", 1}}))});
    EXPECT_EQ(run("show"), prints("link switch/0 n 1 \n"));
}

TEST_F(Netlink, NamesFromOthersStayText) {
    files.write("proc/42/comm", "\x1b[2J\n\xff\xc2\x9b\"\n");
    first_device_answers({sets(counter_set_entry(4, {17}, {}, u32(RDMA_NLDEV_ATTR_RES_PID, 42))), done()});
    EXPECT_THAT(run("qp show link a").out, HasSubstr(R"(comm \x1b[2J\x0a\xff\xc2\x9b" )"));
    EXPECT_THAT(run("-j qp show link a").out, HasSubstr(R"("comm":"\u001b[2J\n\ufffd\u009b\"")"));
}

TEST_F(Netlink, SlowPortsAreReadTogetherWithinTheLimitAndPrintedInOrder) {
    kernel.has_devices({"a"}, 24);
    std::atomic<int> running = 0;
    std::atomic<int> most = 0;
    kernel.on(RDMA_NLDEV_CMD_STAT_GET, [&](const SentRequest& request) {
        const uint32_t port = request.number(RDMA_NLDEV_ATTR_PORT_INDEX);
        const int now = ++running;
        for (int seen = most; seen < now && !most.compare_exchange_weak(seen, now);) {
        }
        // The second port waits for company, so the test does not depend on how fast threads start.
        do {
            std::this_thread::sleep_for(std::chrono::milliseconds(1));
        } while (port == 2 && most < 2);
        --running;
        return Datagrams{message(counter_table({{"n", port}}))};
    });
    std::string expected;
    for (int port = 1; port <= 24; ++port) append(expected, "link a/", port, " n ", port, " \n");
    EXPECT_EQ(run("--jobs 4"), prints(expected));
    EXPECT_LE(most, 4);
}

}  // namespace
}  // namespace rdmastat::test
