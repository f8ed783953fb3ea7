#pragma once

#include <functional>
#include <vector>

#include "counters/snapshot.h"
#include "host/machine.h"

namespace rdmastat::host {

struct CablePlan {
    // The first of two samples needs only the counts.
    bool with_modules = true;

    // Asks an InfiniBand port's adapter, or throws. It must own all that it uses.
    std::function<LinkSignal(const Link&)> ask_adapter;
};

// Gives each port that ends a cable its `cables`. It is a pass of its own, so that a module that hangs costs
// no counters. `limits.all` holds for the whole.
void read_cables(Machine& machine, const Sources& sources, ReadBounds limits, const CablePlan& plan,
                 std::vector<PortSample>& ports);

}  // namespace rdmastat::host
