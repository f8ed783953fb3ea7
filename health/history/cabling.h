#pragma once

#include <optional>
#include <string>
#include <vector>

#include "health/finding.h"

namespace rdmastat::history {

// Where a port's cable led from some time on.
struct Cabling {
    double since;
    std::optional<FabricPort> far_end;
    CableSerials serials = {};
    std::optional<uint32_t> far_switch = std::nullopt;  // Its position among the fabric's switches.
    std::optional<double> as_of = std::nullopt;         // Where a file of that time is all that tells.

    // As far as both tell.
    bool leads_like(const Cabling& other) const;
};

// In order of time.
using Cablings = std::vector<Cabling>;

// Keeps it if it is news. A module that is pulled out has no serial, and is still the one that was there.
void add_cabling(Cablings& cablings, Cabling now);

// The first stands for all earlier times. Null if there is none.
const Cabling* cabling_at(const Cablings& cablings, double time);

}  // namespace rdmastat::history
