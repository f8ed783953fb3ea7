#pragma once

#include "fabric/topology.h"
#include "mad/window.h"

namespace rdmastat::fabric {

// A port that says that it has a subnet manager.
struct Manager {
    End end;
    std::optional<mad::ManagerInfo> info;
    std::string failure;
};

std::vector<Manager> read_managers(mad::Window& window, const Topology& topology);

}  // namespace rdmastat::fabric
