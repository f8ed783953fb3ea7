#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "base/clock.h"
#include "netlink/client.h"

namespace rdmastat::exporter {

// Threads for reads that may never return. A query that hangs in the kernel cannot be cancelled, so its
// thread is left to it and replaced, and no second job with its key starts before it ends. Threads therefore
// never outnumber the usual ones plus the keys that hang.
class WorkerPool {
public:
    struct Job {
        std::string key;

        // It must own all that it uses, since it may outlive the call and the pool. It must not throw.
        std::function<void(netlink::Client&)> work;
    };

    WorkerPool(netlink::Connector connector, size_t usual_workers);
    WorkerPool(const WorkerPool&) = delete;
    ~WorkerPool();

    // Says for each job whether it ended in time. For one caller at a time.
    std::vector<bool> run(std::vector<Job> jobs, Nanoseconds timeout);

    // Makes run() return at once, now and from now on.
    void stop();

    // Whether a job of any pool, living or not, has not returned yet.
    static bool has_jobs_running();

private:
    struct State;
    std::shared_ptr<State> state_;
};

}  // namespace rdmastat::exporter
