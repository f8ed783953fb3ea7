#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace rdmastat {

struct Counter {
    std::string name;
    uint64_t value = 0;

    bool operator==(const Counter&) const = default;
};

// An open list in the driver's order, so that a counter we have never heard of passes through.
using Counters = std::vector<Counter>;

inline std::optional<uint64_t> value_of(const Counters& counters, std::string_view name) {
    const auto found = std::ranges::find(counters, name, &Counter::name);
    if (found == counters.end()) return std::nullopt;
    return found->value;
}

// A counter that costs the adapter something, and so counts only while it is enabled.
struct OptionalCounter {
    std::string name;
    uint32_t index = 0;
    bool enabled = false;

    bool operator==(const OptionalCounter&) const = default;
};

using OptionalCounters = std::vector<OptionalCounter>;

struct MemoryRegion {
    uint32_t number = 0;
    Counters counters;
};

}  // namespace rdmastat
