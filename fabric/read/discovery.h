#pragma once

#include <variant>

#include "fabric/topology.h"
#include "mad/window.h"

namespace rdmastat::fabric {

// A subnet has no more LIDs than this.
inline constexpr size_t kMostNodes = mad::kHighestUnicastLid;

// Walks the fabric by directed routes, which work without a subnet manager. Throws if the local node is
// silent.
Topology discover(mad::Window& window);

// The same, but it stops at the first node that is sought, and then gives only the route to it.
std::variant<Topology, mad::Route> search(mad::Window& window,
                                          const std::function<bool(const Node&)>& is_sought);

// Whether the links or LIDs of these ports are no longer as the topology has them. It stops at the first that
// is not.
bool have_links_changed(mad::Window& window, const Topology& topology, const std::vector<End>& ends);

}  // namespace rdmastat::fabric
