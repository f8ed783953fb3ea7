#include "fabric/switch_tree.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <utility>

#include "fabric/tiers.h"

namespace rdmastat::fabric {
namespace {

// Joins the switches into ever larger parts, tier by tier. A part that joins several groups is a new group.
class TreeBuilder {
public:
    TreeBuilder(const Topology& topology, const std::vector<std::string>& hosts)
        : topology_(topology), parents_(topology.nodes.size()), is_placed_(topology.nodes.size()) {
        std::iota(parents_.begin(), parents_.end(), 0);
        for (const End end : topology.linked_ports()) {
            const std::optional<End> peer = topology.port(end).peer;
            if (hosts[end.node].empty() || !peer || !topology.node(*peer).is_switch()) continue;
            if (leaves_of_[hosts[end.node]][peer->node]++ == 0) ++hosts_on_[peer->node];
        }
    }

    std::vector<SwitchGroup> build() {
        join_rails();
        add_leaf_groups();
        const std::vector<unsigned> tiers = tiers_of(topology_);
        std::vector<uint32_t> tier = topology_.switches();
        std::erase_if(tier, [&](uint32_t node) { return tiers[node] != kLeafTier; });
        for (const uint32_t node : tier) is_placed_[node] = true;
        while (!tier.empty()) {
            tier = next_tier(tier);
            add_upper_groups(tier);
        }
        return std::move(groups_);
    }

private:
    uint32_t part_of(uint32_t node) {
        while (parents_[node] != node) node = parents_[node] = parents_[parents_[node]];
        return node;
    }

    void unite(uint32_t a, uint32_t b) {
        const std::pair parts(part_of(a), part_of(b));
        parents_[std::max(parts.first, parts.second)] = std::min(parts.first, parts.second);
    }

    // Leaves with mostly the same hosts. One miscabled or two-homed host joins none.
    void join_rails() {
        std::map<std::pair<uint32_t, uint32_t>, size_t> shared;
        for (const auto& [host, leaves] : leaves_of_) {
            for (auto a = leaves.begin(); a != leaves.end(); ++a) {
                for (auto b = std::next(a); b != leaves.end(); ++b) ++shared[{a->first, b->first}];
            }
        }
        for (const auto& [pair, count] : shared) {
            if (2 * count > std::max(hosts_on_[pair.first], hosts_on_[pair.second]))
                unite(pair.first, pair.second);
        }
    }

    // A host goes where most of its cables do.
    void add_leaf_groups() {
        std::map<uint32_t, SwitchGroup> by_part;
        for (const auto& [leaf, count] : hosts_on_) by_part[part_of(leaf)].switches.push_back(leaf);
        for (const auto& [host, leaves] : leaves_of_) {
            std::map<uint32_t, std::pair<size_t, size_t>> weights;
            for (const auto& [leaf, cables] : leaves) {
                weights[part_of(leaf)].first += cables;
                weights[part_of(leaf)].second += hosts_on_[leaf];
            }
            const auto best =
                std::ranges::max_element(weights, {}, [](const auto& entry) { return entry.second; });
            by_part[best->first].hosts.push_back(host);
        }
        for (auto& [part, group] : by_part) {
            if (group.hosts.empty()) continue;
            tops_.push_back(groups_.size());
            groups_.push_back(std::move(group));
        }
    }

    std::vector<uint32_t> next_tier(const std::vector<uint32_t>& tier) {
        std::vector<uint32_t> next;
        for (const uint32_t node : tier) {
            for (const uint32_t other : peers_that(topology_, node, &Node::is_switch)) {
                unite(node, other);
                if (!is_placed_[other]) next.push_back(other);
                is_placed_[other] = true;
            }
        }
        return next;
    }

    void add_upper_groups(const std::vector<uint32_t>& tier) {
        std::map<uint32_t, SwitchGroup> by_part;
        for (const size_t top : std::exchange(tops_, {}))
            by_part[part_of(groups_[top].switches.front())].children.push_back(top);
        for (const uint32_t node : tier) {
            if (!hosts_on_.contains(node) && by_part.contains(part_of(node)))
                by_part[part_of(node)].switches.push_back(node);
        }
        for (auto& [part, group] : by_part) {
            tops_.push_back(group.children.size() == 1 ? group.children.front() : groups_.size());
            if (group.children.size() == 1) continue;
            // Where only switches with hosts join the children, one of the part lends its name.
            if (group.switches.empty()) group.switches = {part};
            std::ranges::sort(group.switches);
            groups_.push_back(std::move(group));
        }
    }

    const Topology& topology_;
    std::map<std::string, std::map<uint32_t, size_t>> leaves_of_;  // With the number of cables to each.
    std::map<uint32_t, size_t> hosts_on_;
    std::vector<uint32_t> parents_;
    std::vector<bool> is_placed_;
    std::vector<SwitchGroup> groups_;
    std::vector<size_t> tops_;  // The groups that are no children yet.
};

}  // namespace

std::vector<SwitchGroup> switch_tree(const Topology& topology, const std::vector<std::string>& hosts) {
    return TreeBuilder(topology, hosts).build();
}

}  // namespace rdmastat::fabric
