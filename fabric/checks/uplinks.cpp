#include <algorithm>
#include <map>
#include <set>

#include "base/text.h"
#include "fabric/checks/checks.h"
#include "fabric/tiers.h"

// In a fat tree, the switches of one tier under the same switches have as many cables to each.
namespace rdmastat::fabric {
namespace {

// By the switch above. A director's line cards are one, under the number of the first.
using CablesBySwitch = std::map<uint32_t, size_t>;

struct Cabling {
    CablesBySwitch uplinks;
    std::set<uint32_t> below;        // The switches there.
    size_t downlinks = 0;            // Of a leaf, its hosts.
    size_t total = 0;                // Of the uplinks.
    std::optional<double> gbps = 0;  // Of the uplinks, if each is known.
    bool has_silent_peer = false;

    size_t cables_to(uint32_t above) const {
        const auto found = uplinks.find(above);
        return found != uplinks.end() ? found->second : 0;
    }
};

using Peers = std::vector<const Cabling*>;

size_t quorum_of(const Peers& peers) { return (peers.size() * 2 + 2) / 3; }

// What two in three of them have at least.
template <class ValueOf>
auto usual_among(const Peers& peers, ValueOf value_of) {
    std::vector<std::decay_t<std::invoke_result_t<ValueOf, const Cabling*>>> values;
    for (const Cabling* peer : peers) values.push_back(std::invoke(value_of, peer));
    std::ranges::sort(values, std::greater{});
    return values.at(quorum_of(peers) - 1);
}

// Empty where the peers show no pattern: in a mesh, or where the cables cannot be shared out evenly.
CablesBySwitch pattern_among(const Peers& peers) {
    CablesBySwitch usual;
    for (const Cabling* peer : peers) usual.insert(peer->uplinks.begin(), peer->uplinks.end());
    for (auto& entry : usual)
        entry.second = usual_among(peers, [&](const Cabling* peer) { return peer->cables_to(entry.first); });
    std::erase_if(usual, [](const auto& entry) { return entry.second == 0; });
    const auto complete = static_cast<size_t>(std::ranges::count_if(peers, [&](const Cabling* peer) {
        return std::ranges::all_of(
            usual, [&](const auto& entry) { return peer->cables_to(entry.first) >= entry.second; });
    }));
    return complete >= 2 && complete * 3 >= peers.size() ? usual : CablesBySwitch{};
}

// "core1" for the line card core1/L05.
std::optional<std::string> chassis_name(const Node& node) {
    const size_t slash = node.name().find('/');
    return node.description.starts_with("MF") && slash != std::string::npos
               ? std::optional(node.name().substr(0, slash))
               : std::nullopt;
}

class Uplinks {
public:
    explicit Uplinks(const Topology& topology) : topology_(topology), tiers_(tiers_of(topology)) {
        find_chassis();
        for (const uint32_t node : topology.switches()) {
            for (const End end : topology.linked_ports(node)) add_cable(end, switches_[node]);
        }
    }

    // What lies behind a silent port may be the uplink, and `unresponsive` reports it.
    void report(Report& report) const {
        for (const auto& [node, cabling] : switches_) {
            if (!cabling.has_silent_peer) judge(node, cabling, report);
        }
    }

private:
    // Its chips share a system GUID, and their names say so too where a file lacks that.
    void find_chassis() {
        std::map<std::string, uint32_t> firsts;
        for (const uint32_t node : topology_.switches()) {
            const Node& chip = topology_.nodes[node];
            const std::string key = chassis_name(chip).value_or(
                chip.info.system_guid != 0 ? mad::guid_text(chip.info.system_guid) : cat('#', node));
            chassis_[node] = firsts.try_emplace(key, node).first->second;
        }
    }

    void add_cable(End end, Cabling& cabling) {
        const std::optional<End> peer = topology_.port(end).peer;
        cabling.has_silent_peer = cabling.has_silent_peer || !peer;
        if (!peer || peer->node == end.node || topology_.node(*peer).is_aggregation_node()) return;
        const unsigned tier = tiers_[end.node];
        if (tiers_[peer->node] < tier) {
            ++cabling.downlinks;
            if (topology_.node(*peer).is_switch()) cabling.below.insert(peer->node);
        } else if (tiers_[peer->node] > tier || tier == kLeafTier) {
            const uint32_t chassis = chassis_.at(peer->node);
            const uint32_t above = chassis == chassis_.at(end.node) ? peer->node : chassis;
            ++cabling.uplinks[above];
            ++cabling.total;
            under_[above].insert(end.node);
            over_[end.node].insert(peer->node);
            const std::optional<double> gbps = topology_.gbps_of(end);
            cabling.gbps = cabling.gbps && gbps ? std::optional(*cabling.gbps + *gbps) : std::nullopt;
        }
    }

    // The others of its tier that have most of these neighbours.
    std::set<uint32_t> sharing(uint32_t node, const std::set<uint32_t>& neighbours,
                               const std::map<uint32_t, std::set<uint32_t>>& theirs) const {
        std::map<uint32_t, size_t> shared;
        for (const uint32_t neighbour : neighbours) {
            for (const uint32_t other : theirs.at(neighbour)) ++shared[other];
        }
        std::set<uint32_t> others;
        for (const auto& [other, count] : shared) {
            if (other != node && tiers_[other] == tiers_[node] && count * 2 > neighbours.size())
                others.insert(other);
        }
        return others;
    }

    Peers cablings_of(const std::set<uint32_t>& nodes) const {
        Peers peers;
        for (const uint32_t node : nodes) peers.push_back(&switches_.at(node));
        return peers;
    }

    // A leaf for a few storage or login nodes has fewer cables to every spine, and no more hosts for each.
    static bool is_small_by_design(const Cabling& own, const CablesBySwitch& pattern, size_t usual,
                                   const Peers& peers) {
        const size_t most_below = (*std::ranges::max_element(peers, {}, &Cabling::downlinks))->downlinks;
        return own.downlinks * usual <= most_below * own.total &&
               std::ranges::all_of(pattern, [&](const auto& entry) {
                   return own.cables_to(entry.first) * usual == entry.second * own.total;
               });
    }

    std::string name_above(uint32_t above, uint32_t node) const {
        const Node& chip = topology_.nodes[above];
        return chassis_.at(above) == chassis_.at(node) ? chip.label()
                                                       : chassis_name(chip).value_or(chip.label());
    }

    // Those that name_above() stands for.
    std::vector<uint32_t> chips_above(uint32_t above, uint32_t node) const {
        if (chassis_.at(above) == chassis_.at(node)) return {above};
        std::vector<uint32_t> chips;
        for (const auto& [chip, chassis] : chassis_) {
            if (chassis == above && tiers_[chip] <= tiers_[node] + 1) chips.push_back(chip);
        }
        return chips;
    }

    void judge(uint32_t node, const Cabling& own, Report& report) const {
        std::set<uint32_t> above;
        for (const auto& [other, count] : own.uplinks) above.insert(other);
        std::set<uint32_t> alike = sharing(node, above, under_);
        CablesBySwitch pattern = pattern_among(cablings_of(alike));
        pattern.erase(node);
        // The spines of a pod go to different cores, but with as many cables.
        if (pattern.empty()) alike.merge(sharing(node, own.below, over_));
        Peers peers = cablings_of(alike);
        if (peers.size() < 2) return;
        size_t usual = 0;
        for (const auto& [other, count] : pattern) usual += count;
        // Cables that go to varying switches are in no pattern.
        usual = std::max(usual, usual_among(peers, &Cabling::total));
        const bool is_norm = !pattern.empty() || static_cast<size_t>(std::ranges::count(
                                                     peers, usual, &Cabling::total)) >= quorum_of(peers);

        std::vector<std::string> shortfalls;
        std::vector<Place> short_of;
        bool lacks_one = false;
        for (const auto& [other, count] : pattern) {
            const size_t cables = own.cables_to(other);
            if (cables >= count) continue;
            lacks_one = lacks_one || cables == 0;
            shortfalls.push_back(
                cat(cables == 0 ? "none" : cat(cables, " of ", count), " to ", name_above(other, node)));
            for (const uint32_t chip : chips_above(other, node))
                short_of.push_back(topology_.place_of({chip, 0}));
        }
        if (!is_norm || (!lacks_one && own.total >= usual) || is_small_by_design(own, pattern, usual, peers))
            return;
        std::erase_if(peers, [&](const Cabling* peer) { return peer->total < usual; });
        const std::optional<double> usual_gbps = usual_among(peers, &Cabling::gbps);
        const bool is_loss_known = own.total < usual && own.gbps && usual_gbps > own.gbps;
        report.add({.severity = Severity::kWarning,
                    .check = {},
                    .place = topology_.place_of({node, 0}),
                    .message = cat("it has ", plural(own.total, "uplink"), ", and its peers have ", usual,
                                   shortfalls.empty() ? "" : ": " + some_of(shortfalls),
                                   is_loss_known ? cat("; ", compact(*usual_gbps - *own.gbps), " of ",
                                                       compact(*usual_gbps), " Gb/s are lost")
                                                 : ""),
                    .advice =
                        "The hosts under it have less bandwidth than the others. 'rdmastat fabric links "
                        "down' shows the ports without a link.",
                    .value = uint64_t{own.total},
                    .limit = uint64_t{usual},
                    .mentions = std::move(short_of)});
    }

    const Topology& topology_;
    std::vector<unsigned> tiers_;
    std::map<uint32_t, uint32_t> chassis_;  // For each switch, the first in its chassis.
    std::map<uint32_t, Cabling> switches_;
    std::map<uint32_t, std::set<uint32_t>> under_;  // For each key of `uplinks`, those that have it.
    std::map<uint32_t, std::set<uint32_t>> over_;   // For each switch, those that its uplinks lead to.
};

}  // namespace

void check_uplinks(const Evidence& evidence, Report& report) { Uplinks(evidence.topology()).report(report); }

}  // namespace rdmastat::fabric
