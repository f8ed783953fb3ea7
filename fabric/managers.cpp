#include "fabric/managers.h"

namespace rdmastat::fabric {

std::vector<End> Managers::that_are(mad::ManagerState state) const {
    std::vector<End> ends;
    for (const Manager& manager : seen) {
        if (manager.info && manager.info->state == state) ends.push_back(manager.end);
    }
    return ends;
}

Managers read_managers(mad::Window& window, const Topology& topology) {
    std::vector<Manager> managers;
    for (const End end : topology.addressed_ports()) {
        if (const auto& info = topology.port(end).info; info && info->has_manager)
            managers.push_back({end, std::nullopt, ""});
    }
    for (Manager& manager : managers) {
        window.submit(topology.query(manager.end, mad::kSMInfo), [&](const mad::Reply& reply) {
            manager.info = mad::manager_info_in(reply);
            if (!manager.info)
                manager.failure = topology.gap(manager.end, mad::failure_of(mad::kSMInfo, reply)).message;
        });
    }
    window.run();
    Managers found{std::move(managers)};
    const uint16_t lid =
        topology.local ? topology.port(*topology.local).info.value_or(mad::PortInfo{}).manager_lid : 0;
    if (!found.masters().empty() || lid == 0 || lid > mad::kHighestUnicastLid) return found;
    const auto info =
        mad::manager_info_in(window.ask({.attribute = &mad::kSMInfo, .route = mad::Route(lid)}));
    if (info && info->state == mad::ManagerState::kMaster) found.unseen_master = lid;
    return found;
}

}  // namespace rdmastat::fabric
