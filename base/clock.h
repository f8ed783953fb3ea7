#pragma once

#include <chrono>

namespace rdmastat {

using Nanoseconds = std::chrono::nanoseconds;

inline double in_seconds(Nanoseconds time) { return std::chrono::duration<double>(time).count(); }

// Tests put their own in its place, and change the counters while it "sleeps".
class Clock {
public:
    virtual ~Clock() = default;

    // The time since boot. Nobody can set it, and all processes agree on it.
    virtual Nanoseconds uptime() const;

    Nanoseconds halfway_since(Nanoseconds start) const { return start + (uptime() - start) / 2; }

    // Runs only while this thread does not, as when it waits for the firmware. Only differences mean
    // anything.
    virtual Nanoseconds time_asleep() const;

    // Seconds since 1970.
    virtual double calendar_time() const;

    // Returns early, with false, once the descriptor `wake` is readable.
    virtual bool sleep_until(Nanoseconds deadline, int wake = -1);
};

// Beats at whole multiples of an interval, however long the work between them takes.
class Ticker {
public:
    Ticker(const Clock& clock, Nanoseconds interval)
        : clock_(clock), interval_(interval), last_(clock.uptime()) {}

    // The next beat that is still ahead. Those that were missed are dropped, not made up for in a burst.
    Nanoseconds next();

private:
    const Clock& clock_;
    Nanoseconds interval_;
    Nanoseconds last_;
};

}  // namespace rdmastat
