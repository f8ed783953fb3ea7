#pragma once

#include <functional>
#include <future>
#include <mutex>
#include <utility>

#include "base/process/pipe.h"
#include "base/process/threads.h"

namespace rdmastat {

// Does one job, again and again, while its caller goes on. Its thread starts with it, so that a program which
// has come up cannot lack one later.
template <class Result>
class Background {
public:
    explicit Background(std::function<Result()> job)
        : job_(std::move(job)), thread_(start_thread([this] {
              for (; wanted_.receive<bool>() == true; done_.send(true)) take_task()();
          })) {}
    Background(const Background&) = delete;
    ~Background() {
        wanted_.send(false);
        thread_.join();
    }

    // From start() to take().
    bool is_busy() const { return result_.valid(); }
    bool has_ended() const {
        return is_busy() && result_.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
    }

    // Readable once it has ended.
    int descriptor() const { return done_.reading.get(); }

    void start() {
        if (is_busy()) return;
        const std::lock_guard lock(mutex_);
        task_ = std::packaged_task<Result()>(job_);
        result_ = task_.get_future();
        wanted_.send(true);
    }

    // Waits for the end, and throws what the job threw.
    Result take() {
        done_.receive<bool>();
        return result_.get();
    }

private:
    std::packaged_task<Result()> take_task() {
        const std::lock_guard lock(mutex_);
        return std::move(task_);
    }

    const std::function<Result()> job_;
    Pipe wanted_;
    Pipe done_;
    std::mutex mutex_;
    std::packaged_task<Result()> task_;
    std::future<Result> result_;
    std::thread thread_;
};

}  // namespace rdmastat
