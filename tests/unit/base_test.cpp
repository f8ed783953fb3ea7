#include <gmock/gmock.h>
#include <sys/resource.h>
#include <unistd.h>

#include <csignal>
#include <latch>
#include <thread>

#include "base/json_writer.h"
#include "base/printable.h"
#include "base/process/background.h"
#include "base/process/own_process.h"
#include "base/process/worker_pool.h"
#include "base/quantile.h"

namespace rdmastat::test {
namespace {

TEST(Quantile, IsOneOfTheValues) {
    const std::vector<int> values{40, 10, 30, 20};
    EXPECT_EQ(median_of(values), 20);
    EXPECT_EQ(median_of(values, std::greater{}), 30);
    EXPECT_EQ(quantile_of(values, 1), 40);
    EXPECT_EQ(median_of(std::vector<int>()), 0);
}

TEST(OwnProcess, SharesMemoryAndDescriptorsAndMayCatchExceptions) {
    pid_t pid = 0;
    std::string caught;
    std::optional<Pipe> pipe;
    run_in_own_process([&] {
        pid = getpid();
        pipe.emplace();
        try {
            throw Error("thrown and caught in another process");
        } catch (const Error& error) {
            caught = error.what();
        }
    });
    EXPECT_THAT(pid, testing::Not(testing::AnyOf(0, getpid())));
    EXPECT_EQ(caught, "thrown and caught in another process");
    ASSERT_TRUE(pipe && pipe->send(7));
    EXPECT_EQ(pipe->receive<int>(), 7);
}

TEST(OwnProcess, ServesThePoolsWorkersAtOnce) {
    std::latch together(3);
    std::vector<pid_t> pids(3);
    const auto work = [&](size_t job) {
        together.arrive_and_wait();
        pids[job] = getpid();
    };
    WorkerPool().run({3, nullptr, work, [](size_t, bool) {}},
                     {.workers = 3, .in_own_processes = true, .start_together = true});
    EXPECT_THAT(pids, testing::Each(testing::Not(testing::AnyOf(0, getpid()))));
}

// NOLINTNEXTLINE(misc-no-recursion): it is meant to run out of stack.
int descend(const volatile char* above) {
    volatile char frame[512] = {*above};
    return frame[0] != 0 ? 0 : descend(frame) + frame[1];
}

TEST(OwnProcess, ACrashEndsTheProgramAsWhatItWas) {
    GTEST_FLAG_SET(death_test_style, "threadsafe");
    const auto run = [](const std::function<void()>& work) {
        const rlimit no_core{};
        setrlimit(RLIMIT_CORE, &no_core);
        std::thread([&] { run_in_own_process(work); }).join();
    };
    const volatile char zero = 0;
    EXPECT_EXIT(run([&] { descend(&zero); }), testing::KilledBySignal(SIGSEGV), "");
    EXPECT_EXIT(run([] { std::abort(); }), testing::KilledBySignal(SIGABRT), "");
    EXPECT_EXIT(run([] { _exit(3); }), testing::ExitedWithCode(3), "");
}

TEST(Background, DoesItsJobOnceForEachTakeAndPassesExceptionsOn) {
    int runs = 0;
    Background<int> job([&] { return ++runs == 2 ? throw Error("second") : runs; });
    job.start();
    job.start();
    EXPECT_EQ(job.take(), 1);
    EXPECT_FALSE(job.is_busy() || job.has_ended());
    job.start();
    EXPECT_THROW(job.take(), Error);
    job.start();
    EXPECT_EQ(job.take(), 3);
}

TEST(Printable, KeepsUtf8AndEscapesAllElse) {
    EXPECT_EQ(printable("Z\u00fcrich \u6771\U0001f600"), "Z\u00fcrich \u6771\U0001f600");
    EXPECT_EQ(columns_of("\u00fc\u6771e\u0301"), 4U);
    // Controls, a line separator, overlong, a surrogate, too large, Latin-1, and cut off.
    EXPECT_EQ(
        printable("\x1b\x7f\xc2\x9b \xe2\x80\xa8 \xe0\x83\xbc \xed\xa0\x80 \xf4\x90\x80\x80 \xfc \xe6\x9d"),
        R"(\x1b\x7f\xc2\x9b \xe2\x80\xa8 \xe0\x83\xbc \xed\xa0\x80 \xf4\x90\x80\x80 \xfc \xe6\x9d)");
}

TEST(JsonWriter, WritesInPiecesWhatIsOneDocument) {
    const auto written = [](bool pretty) {
        std::string text;
        JsonWriter json(text, pretty);
        json.open_object(Json::object()).key("a\"\xff").add(1).key("none").open_array().close();
        json.key("texts").array(std::vector{"x", "y"}, Json::string).key("lines").open_array(true);
        json.open_object(Json::object().set("b", "{")).key("c").add(2).close().add(3).close().close();
        return text;
    };
    EXPECT_EQ(written(false), R"({"a\"\ufffd":1,"none":[],"texts":["x","y"],"lines":[)"
                              "\n{\"b\":\"{\",\"c\":2},\n3]}\n");
    EXPECT_THAT(written(true), testing::HasSubstr(R"("none":[ ],"texts":[ "x", "y" ],)"));
}

}  // namespace
}  // namespace rdmastat::test
