#pragma once

#include <string>
#include <vector>

#include "fabric/topology.h"

// The levels of a tree, told from its cables alone.
namespace rdmastat::fabric {

// By node: 0 for an adapter, 1 for a leaf, 2 for a spine, and so on. A leaf whose hosts are all off is still
// a leaf, and a spine with a management host is still a spine. A mesh with hosts everywhere has one tier.
std::vector<unsigned> tiers_of(const Topology& topology);

inline constexpr unsigned kLeafTier = 1;

// Each once.
std::vector<uint32_t> peers_that(const Topology& topology, uint32_t node, bool (Node::*fits)() const);

// What is cabled to a switch: "16 hosts, gpu[01-16], 1 unnamed adapter". Empty if no host is.
std::string folded_hosts_text(const Topology& topology, uint32_t node);

}  // namespace rdmastat::fabric
