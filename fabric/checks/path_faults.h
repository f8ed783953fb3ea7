#pragma once

#include <vector>

#include "fabric/routing/shared_links.h"
#include "fabric/source.h"

namespace rdmastat::fabric {

struct PathFault {
    Finding finding;
    std::vector<End> links;  // The one that it is on, or those that carry a lost uplink's load.
};

// What `fabric check` finds of these links' widths and speeds, and of the uplinks of the switches on the way.
// Those switches' ports that are down and once had a link are notes. The worst comes first.
std::vector<PathFault> faults_along(const SharedLinks& shared, Source& source, const Sweep& now,
                                    const Sweep& before);

}  // namespace rdmastat::fabric
