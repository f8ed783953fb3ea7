#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "model/counter.h"

namespace rdmastat {

// A change to a port's optional counters: "a,b" replaces the list; "+a,-b" and "all" edit it.
class OptionalCounterEdit {
public:
    static OptionalCounterEdit parse(std::string_view text);

    // Throws if a name is not among `counters`.
    OptionalCounters applied_to(OptionalCounters counters) const;

private:
    struct Step {
        std::string name;
        bool enable;
    };
    std::vector<Step> steps_;
};

std::vector<std::string> names_of(const OptionalCounters& counters);
OptionalCounters only_enabled(OptionalCounters counters);

}  // namespace rdmastat
