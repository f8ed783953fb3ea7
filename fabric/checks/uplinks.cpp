#include <algorithm>
#include <map>

#include "base/text.h"
#include "fabric/checks/checks.h"
#include "fabric/tiers.h"

// In a fat tree, the leaves under the same spines have as many cables to each.
namespace rdmastat::fabric {
namespace {

using CablesBySwitch = std::map<uint32_t, size_t>;

struct Cabling {
    CablesBySwitch uplinks;
    size_t hosts = 0;
    bool has_silent_peer = false;

    size_t cables_to(uint32_t spine) const {
        const auto found = uplinks.find(spine);
        return found != uplinks.end() ? found->second : 0;
    }
};

size_t total_of(const CablesBySwitch& cables) {
    size_t total = 0;
    for (const auto& [spine, count] : cables) total += count;
    return total;
}

class Uplinks {
public:
    explicit Uplinks(const Topology& topology) : topology_(topology), tiers_(tiers_of(topology)) {
        for (const uint32_t node : topology.switches()) {
            Cabling& cabling = switches_[node];
            for (const End end : topology.linked_ports(node)) {
                const std::optional<End> peer = topology.port(end).peer;
                if (!peer) {
                    cabling.has_silent_peer = true;
                } else if (topology.node(*peer).is_host()) {
                    ++cabling.hosts;
                } else if (topology.node(*peer).is_switch() && peer->node != node) {
                    ++cabling.uplinks[peer->node];
                }
            }
        }
    }

    // What lies behind a silent port may be the uplink, and `unresponsive` reports it.
    void report(Report& report) const {
        for (const auto& [node, cabling] : switches_) {
            if (tiers_[node] == kLeafTier && !cabling.has_silent_peer) judge(node, cabling, report);
        }
    }

private:
    using Peers = std::vector<const Cabling*>;

    // The other leaves that have most of this one's spines.
    Peers peers_of(uint32_t node, const Cabling& leaf) const {
        std::map<uint32_t, size_t> shared;
        for (const auto& [spine, count] : leaf.uplinks) {
            for (const auto& [other, cables] : switches_.at(spine).uplinks) ++shared[other];
        }
        Peers peers;
        for (const auto& [other, count] : shared) {
            if (other != node && tiers_[other] == kLeafTier && count * 2 > leaf.uplinks.size())
                peers.push_back(&switches_.at(other));
        }
        return peers;
    }

    // To each spine, what two in three of them have at least.
    static CablesBySwitch usual_among(const Peers& peers) {
        std::map<uint32_t, std::vector<size_t>> counts;
        for (const Cabling* peer : peers) {
            for (const auto& [spine, count] : peer->uplinks) counts[spine].push_back(count);
        }
        const size_t quorum = (peers.size() * 2 + 2) / 3;
        CablesBySwitch usual;
        for (auto& [spine, each] : counts) {
            std::ranges::sort(each, std::greater{});
            if (each.size() >= quorum) usual[spine] = each[quorum - 1];
        }
        return usual;
    }

    // A leaf for a few storage or login nodes has fewer cables to every spine, and no more hosts for each.
    static bool is_small_by_design(const Cabling& leaf, const CablesBySwitch& usual, const Peers& peers) {
        const size_t total = total_of(leaf.uplinks);
        const size_t usual_total = total_of(usual);
        const size_t most_hosts = (*std::ranges::max_element(peers, {}, &Cabling::hosts))->hosts;
        return leaf.hosts * usual_total <= most_hosts * total &&
               std::ranges::all_of(usual, [&](const auto& entry) {
                   return leaf.cables_to(entry.first) * usual_total == entry.second * total;
               });
    }

    void judge(uint32_t node, const Cabling& leaf, Report& report) const {
        const Peers peers = peers_of(node, leaf);
        CablesBySwitch usual = usual_among(peers);
        usual.erase(node);
        // In a mesh, or where the cables cannot be shared out evenly, no leaf has all that is usual.
        const auto complete = static_cast<size_t>(std::ranges::count_if(peers, [&](const Cabling* peer) {
            return std::ranges::all_of(
                usual, [&](const auto& entry) { return peer->cables_to(entry.first) >= entry.second; });
        }));
        if (complete < 2 || complete * 3 < peers.size()) return;

        std::vector<std::string> shortfalls;
        bool lacks_spine = false;
        for (const auto& [spine, count] : usual) {
            const size_t own = leaf.cables_to(spine);
            if (own >= count) continue;
            lacks_spine = lacks_spine || own == 0;
            shortfalls.push_back(
                cat(own == 0 ? "none" : cat(own, " of ", count), " to ", topology_.nodes[spine].label()));
        }
        const size_t total = total_of(leaf.uplinks);
        if ((!lacks_spine && total >= total_of(usual)) || is_small_by_design(leaf, usual, peers)) return;
        report.add(
            {.severity = Severity::kWarning,
             .check = {},
             .place = topology_.place_of({node, 0}),
             .message = cat("it has ", plural(total, "uplink"), ", and its peers have ", total_of(usual),
                            ": ", some_of(shortfalls)),
             .advice =
                 "Its hosts have less bandwidth than the others. 'rdmastat fabric links down' shows the "
                 "ports without a link.",
             .value = uint64_t{total},
             .limit = uint64_t{total_of(usual)}});
    }

    const Topology& topology_;
    std::vector<unsigned> tiers_;
    std::map<uint32_t, Cabling> switches_;
};

}  // namespace

void check_uplinks(const Evidence& evidence, Report& report) { Uplinks(evidence.topology()).report(report); }

}  // namespace rdmastat::fabric
