#pragma once

#include <map>
#include <vector>

#include "counters/port_tracker.h"
#include "health/host/host_rules.h"

namespace rdmastat {

// Stands in for the snapshot of `check since`, where samples go on for ever: the best state that each port
// has had, and what it has counted lately.
class HostHistory {
public:
    struct Lifetimes {
        Nanoseconds counts;  // What was counted is kept for one to two of these.
        Nanoseconds losses;  // A link that has gone, or has become slower, is missed for so long.
    };

    // Whether it adds up what the ports count, for evidence().
    enum class Counts { kKept, kLeftToCaller };

    explicit HostHistory(Lifetimes lifetimes, Counts counts = Counts::kKept)
        : lifetimes_(lifetimes), counts_(counts) {}

    std::vector<PortTracker::Step> advance(Snapshot now, Nanoseconds uptime);

    // Each port's number, with its best state and its present one. Both point into this object, until the
    // next sample.
    std::vector<std::pair<size_t, PortPair>> pairs() const;
    HostEvidence evidence() const;

    PortTracker& tracker() { return tracker_; }

    // Takes the ports and states of the next snapshot for the right ones.
    void forget_losses() { forgets_ = true; }

private:
    struct Memory {
        PortSample best;  // Without readings.
        Nanoseconds last_well;
        const PortSample* now = nullptr;
        Difference older = {};
        Difference newer = {};
    };

    bool has_expired(const Memory& memory, Nanoseconds uptime) const;

    Lifetimes lifetimes_;
    Counts counts_;
    PortTracker tracker_{PortTracker::Gone::kRemembered};
    std::map<size_t, Memory> memories_;  // By the tracker's numbers.
    bool forgets_ = false;
};

}  // namespace rdmastat
