#pragma once

#include "fabric/topology.h"
#include "mad/window.h"

namespace rdmastat::fabric {

// A subnet has no more LIDs than this.
inline constexpr size_t kMostNodes = mad::kHighestUnicastLid;

// Walks the fabric by directed routes, which work without a subnet manager. Throws if the local node is
// silent.
Topology discover(mad::Window& window);

}  // namespace rdmastat::fabric
