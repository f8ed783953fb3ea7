#pragma once

#include <map>
#include <string>
#include <vector>

#include "fabric/routing/forwarding.h"

namespace rdmastat::fabric {

struct SharedLinks {
    // For one end of each link, the routes between the ports that cross it either way.
    std::map<End, size_t> routes;
    size_t all_routes = 0;
    Gaps broken;  // Where routes end before they arrive.
};

// Follows the forwarding tables from each of these adapters' ports to each on another host. It reads only the
// switches on the way, and of their tables only those LIDs.
SharedLinks find_shared_links(const TableSource& tables_of, const Topology& topology,
                              const std::vector<End>& ports);

}  // namespace rdmastat::fabric
