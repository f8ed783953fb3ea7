#pragma once

#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "base/process/guardian.h"
#include "commands/host/borrowed_counters.h"
#include "host/jobs/qp_follower.h"
#include "host/link_tracker.h"

namespace rdmastat::commands {

// For `run`: counts the QPs of our descendants, or of a job, apart from all others. All that it changes is
// put back when it goes, and also if this process is killed.
class OwnCounting {
public:
    // Turns the optional counters on. Throws, with nothing changed, if no QP could be bound.
    OwnCounting(Context& context, host::LinkTracker tracker, std::optional<std::string> job);
    OwnCounting(const OwnCounting&) = delete;
    ~OwnCounting();

    // From here on a thread binds the QPs as they appear.
    void start();

    // Unbinds them. The optional counters stay on, for a last reading of the ports.
    std::vector<OwnCount> finish();

    // What to say if there is no count.
    std::string why_none() const;

private:
    Context& context_;
    std::optional<std::string> job_;
    std::vector<Link> links_;
    Guardian guardian_;
    BorrowedCounters borrowed_;
    netlink::Client rdma_;
    std::vector<host::QpFollower> followers_;
    Pipe stop_;
    std::thread thread_;
};

}  // namespace rdmastat::commands
