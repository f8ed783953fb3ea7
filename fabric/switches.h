#pragma once

#include <optional>
#include <vector>

#include "fabric/topology.h"
#include "mad/window.h"

namespace rdmastat::fabric {

// By node. Absent for an adapter, and for a switch that does not answer.
using SwitchInfos = std::vector<std::optional<mad::SwitchInfo>>;

// Few commands need SwitchInfo, so discovery leaves it out.
SwitchInfos read_switches(mad::Window& window, const Topology& topology,
                          const std::vector<uint32_t>& switches, Gaps& gaps);

}  // namespace rdmastat::fabric
