#pragma once

#include <map>
#include <span>
#include <string>

#include "base/clock.h"
#include "counters/difference.h"
#include "counters/step_meter.h"

namespace rdmastat {

// A reading's new value, by its position.
struct CounterMove {
    uint32_t position;
    uint64_t value;
};

// Follows counters over many samples, so that one that wraps, or is missing for a while, goes on counting.
class CounterTracker {
public:
    // What a counter that is seen for the first time has counted: nothing that is known, or all of its value.
    enum class Start { kAtFirstSight, kAtZero };

    explicit CounterTracker(Start start = Start::kAtFirstSight) : start_(start) {}

    // While it is on, a hw counter that comes or goes is left out of the step, and is no news.
    void expect_hw_gaps(bool is_on) { expects_hw_gaps_ = is_on; }

    // Raises each value by what its wraps have taken.
    void advance(Readings& readings, Nanoseconds uptime, Continuity continuity = Continuity::kUnbroken);

    // The same where only these have moved since `readings` were last given, and in far less time.
    void advance(Readings& readings, std::span<const CounterMove> moves, Nanoseconds uptime);

    // What was counted up to the last call, and the positions in it that are news.
    const Difference& step() const { return step_; }
    std::span<const uint32_t> news() const { return news_; }

    // As long as this stays the same, so does the counter at each position of step().
    uint64_t layout() const { return layout_; }

    // All that the error counters have ever counted, which a reset does not take back.
    const std::map<Kind, uint64_t>& errors() const { return errors_; }

    // The calls that found one of them reset.
    uint64_t error_resets() const { return error_resets_; }

private:
    void add_up();

    Start start_;
    bool expects_hw_gaps_ = false;
    Readings last_;
    Nanoseconds uptime_{};
    std::map<std::string, std::pair<Reading, Nanoseconds>> dormant_;  // As and when they were last seen.
    std::map<std::string, uint64_t> carried_;
    std::map<std::string, StepMeter> meters_;
    std::map<Kind, uint64_t> errors_;
    uint64_t error_resets_ = 0;

    Difference step_;
    std::vector<uint32_t> news_;
    uint64_t layout_ = 0;
    std::vector<uint32_t> places_;  // Of each reading in the step. Empty unless that has just the readings.
};

}  // namespace rdmastat
