#pragma once

#include <algorithm>
#include <vector>

#include "counters/counter_tracker.h"
#include "counters/snapshot.h"

namespace rdmastat {

// For each port of a snapshot, the jobs that have QPs on it, in order.
using PortJobs = std::vector<std::vector<std::string>>;

// One sample of a recording, and how it came from the one before.
struct RecordedSample {
    Snapshot snapshot;
    PortJobs jobs;
    double interval = 0;  // The recorder's, in seconds. A plain snapshot has none.
    double uptime = 0;    // The host's, in seconds.

    bool has_new_jobs = true;
    bool is_whole = true;  // Or else only the clocks and these counters of each port have moved.
    std::vector<std::vector<CounterMove>> moves;

    double time() const { return snapshot.origin.time; }
};

// Whether samples are missing in so many seconds. A driver may hold one up until its time-out.
inline bool is_gap(double seconds, double interval) {
    constexpr double kLongestRead = 5;
    return interval > 0 && seconds > 2.5 * interval && seconds > interval + kLongestRead;
}

// Seconds since 1970.
struct Period {
    double from;
    double to;

    double seconds() const { return to - from; }
    Period widened(double before, double after) const { return {from - before, to + after}; }
    Period with(Period other) const { return {std::min(from, other.from), std::max(to, other.to)}; }
    bool contains(double time) const { return time >= from && time <= to; }
    bool contains(Period other) const { return other.from >= from && other.to <= to; }
    bool touches(Period other) const { return from <= other.to && other.from <= to; }
};

}  // namespace rdmastat
