// Counter sets make a port's hw counters dear. Time here passes as the firmware would make it: 1 ms a query.
#include "host/hw_pacer.h"

#include <atomic>
#include <thread>

#include "base/text.h"
#include "counters/port_tracker.h"
#include "tests/support/history.h"

namespace rdmastat::test {
namespace {

class FirmwareClock final : public Clock {
public:
    Nanoseconds uptime() const override { return std::chrono::milliseconds(idle + queries); }
    Nanoseconds time_asleep() const override { return std::chrono::milliseconds(queries); }

    std::atomic<int64_t> idle = 0;
    std::atomic<int64_t> queries = 0;
};

class HwPacing : public testing::Test {
protected:
    static constexpr uint32_t kCounters = 28;

    HwPacing() {
        kernel.on(RDMA_NLDEV_CMD_STAT_GET, [this](const SentRequest& request) {
            const Counters counters(kCounters, {"x", 0});
            clock.queries += request.is_dump ? sets.load() : 1 + sets * kCounters;
            if (!request.is_dump) return Datagrams{fails ? refusal(EIO) : message(counter_table(counters))};
            Datagrams reply;
            for (uint32_t id = 0; id < sets; ++id)
                reply.push_back(
                    message(attribute(RDMA_NLDEV_ATTR_STAT_COUNTER, counter_set_entry(id, {id}, counters))));
            reply.push_back(done());
            return reply;
        });
    }

    host::HwPacer::Paced sample() {
        clock.idle += 1000;
        const Link link{"a", 1};
        host::HwPacer::Paced paced =
            pacer.read(machine.rdma(), link, [&] { return machine.rdma().port_counters(link); });
        pacer.start_due({link}, false);
        return paced;
    }

    // Returns the last sample.
    host::HwPacer::Paced sample_until_read() {
        for (;; std::this_thread::yield()) {
            host::HwPacer::Paced paced = sample();
            if (paced.counters) return paced;
        }
    }

    double share() const { return static_cast<double>(clock.queries) / static_cast<double>(clock.idle); }

    std::atomic<uint32_t> sets = 0;
    std::atomic<bool> fails = false;
    ScriptedKernel kernel;
    FirmwareClock clock;
    host::Machine machine{kernel.connector(), clock};
    host::HwPacer pacer{machine};
};

TEST_F(HwPacing, WithoutSetsEverySampleHasThem) {
    for (int i = 0; i < 50; ++i) {
        const host::HwPacer::Paced paced = sample();
        EXPECT_TRUE(paced.counters && !paced.period);
    }
}

TEST_F(HwPacing, TheShareHoldsFromTheFirstSampleAndEndsWithTheSets) {
    sets = 100;
    const host::HwPacer::Paced first = sample();
    EXPECT_EQ(first.counters, std::nullopt);
    EXPECT_EQ(first.period, 187);
    for (int readings = 0; readings < 3; ++readings) {
        EXPECT_EQ(sample_until_read().period, 187);
        EXPECT_LT(share(), 0.02);
    }
    sets = 0;
    EXPECT_EQ(sample_until_read().period, std::nullopt);
}

TEST_F(HwPacing, AFewSetsAreReadWithinTheSample) {
    sets = 8;
    EXPECT_TRUE(sample().counters);
    int readings = 0;
    for (int i = 0; i < 300; ++i) readings += sample().counters ? 1 : 0;
    EXPECT_GE(readings, 18);
    EXPECT_LT(share(), 0.02);
}

TEST_F(HwPacing, AFailureBesideTheSamplesIsNotLost) {
    sets = 100;
    fails = true;
    EXPECT_THROW(sample_until_read(), Error);
    EXPECT_THROW(sample(), Error);
}

TEST(HwGaps, AreSaidOnceAndNeitherLoseACountNorGiveAFalseRate) {
    PortTracker tracker;
    const auto step = [&](int second, std::optional<uint64_t> resent, std::optional<double> period) {
        PortSample port;
        port.link = {"a", 1};
        port.uptime = std::chrono::seconds(second);
        port.readings = readings_of({.port = {{"symbol_error", 0}},
                                     .hw = resent ? Counters{{"packet_seq_err", *resent}} : Counters{}});
        port.hw_period = period;
        return tracker.advance({{}, {port}}).at(0).change.value_or(PortChange{});
    };
    step(1, 5, std::nullopt);
    EXPECT_EQ(step(2, std::nullopt, 100).errors(), Amount{});
    EXPECT_EQ(step(100, std::nullopt, 100).difference.changes.size(), 1U);
    EXPECT_THAT(tracker.take_news(), testing::ElementsAre(HasSubstr("hw counters are read only every")));

    const Difference moved = step(101, 12, 100).difference;
    EXPECT_EQ(moved.changes.at(1).amount.delta, 7U);
    EXPECT_EQ(moved.changes.at(1).own_seconds, 100);
    EXPECT_EQ(moved.rate_of(moved.changes.at(1).amount), std::nullopt);
    step(102, 12, std::nullopt);
    EXPECT_THAT(tracker.take_news(), testing::ElementsAre(HasSubstr("every sample again")));
}

TEST_F(History, LossThatIsReadSeldomIsNoBurstAndRealLossIsStillNamed) {
    for (int number = 0; number < 6; ++number) {
        RecordedHost node = host(cat("gpu", number));
        if (number < 2) node.samples_for_each_hw_reading = 18;
        node.run(80, [&](size_t) {
            for (size_t rail = 0; rail < 8; ++rail)
                node.counter(rail, "packet_seq_err") += number == 1 && rail == 1 ? 90'000U : 300U;
        });
    }
    now_is(80);
    EXPECT_THAT(causes(), AllOf(HasSubstr("warning gpu1 mlx5_1 loses packets"), Not(HasSubstr("gpu0")),
                                Not(HasSubstr("unknown"))));
}

}  // namespace
}  // namespace rdmastat::test
