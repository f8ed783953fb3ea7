#pragma once

#include <string>
#include <utility>
#include <vector>

#include "counters/comparison.h"
#include "counters/odometer.h"

namespace rdmastat {

// Takes snapshot after snapshot, and follows ports that come, go, fail and are renamed.
class Follower {
public:
    // The pointers last until the next snapshot.
    struct Step {
        const PortSample* port;  // Its values go on through wraps.
        const Odometer* odometer;
        std::string former_name;  // Empty for a port that is new.

        // Absent for a port that is new or gave nothing. Its next change then covers the gap.
        std::optional<PortChange> change;
    };

    explicit Follower(Odometer::Start start = Odometer::Start::kAtFirstSight) : start_(start) {}

    // One for each of its ports, in their order.
    std::vector<Step> advance(Snapshot now);

    const Snapshot& latest() const { return latest_; }
    bool saw_failure() const { return saw_failure_; }

    // What has happened since the last call. A lasting failure is said once.
    std::vector<std::string> take_news() { return std::exchange(news_, {}); }

private:
    struct Memory {
        Odometer odometer;
        bool has_counted = false;
        Continuity continuity = Continuity::kUnbroken;  // Since it last did.
    };

    void note(const PortPair& pair);

    Odometer::Start start_;
    Snapshot latest_;
    std::vector<Memory> memories_;  // One for each port of the latest.
    std::vector<std::string> news_;
    bool has_begun_ = false;
    bool saw_failure_ = false;
};

}  // namespace rdmastat
