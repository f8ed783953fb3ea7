#include "fabric/read/port_queries.h"

#include "base/text.h"

namespace rdmastat::fabric {

void read_description(mad::Window& window, Topology& topology, uint32_t node, std::function<void()> then) {
    const End entry{node, topology.nodes[node].info.entry_port};
    window.submit(topology.query(entry, mad::kNodeDescription),
                  [&topology, node, then = std::move(then)](const mad::Reply& reply) {
                      if (!reply)
                          return topology.gaps.push_back(
                              topology.gap({node, 0}, mad::failure_of(mad::kNodeDescription, reply)));
                      topology.nodes[node].description = mad::description_in(reply);
                      then();
                  });
}

void read_port_info(mad::Window& window, Topology& topology, End end, const mad::Route& route,
                    std::function<void()> then) {
    const mad::Query query{
        .attribute = &mad::kPortInfo, .modifier = end.port, .route = route, .node = end.node};
    window.submit(query, [&window, &topology, end, query, then = std::move(then)](const mad::Reply& reply) {
        const Node& node = topology.node(end);
        const std::optional<mad::PortInfo>& zero = node.ports.front().info;
        std::optional<mad::PortInfo>& info = topology.port(end).info;
        info = mad::port_info_in(reply, end.port != 0 && zero ? &*zero : nullptr);
        if (!info)
            return topology.gaps.push_back(
                {end, cat(mad::failure_of(mad::kPortInfo, reply), " at ", query.route.text())});
        if (end.port != 0 && info->active.speed == mad::Speed::kQdr && node.info.vendor == mad::kMellanox) {
            mad::Query vendors = query;
            vendors.attribute = &mad::kMlnxExtPortInfo;
            vendors.is_optional = true;
            window.submit(vendors, [&topology, end](const mad::Reply& more) {
                add_fdr10(*topology.port(end).info, more);
            });
        }
        then();
    });
}

void read_unseen_ports(mad::Window& window, Topology& topology, const std::vector<End>& ends) {
    for (const End end : ends) {
        if (topology.node(end).is_switch() || topology.port(end).info || topology.port(end).peer) continue;
        window.submit(topology.query(end, mad::kPortInfo, end.port),
                      [&topology, end](const mad::Reply& reply) {
                          topology.port(end).unseen = mad::port_info_in(reply);
                      });
    }
}

}  // namespace rdmastat::fabric
