#include "fabric/tiers.h"

#include <algorithm>
#include <map>

#include "base/text.h"
#include "fabric/names.h"

namespace rdmastat::fabric {
namespace {

using NodeList = std::vector<uint32_t>;

class TierFinder {
public:
    explicit TierFinder(const Topology& topology)
        : switches_(topology.switches()),
          neighbours_(topology.nodes.size()),
          adapters_(topology.nodes.size()),
          tiers_(topology.nodes.size()) {
        for (const uint32_t node : switches_) {
            neighbours_[node] = peers_that(topology, node, &Node::is_switch);
            adapters_[node] = peers_that(topology, node, &Node::is_host).size();
            most_adapters_ = std::max(most_adapters_, adapters_[node]);
        }
    }

    std::vector<unsigned> find() {
        const std::vector<NodeList> families = find_families();
        NodeList leaves;
        for (const NodeList& family : families) {
            if (are_leaves(family)) leaves.insert(leaves.end(), family.begin(), family.end());
        }
        climb_from(leaves);
        // A part of the fabric with next to no hosts has to start somewhere.
        for (const bool needs_hosts : {true, false}) {
            for (const NodeList& family : families) {
                if (tiers_[family.front()] == 0 && (!needs_hosts || adapters_of(family) > 0))
                    climb_from(family);
            }
        }
        return tiers_;
    }

private:
    // Switches that share most of their neighbours have the same job, as the leaves of one pod do.
    std::vector<NodeList> find_families() const {
        std::vector<NodeList> families;
        std::vector<bool> is_taken(tiers_.size());
        for (const uint32_t first : switches_) {
            if (is_taken[first]) continue;
            is_taken[first] = true;
            NodeList& family = families.emplace_back(1, first);
            for (size_t next = 0; next < family.size(); ++next) {
                const NodeList& own = neighbours_[family[next]];
                std::map<uint32_t, size_t> shared;
                for (const uint32_t neighbour : own) {
                    for (const uint32_t other : neighbours_[neighbour]) {
                        if (!is_taken[other]) ++shared[other];
                    }
                }
                for (const auto& [other, count] : shared) {
                    if (2 * count <= own.size() + neighbours_[other].size() - count) continue;
                    is_taken[other] = true;
                    family.push_back(other);
                }
            }
        }
        return families;
    }

    size_t adapters_of(const NodeList& family) const {
        size_t adapters = 0;
        for (const uint32_t node : family) adapters += adapters_[node];
        return adapters;
    }

    // A core with a server on it has few hosts, and lies between spines that have no full leaf in common.
    bool joins_pods(const NodeList& family) const {
        const auto is_full = [&](uint32_t node) { return 4 * adapters_[node] >= most_adapters_; };
        if (std::ranges::any_of(family, is_full)) return false;
        NodeList pod;
        for (const uint32_t spine : neighbours_[family.front()]) {
            NodeList leaves;
            std::ranges::copy_if(neighbours_[spine], std::back_inserter(leaves), is_full);
            if (is_full(spine) || leaves.empty()) continue;
            if (pod.empty()) pod = leaves;
            if (std::ranges::find_first_of(leaves, pod) == leaves.end()) return true;
        }
        return false;
    }

    bool are_leaves(const NodeList& family) const {
        constexpr size_t kMostUplinksForAHost = 8;
        const size_t adapters = adapters_of(family);
        size_t uplinks = 0;
        size_t with_hosts = 0;
        for (const uint32_t node : family) {
            uplinks += neighbours_[node].size();
            with_hosts += adapters_[node] > 0 ? 1U : 0U;
        }
        const bool are_strays = 2 * with_hosts <= family.size() && adapters * kMostUplinksForAHost < uplinks;
        const auto has_far_more = [&](uint32_t other) {
            return adapters_[other] * family.size() > 2 * adapters;
        };
        return adapters > 0 && !are_strays && !joins_pods(family) &&
               std::ranges::count_if(neighbours_[family.front()], has_far_more) < 2;
    }

    void climb_from(NodeList reached) {
        for (const uint32_t leaf : reached) tiers_[leaf] = kLeafTier;
        for (size_t next = 0; next < reached.size(); ++next) {
            const uint32_t node = reached[next];
            for (const uint32_t above : neighbours_[node]) {
                if (tiers_[above] != 0) continue;
                tiers_[above] = tiers_[node] + 1;
                reached.push_back(above);
            }
        }
    }

    NodeList switches_;
    std::vector<NodeList> neighbours_;
    std::vector<size_t> adapters_;
    size_t most_adapters_ = 0;
    std::vector<unsigned> tiers_;
};

}  // namespace

std::vector<uint32_t> peers_that(const Topology& topology, uint32_t node, bool (Node::*fits)() const) {
    std::vector<uint32_t> peers;
    for (const Port& port : topology.nodes[node].ports) {
        if (port.peer && port.peer->node != node && (topology.node(*port.peer).*fits)())
            peers.push_back(port.peer->node);
    }
    std::ranges::sort(peers);
    peers.erase(std::unique(peers.begin(), peers.end()), peers.end());
    return peers;
}

std::vector<unsigned> tiers_of(const Topology& topology) { return TierFinder(topology).find(); }

std::string folded_hosts_text(const Topology& topology, uint32_t node) {
    std::vector<std::string> hosts;
    size_t unnamed = 0;
    for (const uint32_t adapter : peers_that(topology, node, &Node::is_host)) {
        if (std::optional<std::string> host = topology.nodes[adapter].host_name()) {
            hosts.push_back(std::move(*host));
        } else {
            ++unnamed;
        }
    }
    sort_unique(hosts);
    std::vector<std::string> parts;
    if (!hosts.empty()) parts.push_back(hosts_text(hosts));
    if (unnamed > 0) parts.push_back(plural(unnamed, "unnamed adapter"));
    return join(parts, ", ");
}

}  // namespace rdmastat::fabric
