#pragma once

#include <map>
#include <string>

#include "base/clock.h"
#include "counters/difference.h"
#include "counters/step_meter.h"

namespace rdmastat {

// Follows counters over many samples, so that one that wraps, or is missing for a while, goes on counting.
class Odometer {
public:
    // What a counter that is seen for the first time has counted: nothing that is known, or all of its value.
    enum class Start { kAtFirstSight, kAtZero };

    explicit Odometer(Start start = Start::kAtZero) : start_(start) {}

    // Raises each value by what its wraps have taken, and returns what was counted since the last call.
    Difference advance(Readings& readings, Nanoseconds uptime, Continuity continuity = Continuity::kUnbroken);

    // All that the error counters have counted, which a reset does not take back.
    const std::map<Kind, uint64_t>& errors() const { return errors_; }

    // The calls that found one of them reset.
    uint64_t error_resets() const { return error_resets_; }

private:
    void add_up(const Difference& moved);

    Start start_;
    Readings last_;
    Nanoseconds uptime_{};
    std::map<std::string, std::pair<Reading, Nanoseconds>> dormant_;  // As and when they were last seen.
    std::map<std::string, uint64_t> carried_;
    std::map<std::string, StepMeter> meters_;
    std::map<Kind, uint64_t> errors_;
    uint64_t error_resets_ = 0;
};

}  // namespace rdmastat
