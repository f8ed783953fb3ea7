#include "output/page/fabric_map.h"

#include <algorithm>
#include <iterator>

#include "base/printable.h"
#include "fabric/tiers.h"
#include "output/fabric/topology.h"

namespace rdmastat::output {
namespace {

using fabric::End;

Json pair_json(End end) { return std::move(Json::array().add(end.node).add(end.port)); }

}  // namespace

FabricMap::FabricMap(const fabric::Evidence& evidence)
    : topology_(evidence.topology()), index_(topology_), spots_(topology_, evidence) {
    for (uint32_t node = 0; node < topology_.nodes.size(); ++node)
        by_key_.emplace(topology_.fabric_port({node, 0}).node_key(), node);
    for (const End end : topology_.links()) links_.emplace(end, topology_.port(end).peer);
}

std::vector<End> FabricMap::ends_of(const std::optional<FabricPort>& port) const {
    if (!port) return {};
    if (by_key_.count(port->node_key()) < 2) {
        const std::optional<fabric::Spots::Spot> spot = spots_.of(port);
        return spot && spot->is_found() ? std::vector{spot->end} : std::vector<End>{};
    }
    // Where twins cannot be told apart, neither may look healthy.
    fabric::Node wanted;
    wanted.info.guid = port->guid;
    wanted.description = port->description;
    const std::optional<uint32_t> described = index_.find(wanted);
    std::vector<End> ends;
    for (auto [twin, past] = by_key_.equal_range(port->node_key()); twin != past; ++twin) {
        const End end{twin->second, port->port.value_or(0)};
        if (described.value_or(end.node) == end.node && end.port < topology_.node(end).ports.size())
            ends.push_back(end);
    }
    return ends;
}

std::vector<End> FabricMap::ends_of(const Place& place) const {
    std::vector<End> ends = ends_of(place.node);
    std::ranges::copy(ends_of(place.peer), std::back_inserter(ends));
    return ends;
}

void FabricMap::mark(const Place& place, Severity severity) {
    const std::vector<End> ends = ends_of(place);
    if (ends.size() == 1 && place.node && place.peer)
        former_peers_.emplace(ends[0], (ends_of(place.node).empty() ? place.node : place.peer)->text());
    const auto is_down = [&](End end) { return end.port != 0 && !topology_.port(end).is_linked(); };
    for (const End end : ends) worst_[end] = std::max(worst_[end], severity);
    if (ends.size() == 2 && is_down(ends[0]) && is_down(ends[1])) {
        const auto [first, second] = std::minmax(ends[0], ends[1]);
        links_.erase(second);
        links_[first] = second;
        far_ends_.insert(second);
        return;
    }
    for (const End end : ends) {
        if (is_down(end) && !far_ends_.contains(end)) links_.emplace(end, std::nullopt);
    }
    // The far end may have another cable by now.
    if (ends.size() == 2 && is_down(ends[0]) != is_down(ends[1]))
        former_peers_.emplace(ends[is_down(ends[0]) ? 0 : 1],
                              topology_.name_of(ends[is_down(ends[0]) ? 1 : 0]));
}

Severity FabricMap::worst_at(End end) const {
    const auto found = worst_.find(end);
    return found == worst_.end() ? Severity::kOk : found->second;
}

Severity FabricMap::worst_on(End end, std::optional<End> peer) const {
    return std::max(worst_at(end), worst_at(peer.value_or(end)));
}

Json FabricMap::ends_json(const std::vector<Place>& places) const {
    Json ends = Json::array();
    for (const Place& place : places) {
        for (const End end : ends_of(place)) ends.add(pair_json(end));
    }
    return ends;
}

void FabricMap::write(JsonWriter& writer, const AddToNode& add_to_node, const AddToLink& add_to_link) const {
    const std::vector<unsigned> tiers = tiers_of(topology_);
    writer.key("nodes").open_array();
    for (uint32_t index = 0; index < topology_.nodes.size(); ++index) {
        const fabric::Node& node = topology_.nodes[index];
        Json json = Json::object();
        json.set("name", printable(node.label())).set("tier", tiers[index]);
        if (const Severity worst = worst_at({index, 0}); worst != Severity::kOk)
            json.set("health", name_of(worst));
        if (node.is_aggregation_node()) json.set("is_engine", true);
        if (const std::string hosts = node.is_switch() ? folded_hosts_text(topology_, index) : "";
            !hosts.empty())
            json.set("hosts", printable(hosts));
        if (add_to_node) add_to_node(json, index);
        writer.add(json);
    }
    writer.close().key("links").open_array();
    for (const auto& [end, peer] : links_) {
        Json json = Json::object();
        json.set("a", pair_json(end));
        if (peer) json.set("b", pair_json(*peer));
        if (const Severity worst = worst_on(end, peer); worst != Severity::kOk)
            json.set("health", name_of(worst));
        if (const auto former = former_peers_.find(end); !peer && former != former_peers_.end())
            json.set("former", printable(former->second));
        if (!topology_.port(end).is_linked()) json.set("is_down", true);
        if (add_to_link) add_to_link(json, end, peer);
        writer.add(json);
    }
    writer.close();
}

}  // namespace rdmastat::output
