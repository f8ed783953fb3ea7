#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "fabric/topology.h"
#include "mad/window.h"
#include "model/partition_key.h"

namespace rdmastat::fabric {

using PartitionKeys = std::set<uint16_t>;

// One that was not read whole is absent, and has a gap.
using PartitionTables = std::map<End, PartitionKeys>;

// The P_Key tables at both ends of each cable between a switch and an adapter.
PartitionTables read_partitions(mad::Window& window, const Topology& topology, Gaps& gaps);

// Those of these adapters' ports.
PartitionTables read_partitions(mad::Window& window, const Topology& topology, const std::vector<End>& ports,
                                Gaps& gaps);

// Two limited members of a partition cannot reach each other.
bool share_a_partition(const PartitionKeys& one, const PartitionKeys& other);

// "0x0010, 0x7fff (limited)", by the numbers that a partition file has, or "none".
std::string partitions_text(const PartitionKeys& keys);

}  // namespace rdmastat::fabric
