#include "fabric/switches.h"

namespace rdmastat::fabric {

SwitchInfos read_switches(mad::Window& window, const Topology& topology,
                          const std::vector<uint32_t>& switches, Gaps& gaps) {
    SwitchInfos infos(topology.nodes.size());
    for (const uint32_t node : switches) {
        window.submit(topology.query({node}, mad::kSwitchInfo), [&, node](const mad::Reply& reply) {
            infos[node] = mad::switch_info_in(reply);
            if (!infos[node]) gaps.push_back(topology.gap({node}, mad::failure_of(mad::kSwitchInfo, reply)));
        });
    }
    window.run();
    return infos;
}

}  // namespace rdmastat::fabric
