#include "fabric/managers.h"

namespace rdmastat::fabric {

std::vector<Manager> read_managers(mad::Window& window, const Topology& topology) {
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
    return managers;
}

}  // namespace rdmastat::fabric
