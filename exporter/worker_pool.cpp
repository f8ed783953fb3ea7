#include "exporter/worker_pool.h"

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <deque>
#include <map>
#include <mutex>
#include <system_error>
#include <thread>
#include <utility>

namespace rdmastat::exporter {

namespace {

using Time = std::chrono::steady_clock::time_point;

std::atomic<size_t>& jobs_running() {
    static std::atomic<size_t> count = 0;
    return count;
}

}  // namespace

struct WorkerPool::State : std::enable_shared_from_this<State> {
    struct Batch {
        std::vector<bool> ended;
        size_t left = 0;
    };
    struct Task {
        Job job;
        std::shared_ptr<Batch> batch;
        size_t index;
    };

    State(netlink::Connector connect, size_t usual) : connector(std::move(connect)), usual_workers(usual) {}

    void work() {
        netlink::Client rdma(connector);
        std::unique_lock lock(mutex);
        // Those that stood in for a stuck thread leave once there is nothing to do.
        while (!stopped && (!queue.empty() || workers - running.size() <= usual_workers)) {
            if (queue.empty()) {
                has_work.wait(lock);
                continue;
            }
            Task task = std::move(queue.front());
            queue.pop_front();
            running[task.job.key] = std::chrono::steady_clock::now();
            ++jobs_running();
            lock.unlock();
            std::exchange(task.job.work, nullptr)(rdma);
            lock.lock();
            --jobs_running();
            running.erase(task.job.key);
            task.batch->ended[task.index] = true;
            if (--task.batch->left == 0) has_ended.notify_all();
        }
        --workers;
        has_ended.notify_all();
    }

    void add_workers(Time stuck_if_before) {
        const auto stuck = static_cast<size_t>(std::ranges::count_if(
            running, [&](const auto& entry) { return entry.second < stuck_if_before; }));
        try {
            for (; workers < std::min(usual_workers + stuck, running.size() + queue.size()); ++workers) {
                std::thread([self = shared_from_this()] { self->work(); }).detach();
            }
        } catch (const std::system_error&) {
            // Under a limit on threads, those that there are must do.
        }
    }

    const netlink::Connector connector;
    const size_t usual_workers;
    std::mutex mutex;
    std::condition_variable has_work;
    std::condition_variable has_ended;
    std::deque<Task> queue;
    std::map<std::string, Time> running;
    size_t workers = 0;
    bool stopped = false;
};

WorkerPool::WorkerPool(netlink::Connector connector, size_t usual_workers)
    : state_(std::make_shared<State>(std::move(connector), usual_workers)) {}

WorkerPool::~WorkerPool() {
    stop();
    std::unique_lock lock(state_->mutex);
    state_->has_ended.wait(lock, [&] { return state_->workers == state_->running.size(); });
}

bool WorkerPool::has_jobs_running() { return jobs_running() > 0; }

void WorkerPool::stop() {
    const std::lock_guard lock(state_->mutex);
    state_->stopped = true;
    state_->has_work.notify_all();
    state_->has_ended.notify_all();
}

std::vector<bool> WorkerPool::run(std::vector<Job> jobs, Nanoseconds timeout) {
    // So short that 256 ports, of which all but the last hang, still get their turn.
    const Nanoseconds patience = timeout / 40;
    const Time deadline = std::chrono::steady_clock::now() + timeout;
    const auto batch = std::make_shared<State::Batch>();
    batch->ended.resize(jobs.size());

    std::unique_lock lock(state_->mutex);
    for (size_t i = 0; i < jobs.size(); ++i) {
        if (state_->running.contains(jobs[i].key)) continue;
        state_->queue.push_back({std::move(jobs[i]), batch, i});
        state_->has_work.notify_one();
        ++batch->left;
    }
    for (Time now;
         batch->left > 0 && !state_->stopped && (now = std::chrono::steady_clock::now()) < deadline;) {
        state_->add_workers(now - patience);
        state_->has_ended.wait_until(lock, std::min(deadline, now + patience));
    }
    state_->queue.clear();
    return batch->ended;
}

}  // namespace rdmastat::exporter
