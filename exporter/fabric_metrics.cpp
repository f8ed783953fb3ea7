#include "exporter/fabric_metrics.h"

#include <map>

#include "base/text.h"
#include "counters/totals.h"

namespace rdmastat::exporter {
namespace {

using fabric::End;
using fabric::Topology;

Labels labels_of(const Topology& topology, End end) {
    const Place place = topology.place_of(end);
    const std::optional<End> peer = topology.port(end).peer;
    return {label("node", *place.node),
            {"guid", place.guid.value_or("")},
            {"port", cat(end.port)},
            label("peer", place.peer.value_or("")),
            {"peer_guid", peer ? mad::known_guid_text(topology.node(*peer).info.guid).value_or("") : ""},
            {"peer_port", peer ? cat(peer->port) : ""}};
}

void add_port(const Topology& topology, const fabric::PortCounters& port, MetricSet& metrics) {
    const Labels place = labels_of(topology, port.end);
    metrics.add("rdma_fabric_port_scrape_success", "Whether the port's counters were read in time.", place,
                port.failure.empty() ? 1 : 0);
    if (const auto& info = topology.port(port.end).info)
        metrics.add("rdma_fabric_port_state", "1 down, 2 init, 3 armed, 4 active, at the last discovery.",
                    place, static_cast<double>(info->state));
    if (const std::optional<double> gbps = topology.gbps_of(port.end))
        metrics.add("rdma_fabric_port_rate_bytes_per_second", "The line rate in each direction.", place,
                    *gbps * 1e9 / 8);
    // After a failure the 32-bit counters may stand in for the 64-bit ones, which would look like a reset.
    if (!port.failure.empty()) return;

    const Readings readings = port.readings();
    std::vector<MetricSet::Counted> counters;
    for (const Reading& reading : readings) {
        counters.push_back({reading.name, reading.row, reading.value});
        if (reading.is_saturated())
            metrics.add("rdma_fabric_saturated", kSaturatedHelp,
                        extended(place, {label("counter", reading.name)}), 1);
    }
    metrics.add_counters("rdma_fabric_", counters, place);
    if (const std::optional<uint64_t> bytes = steady_total_of(readings, Role::kTxBytes))
        metrics.add("rdma_fabric_port_transmit_bytes_total", "Bytes sent.", place,
                    static_cast<double>(*bytes));
    if (const std::optional<uint64_t> bytes = steady_total_of(readings, Role::kRxBytes))
        metrics.add("rdma_fabric_port_receive_bytes_total", "Bytes received.", place,
                    static_cast<double>(*bytes));
}

}  // namespace

void add_fabric_metrics(const FabricScrape& scrape, MetricSet& metrics) {
    metrics.add("rdma_fabric_scrape_success", "Whether the whole fabric was seen and read in time.", {},
                scrape.is_complete() ? 1 : 0);
    if (!scrape.topology) return;
    const Topology& topology = *scrape.topology;
    metrics.add("rdma_fabric_topology_age_seconds", "The time since the topology was discovered.", {},
                scrape.topology_age);
    metrics.add("rdma_fabric_nodes", "The nodes that were discovered.", {},
                static_cast<double>(topology.nodes.size()));
    metrics.add("rdma_fabric_discovery_failures", "Queries of the last discovery that failed.", {},
                static_cast<double>(topology.gaps.size()));
    for (const fabric::Node& node : topology.nodes) {
        metrics.add("rdma_fabric_node_info", "What people call the node.",
                    {label("node", node.description_or_guid()),
                     {"guid", mad::guid_text(node.info.guid)},
                     label("name", node.name()),
                     {"type", cat(name_of(node.info.type))}},
                    1);
    }
    for (const fabric::PortCounters& port : scrape.ports) add_port(topology, port, metrics);
}

}  // namespace rdmastat::exporter
