#pragma once

#include <future>
#include <memory>
#include <mutex>

namespace rdmastat::exporter {

// Whoever asks while another thread is at work gets that thread's result.
template <class Value>
class SharedResult {
public:
    template <class Work>
    std::shared_ptr<const Value> get(Work work) {
        std::unique_lock lock(mutex_);
        std::packaged_task<Pointer()> task([&] { return std::make_shared<const Value>(work()); });
        const bool leads = !current_.valid();
        if (leads) current_ = task.get_future();
        const std::shared_future<Pointer> result = current_;
        lock.unlock();
        if (leads) {
            task();
            lock.lock();
            current_ = {};
            lock.unlock();
        }
        return result.get();
    }

private:
    using Pointer = std::shared_ptr<const Value>;

    std::mutex mutex_;
    std::shared_future<Pointer> current_;
};

}  // namespace rdmastat::exporter
