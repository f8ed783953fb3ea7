#include "base/process/worker_pool.h"

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <cstdlib>
#include <map>
#include <mutex>
#include <set>
#include <utility>

#include "base/error.h"
#include "base/folder.h"
#include "base/process/own_process.h"
#include "base/process/threads.h"
#include "base/text.h"

namespace rdmastat {
namespace {

using SteadyClock = std::chrono::steady_clock;

std::atomic<size_t> hanging_jobs = 0;

// Unlike elapsed time, this does not grow when the machine is merely slow or busy.
long times_slept() {
    rusage usage{};
    getrusage(RUSAGE_THREAD, &usage);
    return usage.ru_nvcsw;
}

}  // namespace

struct WorkerPool::State {
    std::mutex mutex;
    std::condition_variable has_news;
    std::multiset<std::string> hanging;
    bool jobs_slept = false;  // In the last batch.
    bool stopped = false;

    // For the worker that was kept.
    bool has_spare = false;
    std::shared_ptr<Batch> offer;
    std::condition_variable has_offer;
};

// All but the work itself happens under the state's mutex.
class WorkerPool::Batch : public std::enable_shared_from_this<Batch> {
public:
    Batch(std::shared_ptr<State> state, const Jobs& jobs, const Bounds& limits, size_t first)
        : state_(std::move(state)),
          work_(jobs.work),
          limits_(limits),
          next_(first),
          keys_(jobs.count),
          ended_(jobs.count) {
        for (size_t job = first; job < jobs.count && limits.are_timed(); ++job) keys_[job] = jobs.key_of(job);
    }

    // Says for each job whether it ended in time.
    std::vector<bool> supervise() {
        const auto never = std::chrono::hours(24 * 365);
        const auto deadline = SteadyClock::now() + limits_.all.value_or(never);
        const Nanoseconds each = limits_.each.value_or(never);
        // So short that 256 ports, of which all but the last hang, still get their turn.
        const Nanoseconds patience = limits_.all ? *limits_.all / 40 : each / 5;

        std::unique_lock lock(state_->mutex);
        const bool is_known_to_sleep = !limits_.are_timed() || state_->jobs_slept;
        for (auto now = SteadyClock::now();; now = SteadyClock::now()) {
            const bool is_over = now >= deadline || state_->stopped;
            if (is_over) next_ = keys_.size();
            give_up_on_those_before(is_over ? SteadyClock::time_point::max() : now - each);
            if (workers_ == 0 && next_ == keys_.size()) break;

            const auto stuck = static_cast<size_t>(std::ranges::count_if(
                running_, [&](const auto& job) { return job.second < now - patience; }));
            add_workers(stuck + (is_known_to_sleep || slept_ || stuck > 0 ? limits_.workers : 1));
            if (workers_ == 0) {
                // No thread can be had, and a late answer is better than none.
                lock.unlock();
                take_jobs();
                lock.lock();
                continue;
            }
            auto wake = is_over ? now + patience : std::min(deadline, now + patience);
            for (const auto& [job, start] : running_) wake = std::min(wake, start + each);
            state_->has_news.wait_until(lock, wake);
        }
        if (keys_.size() > 1) state_->jobs_slept = slept_;
        if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
        return ended_;
    }

private:
    void give_up_on_those_before(SteadyClock::time_point time) {
        std::erase_if(running_, [&](const auto& job) {
            if (job.second > time) return false;
            state_->hanging.insert(keys_[job.first]);
            ++hanging_jobs;
            --workers_;
            return true;
        });
    }

    void add_workers(size_t wanted) {
        wanted = std::min(wanted, running_.size() + keys_.size() - next_);
        if (workers_ < wanted && state_->has_spare && !state_->offer) {
            state_->offer = shared_from_this();
            state_->has_offer.notify_one();
            ++workers_;
        }
        try {
            for (; workers_ < wanted; ++workers_)
                start_thread([batch = shared_from_this()]() mutable { serve(std::move(batch)); }).detach();
        } catch (const SystemError&) {
            // Under a limit on threads, those that there are must do.
        }
    }

    static void serve(std::shared_ptr<Batch> batch) {
        const std::shared_ptr<State> state = batch->state_;
        while (batch && batch->be_a_worker()) {
            batch.reset();
            std::unique_lock lock(state->mutex);
            state->has_offer.wait(lock, [&] { return state->offer || state->stopped; });
            state->has_spare = false;
            batch = std::move(state->offer);
        }
    }

    // True if it is kept.
    bool be_a_worker() {
        bool was_given_up = false;
        const auto work = [&] { was_given_up = !take_jobs(); };
        limits_.in_own_processes ? run_in_own_process(std::ref(work)) : work();
        std::unique_lock lock(state_->mutex);
        was_given_up ? --hanging_jobs : --workers_;
        const bool is_last = workers_ == 0;
        const bool is_kept = limits_.keeps_a_worker && !std::exchange(state_->has_spare, true);
        // Or the caller would wake only to wait for the mutex.
        lock.unlock();
        if (is_last) state_->has_news.notify_all();
        return is_kept;
    }

    // False if it was given up on.
    bool take_jobs() {
        std::unique_lock lock(state_->mutex);
        while (next_ < keys_.size()) {
            const size_t job = next_++;
            if (state_->hanging.contains(keys_[job])) continue;
            running_[job] = SteadyClock::now();
            lock.unlock();
            const long slept = times_slept();
            std::exception_ptr failure;
            try {
                work_(job);
            } catch (...) {
                failure = std::current_exception();
            }
            const bool has_slept = times_slept() != slept;
            lock.lock();
            if (running_.erase(job) == 0) {
                state_->hanging.erase(state_->hanging.find(keys_[job]));
                return false;
            }
            ended_[job] = true;
            if (failure) next_ = keys_.size();
            if (failure && !failure_) failure_ = std::move(failure);
            if (has_slept && !std::exchange(slept_, true)) state_->has_news.notify_all();
        }
        return true;
    }

    const std::shared_ptr<State> state_;
    const std::function<void(size_t)> work_;
    const Bounds limits_;
    size_t next_;
    std::vector<std::string> keys_;
    std::vector<bool> ended_;
    std::map<size_t, SteadyClock::time_point> running_;
    size_t workers_ = 0;
    bool slept_ = false;
    std::exception_ptr failure_;
};

WorkerPool::WorkerPool() : state_(std::make_shared<State>()) {}

void WorkerPool::run(const Jobs& jobs, const Bounds& limits) {
    size_t job = 0;
    // With no time to keep, the caller is the one worker.
    const long slept = times_slept();
    for (; !limits.are_timed() && !limits.start_together && job < jobs.count &&
           (job == 0 || limits.workers == 1 || times_slept() == slept);
         ++job) {
        jobs.work(job);
        jobs.finish(job, true);
    }
    if (job == jobs.count) return;
    const std::vector<bool> ended = std::make_shared<Batch>(state_, jobs, limits, job)->supervise();
    for (; job < jobs.count; ++job) jobs.finish(job, ended[job]);
}

void WorkerPool::stop() {
    const std::lock_guard lock(state_->mutex);
    state_->stopped = true;
    state_->has_offer.notify_all();
    state_->has_news.notify_all();
}

void WorkerPool::exit_if_a_job_hangs(int status) {
    if (hanging_jobs == 0) return;
    // A script may also wait for a lock or a pipe that it has passed to us.
    for (const std::string& name : Folder("/proc/self/fd").names())
        close(to_number<uint16_t>(name).value_or(0));
    std::_Exit(status);
}

}  // namespace rdmastat
