#pragma once

#include <functional>

#include "fabric/topology.h"
#include "mad/window.h"

// The queries that fill in a topology. They are submitted, and the caller runs the window.
namespace rdmastat::fabric {

// A failure becomes a gap.
void read_description(mad::Window& window, Topology& topology, uint32_t node, std::function<void()> then);

// Calls `then` if the port has answered. On a switch, port 0 must have been read before the others.
void read_port_info(mad::Window& window, Topology& topology, End end, const mad::Route& route,
                    std::function<void()> then);

// Of the adapters' ports among `ends` that this subnet has no cable to.
void read_unseen_ports(mad::Window& window, Topology& topology, const std::vector<End>& ends);

}  // namespace rdmastat::fabric
