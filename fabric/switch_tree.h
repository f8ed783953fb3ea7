#pragma once

#include <string>
#include <vector>

#include "fabric/topology.h"

// The fabric as a scheduler wants it: a tree in which each host stands once, near those that it is near to.
namespace rdmastat::fabric {

// Switches that act as one, such as the leaves of the same hosts' rails, or the spines of a pod.
struct SwitchGroup {
    std::vector<uint32_t> switches;  // In order, and never empty.
    std::vector<std::string> hosts;  // It has these, or else children.
    std::vector<size_t> children;    // They stand before it.
};

// `hosts` has a name for each node that is to count as an adapter of that host, and "" for the others.
std::vector<SwitchGroup> switch_tree(const Topology& topology, const std::vector<std::string>& hosts);

}  // namespace rdmastat::fabric
