#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "counters/reading.h"

// The one place where counters are subtracted.
namespace rdmastat {

// From the most to the least that is known.
enum class Movement : uint8_t {
    kCounted,
    kCaughtUp,   // Counted, but over another time than the others: it was missing in between, or is stale.
    kSaturated,  // It stands at its maximum.
    kReset,      // It was cleared, or its device was loaded again.
    kMissing,    // Only one of the samples has it.
};

// "saturated".
std::string_view name_of(Movement movement);

struct Amount {
    // Unless it is exact, this is the least that can have happened.
    uint64_t delta = 0;
    Movement movement = Movement::kCounted;

    // For each second, of a counter that moves in steps. Its delta is then no guide to the rate.
    std::optional<double> steady_rate = std::nullopt;

    bool is_exact() const { return movement <= Movement::kCaughtUp; }
    // Whether it moved, or may have.
    bool is_news() const { return delta > 0 || !is_exact(); }

    Amount& operator+=(const Amount& other);
    bool operator==(const Amount&) const = default;
};

struct Change : CounterKey {
    Amount amount;
    uint64_t lost_in_wrap = 0;

    // If its amount is of another time than the others: its worst stretch, or since it was last read.
    std::optional<double> own_seconds = std::nullopt;
};

struct Difference {
    double seconds = 0;
    std::vector<Change> changes;

    std::optional<double> rate_of(const Amount& amount) const;
    std::vector<std::string> names_that_are(Movement movement) const;
};

// What two times that follow each other have counted together. A counter that is back is no longer missing.
Difference sum_of(Difference earlier, const Difference& later);

// Whether both readings come from one life of the counters.
enum class Continuity { kUnbroken, kRestarted };

// Whether its fall shows that the error counters beside it may have been cleared, although they stood at 0.
bool witnesses_resets(const CounterKey& key);

// Whether it counts traffic, but moves only once a second.
bool moves_in_steps(const CounterKey& key);

// A gauge has no change.
Difference difference(const Readings& before, const Readings& after, double seconds,
                      Continuity continuity = Continuity::kUnbroken);

}  // namespace rdmastat
