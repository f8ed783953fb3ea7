#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/clock.h"

namespace rdmastat {

// Runs jobs that may be slow, or never return. One worker does them all until a job puts it to sleep, as a
// firmware query does, so quick devices cost no more. A job that hangs in the kernel cannot be cancelled: its
// worker is left to it, and no job with its key starts before it ends.
class WorkerPool {
public:
    struct Bounds {
        size_t workers = 16;
        std::optional<Nanoseconds> each = std::nullopt;  // For a job, from its start.
        std::optional<Nanoseconds> all = std::nullopt;

        // A job that hangs shall not keep the program from ending.
        bool in_own_processes = false;

        // One worker waits for the next run, which then starts no thread.
        bool keeps_a_worker = false;

        // All workers start at once, for jobs that compute.
        bool start_together = false;

        bool are_timed() const { return each || all; }
    };

    struct Jobs {
        size_t count;
        std::function<std::string(size_t job)> key_of;

        // With a time limit it must own all that it uses, since it may outlive the call and the pool.
        std::function<void(size_t job)> work;

        // Called in the order of the jobs, on the caller's thread.
        std::function<void(size_t job, bool ended)> finish;
    };

    WorkerPool();
    WorkerPool(const WorkerPool&) = delete;
    ~WorkerPool() { stop(); }

    // For one caller at a time. The first exception of a job stops the rest, and is thrown again here.
    void run(const Jobs& jobs, const Bounds& limits);

    // Makes run() give up at once, now and from now on.
    void stop();

    // Such a job would keep our output open, and must not wake among destroyed statics.
    static void exit_if_a_job_hangs(int status);

private:
    struct State;
    class Batch;
    std::shared_ptr<State> state_;
};

// For jobs that compute, or wait for files, and always end.
inline void run_in_parallel(size_t count, size_t workers, std::function<void(size_t job)> work) {
    WorkerPool().run({count, nullptr, std::move(work), [](size_t, bool) {}},
                     {.workers = workers, .start_together = true});
}

}  // namespace rdmastat
