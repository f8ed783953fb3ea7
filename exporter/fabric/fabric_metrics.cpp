#include "exporter/fabric/fabric_metrics.h"

#include <map>

#include "base/text.h"
#include "counters/totals.h"
#include "exporter/metrics/finding_metrics.h"
#include "fabric/waiting.h"

namespace rdmastat::exporter {
namespace {

using fabric::End;
using fabric::Node;
using fabric::Topology;

std::string guid_label(const Node& node) { return mad::known_guid_text(node.info.guid).value_or(""); }

Labels port_labels(const Node& node, uint8_t port, const Node* peer, uint8_t peer_port) {
    return {{"node", node.description_or_guid()},
            {"guid", guid_label(node)},
            {"port", cat(port)},
            {"peer", peer != nullptr ? peer->description_or_guid() : ""},
            {"peer_guid", peer != nullptr ? guid_label(*peer) : ""},
            {"peer_port", peer != nullptr ? cat(peer_port) : ""}};
}

Labels node_labels(const Node& node) {
    return {{"node", node.description_or_guid()},
            {"guid", mad::guid_text(node.info.guid)},
            {"name", node.name()},
            {"type", name_of(node.info.type)}};
}

Labels finding_labels(const Place& place) {
    const FabricPort node = place.node.value_or(FabricPort{});
    const FabricPort peer = place.peer.value_or(FabricPort{});
    return {{"node", node.description}, {"guid", node.guid_text().value_or("")},
            {"name", node.name},        {"port", node.port ? cat(*node.port) : ""},
            {"peer", peer.description}, {"peer_port", peer.port ? cat(*peer.port) : ""}};
}

void add_node(const Node& node, std::optional<bool> is_up, MetricSet& metrics) {
    const Labels labels = node_labels(node);
    metrics.add("rdma_fabric_node_info", "What people call the node.", labels, 1);
    if (is_up)
        metrics.add("rdma_fabric_node_up", "Whether the last discovery found the node.", labels,
                    *is_up ? 1 : 0);
}

struct PortStatus {
    bool was_read;
    std::optional<unsigned> state;
    std::optional<double> gbps;
};

void add_port_status(const PortStatus& status, const Labels& place, MetricSet& metrics) {
    metrics.add("rdma_fabric_port_scrape_success", "Whether the port's counters were read in time.", place,
                status.was_read ? 1 : 0);
    if (status.state)
        metrics.add("rdma_fabric_port_state",
                    "1 down, 2 init, 3 armed, 4 active or 0 out of sight, at the last discovery.", place,
                    *status.state);
    if (status.gbps)
        metrics.add("rdma_fabric_port_rate_bytes_per_second", "The line rate in each direction.", place,
                    *status.gbps * 1e9 / 8);
}

void add_port_counters(const fabric::PortCounters& port, const Labels& place, MetricSet& metrics) {
    const Readings readings = port.readings();
    std::vector<MetricSet::Counted> counters;
    for (const Reading& reading : readings) counters.push_back({reading.name, reading.row, reading.value});
    metrics.add_counters("rdma_fabric_", counters, place);
    if (const std::optional<uint64_t> bytes = steady_total_of(readings, Role::kTxBytes))
        metrics.add("rdma_fabric_port_transmit_bytes_total", "Bytes sent.", place,
                    static_cast<double>(*bytes));
    if (const std::optional<uint64_t> bytes = steady_total_of(readings, Role::kRxBytes))
        metrics.add("rdma_fabric_port_receive_bytes_total", "Bytes received.", place,
                    static_cast<double>(*bytes));
    for (const std::string& name : saturated_names(readings))
        metrics.add("rdma_fabric_saturated", kSaturatedHelp, place + Labels{{"counter", name}}, 1);
}

Labels port_labels(const Topology& topology, End end) {
    const std::optional<End> peer = topology.port(end).peer;
    return port_labels(topology.node(end), end.port, peer ? &topology.node(*peer) : nullptr,
                       peer.value_or(End{}).port);
}

void add_port(const Topology& topology, const fabric::PortCounters& counters, MetricSet& metrics) {
    const fabric::Port& port = topology.port(counters.end);
    const Labels place = port_labels(topology, counters.end);
    add_port_status({counters.failure.empty(),
                     port.info ? std::optional(static_cast<unsigned>(port.info->state)) : std::nullopt,
                     topology.gbps_of(counters.end)},
                    place, metrics);
    // After a failure the 32-bit counters may stand in for the 64-bit ones, which would look like a reset.
    if (!counters.failure.empty()) return;
    add_port_counters(counters, place, metrics);
    if (counters.value_of(Role::kTransmitWait).value_or(0) == 0) return;
    if (const std::optional<double> tick = tick_seconds(topology, counters))
        metrics.add("rdma_fabric_port_tick_seconds", "The unit of port_xmit_wait, on a port that has waited.",
                    place, *tick);
}

void add_lost_ports(const fabric::Sweep& sweep, const LostLinks& losses, MetricSet& metrics) {
    for (const LostLink& link : losses.all()) {
        for (size_t i = 0; i < link.sides.size(); ++i) {
            const LostLink::Side& side = link.sides[i];
            const Labels place =
                port_labels(side.node, side.port, &link.sides[1 - i].node, link.sides[1 - i].port);
            const fabric::PortCounters* fresh = side.now ? sweep.find(*side.now) : nullptr;
            add_port_status({fresh != nullptr && fresh->failure.empty(),
                             link.state ? static_cast<unsigned>(*link.state) : 0U, link.gbps},
                            place, metrics);
            metrics.add("rdma_fabric_port_lost_seconds",
                        "The time since discovery first missed the port's link.", place,
                        in_seconds(sweep.uptime - link.since));
            add_port_counters(side.counters, place, metrics);
        }
    }
}

// A node of which every link is out of sight may be well.
void add_lost_nodes(const LostLinks& losses, MetricSet& metrics) {
    std::map<mad::Guid, std::pair<const Node*, bool>> nodes;
    for (const LostLink& link : losses.all()) {
        for (const LostLink::Side& side : link.sides) {
            if (!side.now)
                nodes.try_emplace(side.node.info.guid, &side.node, false).first->second.second |=
                    link.state.has_value();
        }
    }
    for (const auto& [guid, entry] : nodes)
        add_node(*entry.first, entry.second ? std::optional(false) : std::nullopt, metrics);
}

void add_managers(const fabric::Managers& managers, MetricSet& metrics) {
    const auto add = [&](std::string_view state, size_t count) {
        metrics.add("rdma_fabric_subnet_managers", "The subnet managers that answered at the last discovery.",
                    {{"state", state}}, static_cast<double>(count));
    };
    add("master", managers.masters().size() + (managers.unseen_master ? 1 : 0));
    add("standby", managers.standbys().size());
}

}  // namespace

void add_fabric_outcome(bool is_complete, const Findings& findings, MetricSet& metrics) {
    metrics.add("rdma_fabric_scrape_success", "Whether the whole fabric was seen and read in time.", {},
                is_complete ? 1 : 0);
    add_findings("rdma_fabric_check_", findings, finding_labels, metrics);
}

void add_congestion(const Topology& topology, const fabric::Congestion& congestion, MetricSet& metrics) {
    metrics.add("rdma_fabric_congestion_roots", "The roots of congestion since the last sweep.", {},
                static_cast<double>(congestion.roots.size()));
    metrics.add("rdma_fabric_congestion_unjudged_ports", "The ports whose waiting is not known.", {},
                static_cast<double>(congestion.gaps.size()));
    for (const auto* list : {&congestion.roots, &congestion.unexplained}) {
        for (const fabric::CongestionRoot& root : *list) {
            const Labels labels =
                port_labels(topology, root.port) +
                Labels{{"name", topology.node(root.port).name()}, {"kind", name_of(root.kind)}};
            metrics.add("rdma_fabric_congestion_senders", "The hosts' ports that wait for this one.", labels,
                        static_cast<double>(root.sender_count));
            metrics.add("rdma_fabric_congestion_lost_bytes_per_second",
                        "What those could have sent while they waited.", labels, root.lost_gbps * 1e9 / 8);
        }
    }
}

void add_fabric_metrics(const fabric::Evidence& evidence, const LostLinks& losses, Nanoseconds topology_age,
                        MetricSet& metrics) {
    const Topology& topology = evidence.topology();
    metrics.add("rdma_fabric_topology_age_seconds", "The time since the topology was discovered.", {},
                in_seconds(topology_age));
    metrics.add("rdma_fabric_nodes", "The nodes that were discovered.", {},
                static_cast<double>(topology.nodes.size()));
    metrics.add("rdma_fabric_discovery_failures", "Queries of the last discovery that failed.", {},
                static_cast<double>(topology.gaps.size()));
    add_managers(evidence.tables.managers.value(), metrics);
    for (const Node& node : topology.nodes) add_node(node, true, metrics);
    add_lost_nodes(losses, metrics);
    add_lost_ports(evidence.sweep, losses, metrics);
    // Other ports that are down are judged, but would each be a link that is down to an alert.
    for (const fabric::PortCounters& port : evidence.sweep.ports) {
        if (topology.port(port.end).is_linked() && !evidence.lost_ports.contains(port.end))
            add_port(topology, port, metrics);
    }
}

}  // namespace rdmastat::exporter
