#include "base/parallel.h"

#include <sys/resource.h>

#include <algorithm>
#include <atomic>
#include <exception>
#include <system_error>
#include <thread>
#include <vector>

namespace rdmastat {
namespace {

// Unlike elapsed time, this does not grow when the machine is merely slow or busy.
long times_slept() {
    rusage usage{};
    getrusage(RUSAGE_THREAD, &usage);
    return usage.ru_nvcsw;
}

}  // namespace

void for_each_item(size_t count, size_t most_workers,
                   const std::function<void(size_t item, size_t worker)>& work) {
    size_t first_left = 0;
    const long slept = times_slept();
    while (first_left < count && (first_left == 0 || times_slept() == slept)) work(first_left++, 0);

    std::atomic<size_t> next = first_left;
    std::atomic_flag failed;
    std::exception_ptr failure;
    const auto drain = [&](size_t worker) {
        try {
            for (size_t item = next++; item < count; item = next++) work(item, worker);
        } catch (...) {
            if (!failed.test_and_set()) failure = std::current_exception();
            next = count;
        }
    };
    std::vector<std::thread> threads;
    try {
        for (size_t worker = 1; worker < std::min(most_workers, count - first_left); ++worker) {
            threads.emplace_back(drain, worker);
        }
    } catch (const std::system_error&) {
        // Under a limit on threads, fewer workers do the same work.
    }
    drain(0);
    for (std::thread& thread : threads) thread.join();
    if (failure) std::rethrow_exception(failure);
}

}  // namespace rdmastat
