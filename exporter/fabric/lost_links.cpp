#include "exporter/fabric/lost_links.h"

#include "exporter/lifetimes.h"
#include "fabric/compare/comparison.h"
#include "fabric/compare/topology_changes.h"

namespace rdmastat::exporter {
namespace {

LostLink::Side side_at(const fabric::Sweep& sweep, fabric::End end) {
    const fabric::Node& node = sweep.topology->node(end);
    const fabric::PortCounters* counters = sweep.find(end);
    return {{node.info, node.description, {}, {}, node.mapped_name, node.has_namesake},
            end.port,
            counters != nullptr && counters->failure.empty() ? *counters : fabric::PortCounters(end)};
}

// Returns whether either end has a peer again. If it is another, the cable was moved or the node replaced.
bool locate(LostLink& link, const fabric::Topology& now, const fabric::NodeIndex& nodes) {
    for (LostLink::Side& side : link.sides) {
        const std::optional<uint32_t> node = nodes.find(side.node);
        side.now.reset();
        if (!node || side.port >= now.nodes[*node].ports.size()) continue;
        side.now = fabric::End{*node, side.port};
        if (now.port(*side.now).peer) return true;
    }
    // A link that was seen to be down stays so while it is out of sight.
    const auto state = state_of_lost_link(now, std::array{link.sides[0].now, link.sides[1].now});
    if (state || link.state != mad::PortState::kDown) link.state = state;
    return false;
}

}  // namespace

void LostLinks::compare(const fabric::Sweep& last, const fabric::Topology& now, Nanoseconds uptime) {
    const fabric::Topology& then = *last.topology;
    const fabric::NodeIndex nodes(now);
    std::erase_if(links_, [&](LostLink& link) { return locate(link, now, nodes); });
    const fabric::TopologyChanges changes(then, now);
    for (const fabric::TopologyChange& change : changes.list()) {
        if (change.aspect != fabric::Aspect::kCable || !change.then || change.now) continue;
        const fabric::End end = *change.then;
        const std::optional<fabric::End> peer = then.port(end).peer;
        if (!peer) continue;
        LostLink link{
            {side_at(last, end), side_at(last, *peer)}, then.place_of(end), then.gbps_of(end), uptime};
        if (!locate(link, now, nodes)) links_.push_back(std::move(link));
    }
}

void LostLinks::take_counters(const fabric::Sweep& sweep) {
    for (LostLink& link : links_) {
        for (LostLink::Side& side : link.sides) {
            const fabric::PortCounters* counters = side.now ? sweep.find(*side.now) : nullptr;
            if (counters != nullptr && counters->failure.empty()) side.counters = *counters;
        }
    }
}

void LostLinks::expire(Nanoseconds uptime) {
    std::erase_if(links_, [&](const LostLink& link) { return uptime - link.since > kLossLifetime; });
}

std::set<fabric::End> LostLinks::ports_in_sight() const {
    std::set<fabric::End> ends;
    for (const LostLink& link : links_) {
        for (const LostLink::Side& side : link.sides) {
            if (side.now) ends.insert(*side.now);
        }
    }
    return ends;
}

}  // namespace rdmastat::exporter
