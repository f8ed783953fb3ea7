#include "output/fabric/paths.h"

#include <algorithm>
#include <numeric>

#include "base/text.h"
#include "fabric/port_labels.h"
#include "output/fabric/counters.h"
#include "output/fabric/topology.h"
#include "output/host/port.h"
#include "output/numbers.h"
#include "output/table.h"

namespace rdmastat::output {
namespace {

using fabric::End;
using fabric::PortCounters;
using fabric::Topology;

Place way_of(const Topology& topology, End out) {
    return out.port < topology.node(out).ports.size() ? topology.place_of(out) : Place{};
}

const PortCounters& counters_at(const std::vector<PortCounters>& ports, End end) {
    return *std::ranges::find(ports, end, &PortCounters::end);
}

struct Statistics {
    size_t received = 0;
    double least = 0;
    double mean = 0;
    double most = 0;
};

Statistics statistics_of(const RoundTrips& trips) {
    std::vector<double> times;
    for (const std::optional<double>& trip : trips) {
        if (trip) times.push_back(*trip);
    }
    if (times.empty()) return {};
    return {times.size(), std::ranges::min(times),
            std::reduce(times.begin(), times.end()) / static_cast<double>(times.size()),
            std::ranges::max(times)};
}

}  // namespace

Json route_json(const Topology& topology, const RouteEntry& entry) {
    const Place owner = entry.owner ? topology.place_of(*entry.owner) : Place{};
    const Place way = way_of(topology, entry.out);
    Json json = Json::object();
    json.set("lid", entry.lid)
        .set_or_null("node", member_of(owner.node, &FabricPort::description))
        .set_or_null("guid", member_of(owner.node, &FabricPort::guid_text))
        .set_or_null("port", entry.out.port != fabric::kNoPort ? std::optional(entry.out.port) : std::nullopt)
        .set_or_null("peer", member_of(way.peer, &FabricPort::description))
        .set_or_null("peer_port", member_of(way.peer, &FabricPort::port))
        .set("port_label", way.port_label())
        .set("peer_port_label", way.peer_port_label())
        .set_or_null("name", member_of(owner.node, &FabricPort::name))
        .set_or_null("peer_name", member_of(way.peer, &FabricPort::name));
    return json;
}

std::string routes_text(const Topology& topology, const std::vector<RouteEntry>& entries) {
    Table table({{"LID", Align::kRight}, {"DESTINATION"}, {"PORT", Align::kRight}, {"NEXT"}});
    for (const auto& [lid, owner, out] : entries) {
        table.add({cat(lid), owner ? topology.node(*owner).label() : std::string(kAbsent),
                   out.port != fabric::kNoPort
                       ? number_and_label(out.port, port_label(topology.node(out), out.port))
                       : "none",
                   way_of(topology, out).peer ? peer_text(topology, out) : std::string(kAbsent)});
    }
    return table.take_all();
}

Json hop_json(const Topology& topology, const fabric::Hop& hop, const std::vector<PortCounters>& ports) {
    const End end{hop.node, hop.in.value_or(hop.out.value_or(0))};
    const FabricPort node = topology.fabric_port(end);
    Json json = Json::object();
    json.set("node", node.description)
        .set_or_null("guid", node.guid_text())
        .set_or_null("lid", topology.lid_of(end))
        .set_or_null("in_port", hop.in)
        .set_or_null("out_port", hop.out)
        .set("name", topology.node(end).name());
    for (const auto& [key, port] : {std::pair{"in", hop.in}, std::pair{"out", hop.out}}) {
        if (port) json.set(key, fabric_counters_json(topology, counters_at(ports, {hop.node, *port})));
    }
    return json;
}

std::string trace_text(const Topology& topology, const std::vector<fabric::Hop>& hops,
                       const std::vector<PortCounters>& ports) {
    Table table({{"HOP", Align::kRight}, {""}, {"PORT"}, {"LID", Align::kRight}, {"LINK"}, {"ERRORS"}});
    for (size_t i = 0; i < hops.size(); ++i) {
        for (const auto& [way, port] : {std::pair{"in", hops[i].in}, std::pair{"out", hops[i].out}}) {
            if (!port) continue;
            const End end{hops[i].node, *port};
            table.add({cat(i), way, topology.name_of(end), lid_text(topology, end), mode_text(topology, end),
                       errors_text(counters_at(ports, end))});
        }
    }
    return table.take_all();
}

Json ping_json(const Topology& topology, End end, const RoundTrips& trips) {
    const Statistics statistics = statistics_of(trips);
    Json times = Json::array();
    for (const std::optional<double>& trip : trips) {
        if (trip) times.add(*trip);
    }
    Json json = end_json(topology, end);
    json.set("sent", trips.size()).set("received", statistics.received).set("times_ms", std::move(times));
    if (statistics.received > 0)
        json.set("min_ms", statistics.least).set("mean_ms", statistics.mean).set("max_ms", statistics.most);
    return json;
}

std::string ping_summary(const RoundTrips& trips) {
    const auto [received, least, mean, most] = statistics_of(trips);
    return cat(trips.size(), " sent, ", received, " answered",
               received > 0 ? cat("; min ", decimal_text(least, 3), ", mean ", decimal_text(mean, 3),
                                  ", max ", decimal_text(most, 3), " ms")
                            : "",
               '\n');
}

}  // namespace rdmastat::output
