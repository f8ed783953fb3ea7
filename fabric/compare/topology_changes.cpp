#include "fabric/compare/topology_changes.h"

#include <algorithm>
#include <array>

#include "base/text.h"

namespace rdmastat::fabric {
namespace {

auto nodes_without_guid(const Topology& topology) {
    return std::ranges::count(topology.nodes, Guid{0}, [](const Node& node) { return node.info.guid; });
}

std::optional<std::string> value_at(const Topology& topology, End end, Aspect aspect) {
    const std::string& description = topology.node(end).description;
    if (aspect == Aspect::kDescription && !description.empty()) return description;
    if (aspect == Aspect::kLid && topology.lid_of(end) > 0) return cat(*topology.lid_of(end));
    if (aspect == Aspect::kSpeed && topology.gbps_of(end)) return topology.mode_of(end)->text();
    if (aspect == Aspect::kState && topology.state_of(end)) return cat(name_of(*topology.state_of(end)));
    return std::nullopt;
}

}  // namespace

std::optional<std::vector<uint32_t>> masters_in(const Topology& topology, const Managers* managers) {
    std::vector<uint32_t> nodes;
    if (managers != nullptr && !managers->unseen_master) {
        for (const End end : managers->masters()) nodes.push_back(end.node);
        return nodes;
    }
    for (uint32_t node = 0; node < topology.nodes.size(); ++node) {
        if (topology.nodes[node].info.guid == topology.master) return std::vector{node};
    }
    return std::nullopt;
}

std::optional<mad::PortState> state_of_lost_link(const Topology& now,
                                                 std::span<const std::optional<End>> ends) {
    std::optional<mad::PortState> state;
    for (const std::optional<End>& end : ends) {
        if (!end) continue;
        if (const auto& info = now.port(*end).info)
            state = std::min(state.value_or(info->state), info->state);
    }
    // What was not found may lie behind something that did not answer, or behind our own link.
    const bool sees_all = now.gaps.empty() && !now.is_partial && now.nodes.size() > 1;
    return state || !sees_all ? state : mad::PortState::kDown;
}

TopologyChanges::TopologyChanges(const Topology& then, const Topology& now, Management management_then,
                                 Management management_now)
    : then_(then),
      now_(now),
      is_reversed_(nodes_without_guid(now) > nodes_without_guid(then)),
      matching_(is_reversed_ ? now : then, is_reversed_ ? then : now) {
    for (const End end : (is_reversed_ ? now : then).linked_ports()) {
        const std::optional<End> found = matching_.found_for(end);
        if (found && matching_.planned_for(found->node) != end.node) respelled_.emplace(*found, end);
    }
    compare_masters(management_then.managers, management_now.managers);
    if (management_then.managers != nullptr && management_now.managers != nullptr)
        compare_standbys(*management_then.managers, *management_now.managers);
    compare_nodes();
    compare_links();
    for (const End end : now.addressed_ports()) {
        if (!is_replacement(end.node)) compare({Aspect::kLid, earlier(end), end});
    }
    if (management_then.partitions != nullptr && management_now.partitions != nullptr)
        compare_partitions(*management_then.partitions, *management_now.partitions);
}

std::optional<uint32_t> TopologyChanges::across(uint32_t node, bool is_planned) const {
    return is_planned ? matching_.found_for(node) : matching_.planned_for(node);
}

std::optional<End> TopologyChanges::across(End end, bool is_planned) const {
    if (is_planned) return matching_.found_for(end);
    if (const auto found = respelled_.find(end); found != respelled_.end()) return found->second;
    const std::optional<uint32_t> node = matching_.planned_for(end.node);
    if (!node || end.port >= (is_reversed_ ? now_ : then_).nodes[*node].ports.size()) return std::nullopt;
    return End{*node, end.port};
}

bool TopologyChanges::is_replacement(uint32_t now) const {
    const std::optional<uint32_t> then = earlier(now);
    return then && then_.nodes[*then].info.guid != 0 && now_.nodes[now].info.guid != 0 &&
           matching_.basis_of(is_reversed_ ? now : *then) != Matching::Basis::kGuid;
}

std::vector<End> TopologyChanges::lost_links() const {
    std::vector<End> lost;
    for (const TopologyChange& change : list_) {
        if (change.aspect != Aspect::kCable || !change.then || change.now) continue;
        const End end = *change.then;
        if (state_of_lost_link(now_, std::array{later(end), later(then_.port(end).peer.value_or(end))}) ==
            mad::PortState::kDown)
            lost.push_back(end);
    }
    return lost;
}

void TopologyChanges::compare(TopologyChange change) {
    if (!change.then || !change.now) return;
    change.before = value_at(then_, *change.then, change.aspect);
    change.after = value_at(now_, *change.now, change.aspect);
    if (!change.before || !change.after) return;
    compared_.insert(change.aspect);
    if (change.before != change.after) list_.push_back(std::move(change));
}

void TopologyChanges::compare_masters(const Managers* managers_then, const Managers* managers_now) {
    const auto before = masters_in(then_, managers_then);
    const auto after = masters_in(now_, managers_now);
    if (!before || !after) return;
    compared_.insert(Aspect::kManager);
    const auto stays = [&](uint32_t node) {
        return std::count(after->begin(), after->end(), later(node)) > 0;
    };
    if (before->size() == after->size() && std::ranges::all_of(*before, stays)) return;
    const auto text_of = [](const Topology& topology, const std::vector<uint32_t>& nodes) {
        return nodes.empty() ? "none"
                             : join(nodes, ", ", [&](uint32_t node) { return topology.nodes[node].label(); });
    };
    list_.push_back(
        {Aspect::kManager, std::nullopt, std::nullopt, text_of(then_, *before), text_of(now_, *after)});
}

void TopologyChanges::compare_standbys(const Managers& managers_then, const Managers& managers_now) {
    const auto state_at = [](const Managers& managers, std::optional<End> end) -> std::string {
        const auto found =
            std::ranges::find(managers.seen, end, [](const Manager& one) { return std::optional(one.end); });
        if (found == managers.seen.end()) return "none";
        return found->info ? cat(name_of(found->info->state)) : "no answer";
    };
    const auto add = [&](std::optional<End> then, std::optional<End> now) {
        TopologyChange change{Aspect::kStandby, then, now, state_at(managers_then, then),
                              state_at(managers_now, now)};
        if (change.before != change.after) list_.push_back(std::move(change));
    };
    for (const End end : managers_then.standbys()) add(end, later(end));
    for (const End end : managers_now.standbys()) add(earlier(end), end);
}

// A switch's port only repeats its adapter's keys. Those of a new adapter count too, since the subnet manager
// knows members by their GUIDs and may have left it out.
void TopologyChanges::compare_partitions(const PartitionTables& tables_then,
                                         const PartitionTables& tables_now) {
    compared_.insert(Aspect::kPartition);
    for (const auto& [end, keys] : tables_now) {
        const std::optional<End> same = earlier(end);
        const auto former = same ? tables_then.find(*same) : tables_then.end();
        if (!now_.node(end).is_switch() && former != tables_then.end() && former->second != keys)
            list_.push_back(
                {Aspect::kPartition, same, end, partitions_text(former->second), partitions_text(keys)});
    }
}

void TopologyChanges::compare_nodes() {
    for (uint32_t node = 0; node < then_.nodes.size(); ++node) {
        if (!later(node)) list_.push_back({Aspect::kNode, End{node, 0}, std::nullopt});
    }
    for (uint32_t node = 0; node < now_.nodes.size(); ++node) {
        const std::optional<End> same = earlier(End{node, 0});
        if (!same || is_replacement(node)) {
            list_.push_back({Aspect::kNode, same, End{node, 0}});
            continue;
        }
        // A plan's names are only those that found the node.
        const Node& then = then_.node(*same);
        const Node& now = now_.nodes[node];
        if (then.info.guid == now.info.guid && then.name() != now.description &&
            then.description != now.name() &&
            matching_.basis_of(is_reversed_ ? node : same->node) != Matching::Basis::kName)
            compare({Aspect::kDescription, same, End{node, 0}});
    }
}

// `told` has an end of each earlier link that is accounted for.
bool TopologyChanges::add_move(End end, std::set<End>& told, bool even_if_told) {
    const std::optional<End> same = earlier(end);
    const std::optional<End> former = same ? then_.port(*same).peer : std::nullopt;
    if (!former || (!told.insert(std::min(*same, *former)).second && !even_if_told)) return false;
    list_.push_back({Aspect::kCable, same, end, then_.name_of(*former), now_.name_of(*now_.port(end).peer)});
    return true;
}

void TopologyChanges::compare_links() {
    std::set<End> told;
    std::vector<End> moved;
    for (const End end : now_.links()) {
        const std::optional<End> peer = now_.port(end).peer;
        const std::optional<End> same = earlier(end);
        const std::optional<End> former = same ? then_.port(*same).peer : std::nullopt;
        // A neighbour that does not answer leaves a link without a peer.
        if (same && then_.port(*same).is_linked() && (former ? peer && later(*former) == peer : !peer)) {
            told.insert(std::min(*same, former.value_or(*same)));
            compare({Aspect::kState, same, end});
            compare({Aspect::kSpeed, same, end});
        } else if (peer && (add_move(*peer, told, false) || add_move(end, told, false) ||
                            add_move(*peer, told, true) || add_move(end, told, true))) {
            // The far end first, so that a host's cable is told at the host.
            moved.insert(moved.end(), {*peer, end});
        } else if (!former) {
            if (same) told.insert(*same);
            list_.push_back({Aspect::kCable, std::nullopt, end});
        }
    }
    // A cable that has moved may have taken the port of another.
    for (const End end : moved) add_move(end, told, false);
    for (const End end : then_.links()) {
        if (!told.contains(end)) list_.push_back({Aspect::kCable, end, std::nullopt});
    }
}

}  // namespace rdmastat::fabric
