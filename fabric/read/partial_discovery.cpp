#include "fabric/read/partial_discovery.h"

#include "base/text.h"
#include "fabric/read/port_queries.h"
#include "fabric/routing/forwarding.h"

namespace rdmastat::fabric {

void PartialDiscovery::arrive(const mad::Route& route, Then then) {
    window_.submit({.attribute = &mad::kNodeInfo, .route = route},
                   [this, route, then = std::move(then)](const mad::Reply& reply) {
                       const std::optional<mad::NodeInfo> info = mad::node_info_in(reply);
                       if (!info) return then(std::nullopt, reply);
                       const auto [known, is_new] =
                           by_guid_.try_emplace(info->guid, static_cast<uint32_t>(topology_.nodes.size()));
                       const End entry{known->second, info->entry_port};
                       if (is_new) {
                           topology_.nodes.push_back({*info, "", route, std::vector<Port>(info->ports + 1U)});
                           read_description(window_, topology_, entry.node, [] {});
                       }
                       // A twin with more ports.
                       if (entry.port >= topology_.node(entry).ports.size()) return then(std::nullopt, reply);
                       const End address = topology_.addressed(entry);
                       if (is_new || (address.port != 0 && topology_.port(address).guid == 0)) {
                           topology_.port(address).guid = info->port_guid;
                           read_port_info(window_, topology_, address, route, [] {});
                       }
                       then(entry, reply);
                   });
}

std::optional<End> PartialDiscovery::visit(const mad::Route& route) {
    std::optional<End> address;
    arrive(route, [&](std::optional<End> entry, const mad::Reply&) {
        if (entry) address = topology_.addressed(*entry);
    });
    window_.run();
    if (!address || !topology_.port(*address).info) return std::nullopt;
    if (route == mad::Route()) topology_.local = address;
    return address;
}

std::optional<End> PartialDiscovery::walk_to(uint16_t lid) {
    const std::optional<End> local = visit({});
    if (!local) return std::nullopt;
    const Trace way = trace(std::bind_front(read_tables, std::ref(window_), std::cref(topology_)), topology_,
                            *local, lid, [this](End out) { open({out}); });
    if (!way.failure.empty()) return std::nullopt;
    return topology_.addressed({way.hops.back().node, way.hops.back().in.value_or(local->port)});
}

void PartialDiscovery::visit_all(const std::vector<uint16_t>& lids) {
    for (const uint16_t lid : lids) arrive(mad::Route(lid), [](std::optional<End>, const mad::Reply&) {});
    window_.run();
}

void PartialDiscovery::look_through(End end) {
    const Node& node = topology_.node(end);
    const Port& port = topology_.port(end);
    if (end.port == 0 || !port.is_linked() || port.peer || node.route.lid() != 0) return;
    if (!node.is_switch() && node.route != mad::Route()) {
        if (end.port != node.info.entry_port) return;
        const auto last_hop = static_cast<uint8_t>(node.route.hops().back());
        return arrive(node.route.first(node.route.hops().size() - 1),
                      [this, end, last_hop](std::optional<End> entry, const mad::Reply&) {
                          if (entry && last_hop < topology_.node(*entry).ports.size())
                              topology_.connect(end, {entry->node, last_hop});
                      });
    }
    const mad::Route route = node.route.then(end.port);
    arrive(route, [this, end, route](std::optional<End> entry, const mad::Reply& reply) {
        if (entry && entry->port != 0) return topology_.connect(end, *entry);
        topology_.gaps.push_back({end, cat("the node at the other end is not known: ",
                                           mad::failure_of(mad::kNodeInfo, reply), " at ", route.text())});
    });
}

void PartialDiscovery::open(const std::vector<End>& ends) {
    for (const End end : ends) {
        if (topology_.port(end).info) {
            look_through(end);
        } else if (topology_.node(end).is_switch()) {
            read_port_info(window_, topology_, end, topology_.node(end).route,
                           [this, end] { look_through(end); });
        }
    }
    window_.run();
}

}  // namespace rdmastat::fabric
