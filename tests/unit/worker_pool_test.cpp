// tests/lab/cases/hanging.sh has the commands on a driver that really hangs.
#include "base/process/worker_pool.h"

#include <unistd.h>

#include <atomic>
#include <latch>
#include <thread>

#include "tests/support/program.h"

namespace rdmastat::test {
namespace {

using namespace std::chrono_literals;

// Job 0 hangs until the test ends.
class Pool : public testing::Test {
protected:
    struct Gate {
        std::latch release{1};
        std::atomic<int> starts = 0;
    };

    void TearDown() override { gate->release.count_down(); }

    std::vector<bool> run(const std::vector<std::string>& keys, const WorkerPool::Bounds& limits) {
        const auto work = [gate = gate](size_t job) {
            if (job > 0) return;
            ++gate->starts;
            gate->release.wait();
        };
        std::vector<bool> ended;
        pool.run({keys.size(), [&](size_t job) { return keys[job]; }, work,
                  [&](size_t, bool in_time) { ended.push_back(in_time); }},
                 limits);
        return ended;
    }

    std::shared_ptr<Gate> gate = std::make_shared<Gate>();
    WorkerPool pool;
};

TEST_F(Pool, AJobThatHangsHoldsNoOtherUpAndItsKeyIsNotStartedAgain) {
    EXPECT_THAT(run({"a", "b"}, {.workers = 1, .each = 1s}), testing::ElementsAre(false, true));
    EXPECT_THAT(run({"a", "b", "a"}, {.workers = 1, .each = 60s}), testing::ElementsAre(false, true, false));
    EXPECT_EQ(gate->starts, 1);
}

TEST_F(Pool, OneDeadlineCanHoldForAll) {
    EXPECT_THAT(run({"a", "b"}, {.workers = 1, .all = 1s}), testing::ElementsAre(false, true));
}

TEST_F(Pool, StoppingEndsTheWait) {
    const std::jthread stopper([&] {
        while (gate->starts == 0) std::this_thread::yield();
        pool.stop();
    });
    EXPECT_THAT(run({"a"}, {.each = 24h}), testing::ElementsAre(false));
}

TEST_F(Pool, JobsThatSleepRunTogetherAndFinishInOrder) {
    std::latch together(3);
    std::vector<size_t> finished;
    const auto work = [&](size_t job) {
        job == 0 ? std::this_thread::sleep_for(5ms) : together.arrive_and_wait();
    };
    pool.run({4, nullptr, work, [&](size_t job, bool) { finished.push_back(job); }}, {.workers = 3});
    EXPECT_THAT(finished, testing::ElementsAre(0, 1, 2, 3));
}

TEST_F(Pool, AKeptWorkerServesTheNextRunUnlessItHangs) {
    const auto worker = [&](bool keeps) {
        const auto id = std::make_shared<pid_t>();
        pool.run({1, [](size_t) { return "b"; }, [id](size_t) { *id = gettid(); }, [](size_t, bool) {}},
                 {.each = 60s, .keeps_a_worker = keeps});
        return *id;
    };
    const pid_t passing = worker(false);
    const pid_t kept = worker(true);
    EXPECT_NE(kept, passing);
    EXPECT_EQ(worker(true), kept);
    EXPECT_THAT(run({"a"}, {.each = 200ms, .keeps_a_worker = true}), testing::ElementsAre(false));
    EXPECT_THAT(worker(true), testing::Not(testing::AnyOf(0, kept)));
}

TEST_F(Pool, AnExceptionReachesTheCaller) {
    const WorkerPool::Jobs jobs{2, [](size_t) { return "a"; }, [](size_t) { throw std::bad_alloc(); },
                                nullptr};
    EXPECT_THROW(pool.run(jobs, {.each = 60s}), std::bad_alloc);
}

}  // namespace
}  // namespace rdmastat::test
