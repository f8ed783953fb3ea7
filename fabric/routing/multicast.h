#pragma once

#include <map>

#include "fabric/switches.h"

// The multicast forwarding tables of switches.
namespace rdmastat::fabric {

// The ways out for each LID that has any, in order.
using MulticastTable = std::map<uint16_t, std::vector<uint8_t>>;

// By node. One that was not read whole is absent.
using MulticastTables = std::vector<std::optional<MulticastTable>>;

MulticastTables read_multicast_tables(mad::Window& window, const Topology& topology,
                                      const SwitchInfos& switches);

}  // namespace rdmastat::fabric
