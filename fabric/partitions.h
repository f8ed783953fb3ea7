#pragma once

#include <map>
#include <set>

#include "fabric/topology.h"
#include "mad/window.h"

namespace rdmastat::fabric {

inline constexpr uint16_t kFullMember = 0x8000;

using PartitionKeys = std::set<uint16_t>;

// One that was not read whole is absent, and has a gap.
using PartitionTables = std::map<End, PartitionKeys>;

// The P_Key tables at both ends of each cable between a switch and an adapter.
PartitionTables read_partitions(mad::Window& window, const Topology& topology, Gaps& gaps);

}  // namespace rdmastat::fabric
