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

struct Managers {
    std::vector<Manager> seen;

    // Where the local port's SM LID answers as master, although discovery did not get there.
    std::optional<uint16_t> unseen_master = std::nullopt;

    std::vector<End> masters() const { return that_are(mad::ManagerState::kMaster); }
    std::vector<End> standbys() const { return that_are(mad::ManagerState::kStandby); }
    std::vector<End> that_are(mad::ManagerState state) const;
};

Managers read_managers(mad::Window& window, const Topology& topology);

}  // namespace rdmastat::fabric
