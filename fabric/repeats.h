#pragma once

#include <vector>

#include "fabric/topology.h"
#include "mad/window.h"

// Where queries had to be sent again.
namespace rdmastat::fabric {

struct Repeats {
    // Links that lose SMPs even when these are sent one at a time.
    struct LossyLink {
        End end;
        size_t lost;
        size_t sent;
    };
    std::vector<LossyLink> links;

    // SMPs that no such link explains. Our own pace may have filled a queue.
    size_t unexplained_smps = 0;

    // Agents whose counters were lost on the way, and how often. That lane has flow control.
    std::map<End, size_t> agents;
};

// Looks into those that the window has noted.
Repeats trace_repeats(mad::Window& window, const Topology& topology);

}  // namespace rdmastat::fabric
