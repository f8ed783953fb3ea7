#pragma once

#include <cstddef>

#include "base/clock.h"

namespace rdmastat::mad {

// How hard the fabric is pressed. Switch CPUs are slow, and VL15 drops what it has no room for.
struct Pacing {
    size_t window = 64;  // Datagrams in flight.
    size_t node_window = 2;
    size_t smp_window = 8;  // Of the subnet management class, which travels on VL15.
    Nanoseconds timeout =
        std::chrono::milliseconds(500);  // Of the first try. Each retry waits half of it longer.
    size_t retries = 4;
};

}  // namespace rdmastat::mad
