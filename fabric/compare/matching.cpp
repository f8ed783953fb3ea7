#include "fabric/compare/matching.h"

#include <algorithm>
#include <map>

#include "base/text.h"
#include "fabric/compare/comparison.h"
#include "fabric/port_labels.h"

namespace rdmastat::fabric {

Matching::Matching(const Topology& plan, const Topology& found)
    : plan_(plan), found_(found), matches_(plan.nodes.size()), origins_(found.nodes.size()) {
    match_guids();
    match_names();
    match_neighbours();
}

std::optional<End> Matching::found_for(End planned) const {
    const std::optional<uint32_t> node = found_for(planned.node);
    if (node && plan_.node(planned).has_only_labels) {
        const std::optional<uint8_t> port = port_labelled(found_.nodes[*node], plan_.port(planned).label);
        return port ? std::optional(End{*node, *port}) : std::nullopt;
    }
    if (!node || planned.port >= found_.nodes[*node].ports.size()) return std::nullopt;
    return End{*node, planned.port};
}

std::optional<uint32_t> Matching::planned_for(uint32_t found) const { return origins_[found]; }

bool Matching::is_ambiguous(uint32_t planned) const {
    const std::span<const uint32_t> named = named_by(planned);
    return !found_for(planned) && plan_.nodes[planned].info.guid == 0 && named.size() > 1 &&
           std::ranges::any_of(named, [&](uint32_t node) { return !origins_[node]; });
}

void Matching::match(uint32_t planned, uint32_t found, Basis basis) {
    matches_[planned].found = found;
    matches_[planned].basis = basis;
    if (!origins_[found]) origins_[found] = planned;
}

// Of two with one GUID, that which also has the name is the node.
void Matching::match_guids() {
    const NodeIndex index(found_);
    std::vector<std::pair<uint32_t, uint32_t>> renamed;
    for (uint32_t planned = 0; planned < matches_.size(); ++planned) {
        const Node& node = plan_.nodes[planned];
        const std::optional<uint32_t> found = node.info.guid != 0 ? index.find(node) : std::nullopt;
        if (found && !origins_[*found] &&
            (node.description == found_.nodes[*found].description ||
             node.name() == found_.nodes[*found].name())) {
            match(planned, *found, Basis::kGuid);
            continue;
        }
        if (found) renamed.emplace_back(planned, *found);
        if (!names_) names_.emplace(found_);
        std::span<const uint32_t>& named = matches_[planned].named;
        named = names_->find(node.name());
        if (named.size() != 1 && !names_->find(node.description).empty())
            named = names_->find(node.description);
    }
    for (const auto& [planned, found] : renamed) {
        const Node& node = plan_.nodes[planned];
        const bool is_spelling =
            node.description.empty() || std::ranges::binary_search(named_by(planned), found);
        const Node* first = origins_[found] ? &plan_.nodes[*origins_[found]] : nullptr;
        if (first == nullptr || first->info.guid != node.info.guid ||
            (is_spelling && first->description != node.description))
            match(planned, found, Basis::kGuid);
    }
}

void Matching::match_names() {
    for (uint32_t planned = 0; planned < matches_.size(); ++planned) {
        if (found_for(planned) || named_by(planned).size() != 1) continue;
        const Node& node = plan_.nodes[planned];
        const uint32_t found = named_by(planned).front();
        const std::optional<uint32_t> first = origins_[found];
        if (!first || (node.info.guid == 0 && (plan_.nodes[*first].info.guid != 0 ||
                                               plan_.nodes[*first].description != node.description)))
            match(planned, found, Basis::kName);
    }
}

// Each match may be the neighbour that tells the next.
void Matching::match_neighbours() {
    for (bool has_grown = true; std::exchange(has_grown, false);) {
        for (uint32_t planned = 0; planned < matches_.size(); ++planned) {
            const std::optional<uint32_t> found =
                found_for(planned) ? std::nullopt : node_in_place_of(planned);
            if (!found) continue;
            match(planned, *found, Basis::kNeighbours);
            has_grown = true;
        }
    }
}

// The node that most of its known neighbours lead to, from the ports that should lead to it.
std::optional<uint32_t> Matching::node_in_place_of(uint32_t planned) const {
    const Node& node = plan_.nodes[planned];
    std::map<uint32_t, size_t> votes;
    size_t cables = 0;
    size_t voters = 0;
    for (const Port& port : node.ports) {
        if (!port.peer) continue;
        ++cables;
        const std::optional<End> neighbour = found_for(*port.peer);
        if (!neighbour || !found_.port(*neighbour).peer) continue;
        ++voters;
        ++votes[found_.port(*neighbour).peer->node];
    }
    for (const auto& [found, count] : votes) {
        if (origins_[found] || count * 2 <= voters) continue;
        const Node& there = found_.nodes[found];
        const bool fits_name = std::ranges::binary_search(named_by(planned), found);
        if (there.is_switch() && (count > 1 || (node.is_switch() && (fits_name || cables == 1))))
            return found;
        // A host of another name is another host, wherever it is plugged in.
        const bool may_be_unnamed = node.info.guid == 0 && there.is_host() && !there.host_name();
        if (!there.is_switch() && !node.is_switch() && count == cables && (fits_name || may_be_unnamed))
            return found;
    }
    return std::nullopt;
}

}  // namespace rdmastat::fabric
