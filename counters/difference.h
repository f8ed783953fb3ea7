#pragma once

#include <optional>
#include <string>
#include <vector>

#include "counters/reading.h"

// The one place where counters are subtracted.
namespace rdmastat {

enum class Movement : uint8_t {
    kCounted,
    kSaturated,  // It stands at its maximum.
    kReset,      // It was cleared, or its device was loaded again.
};

struct Amount {
    // Exact if counted. Otherwise it is the least that can have happened, and must not be shown as a rate.
    uint64_t delta = 0;
    Movement movement = Movement::kCounted;

    bool is_exact() const { return movement == Movement::kCounted; }
    Amount& operator+=(const Amount& other);
    bool operator==(const Amount&) const = default;
};

struct Change : CounterKey {
    Amount amount;
    uint64_t lost_in_wrap = 0;
};

struct Difference {
    double seconds = 0;
    std::vector<Change> changes;

    std::optional<double> rate_of(const Amount& amount) const;
    std::vector<std::string> names_that_are(Movement movement) const;
};

// Whether both readings come from one life of the counters.
enum class Continuity { kUnbroken, kRestarted };

// A counter that only one side has, and a gauge, has no change.
Difference difference(const Readings& before, const Readings& after, double seconds,
                      Continuity continuity = Continuity::kUnbroken);

}  // namespace rdmastat
