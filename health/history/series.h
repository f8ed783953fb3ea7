#pragma once

#include <cmath>
#include <cstddef>
#include <limits>
#include <optional>
#include <vector>

#include "counters/recorded_sample.h"

// Values over time, on one grid for all hosts.
namespace rdmastat::history {

using Slot = ptrdiff_t;

struct Slots {
    Slot first;
    Slot past;

    Slot size() const { return past - first; }
};

struct Grid {
    double start;
    double step;  // In seconds.
    Slot size;

    // As fine as recordings usually are, or else as the memory allows.
    static Grid over(Period period, size_t hosts);

    Slot slot_at(double time) const;
    Slot slot_up_to(double time) const;   // The one that a sample of this time ends in.
    Slot slots_in(double seconds) const;  // At least one.
    Slots slots_of(Period period) const;  // Those whose middles it has, and at least one.
    Period period_of(Slots slots) const;
};

inline constexpr float kNotKnown = std::numeric_limits<float>::quiet_NaN();

inline bool is_known(float value) { return !std::isnan(value); }

struct Series {
    Slot first = 0;
    std::vector<float> values = {};
    float elsewhere = kNotKnown;  // So one that is 0 throughout takes no room.

    Slots slots() const { return {first, first + std::ssize(values)}; }
    float at(Slot slot) const {
        return slot >= first && slot < slots().past ? values[static_cast<size_t>(slot - first)] : elsewhere;
    }
    float& operator[](Slot slot) { return values[static_cast<size_t>(slot - first)]; }
};

// Of the values that are known.
class Mean {
public:
    void add(float value) {
        if (!is_known(value)) return;
        sum_ += value;
        ++count_;
    }
    Mean& add(const Series& series, Slots slots);

    Slot count() const { return count_; }
    std::optional<double> value() const {
        return count_ > 0 ? std::optional(sum_ / static_cast<double>(count_)) : std::nullopt;
    }

private:
    double sum_ = 0;
    Slot count_ = 0;
};

inline std::optional<double> mean_of(const Series& series, Slots slots) {
    return Mean().add(series, slots).value();
}

// Slot by slot.
Series mean_of(const std::vector<const Series*>& all, Slots slots);

// The highest mean of so many slots in a row, at least half of which are known.
std::optional<double> best_of(const Series& series, Slot width);

// The runs of slots for which the test holds. Those that are at most `bridged` apart are one.
template <class Test>
std::vector<Slots> stretches_in(Slots slots, Slot bridged, Test holds) {
    std::vector<Slots> found;
    for (Slot slot = slots.first; slot < slots.past; ++slot) {
        if (!holds(slot)) continue;
        if (found.empty() || slot - found.back().past > bridged) found.push_back({slot, slot});
        found.back().past = slot + 1;
    }
    return found;
}

using Periods = std::vector<Period>;

// In order, and those that are at most so many seconds apart as one.
Periods merged(Periods periods, double bridged = 0);

double seconds_in(const Periods& periods);

// Both are merged.
double seconds_in_both(const Periods& a, const Periods& b);

}  // namespace rdmastat::history
