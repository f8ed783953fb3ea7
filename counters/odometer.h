#pragma once

#include <map>
#include <string>

#include "base/clock.h"
#include "counters/difference.h"

namespace rdmastat {

// Follows counters over many samples, so that one that wraps goes on counting.
class Odometer {
public:
    // Raises each value by what its wraps have taken. Returns what was counted since the last call, or since
    // the counters began; a counter that was missing for a while is compared with when it was last there.
    Difference advance(Readings& readings, Nanoseconds uptime);

private:
    Readings last_;
    Nanoseconds uptime_{};
    std::map<std::string, uint64_t> carried_;
};

}  // namespace rdmastat
