#include <algorithm>
#include <set>

#include "base/text.h"
#include "fabric/checks/checks.h"
#include "fabric/compare/matching.h"
#include "fabric/compare/recabling.h"

namespace rdmastat::fabric {
namespace {

constexpr std::string_view kAdvice = "Check the cabling. If the change is wanted, correct the file.";
constexpr std::string_view kMoveAdvice = "Traffic on a cable stops while it is out. Check again afterwards.";
constexpr std::string_view kNameAdvice = "Give the node its name, or list its GUID in a node-name-map.";
constexpr std::string_view kFileAdvice =
    "Correct the file. 'rdmastat fabric nodes' lists the names and GUIDs.";

class Differences {
public:
    Differences(const Topology& expected, const Topology& found, Report& report)
        : expected_(expected), found_(found), report_(report), matching_(expected, found) {}

    void report() {
        for (uint32_t node = 0; node < expected_.nodes.size(); ++node) compare_node(node);
        add_extra_nodes();
        std::vector<End> links = expected_.links();
        std::erase_if(links, [&](End end) { return !want_link(end); });
        for (const CableMove& move : cable_moves(found_, movable())) add_move(move);
        for (const End end : links) compare_link(end);
        for (const End end : found_.links()) {
            const std::optional<End> peer = found_.port(end).peer;
            if (peer && is_known(end) && is_known(*peer) && !accounted_.contains(end) &&
                !accounted_.contains(*peer))
                add(Severity::kWarning, found_.place_of(end), "this link is not in the file");
        }
    }

private:
    void add(Severity severity, Place place, std::string message, std::string_view advice = kAdvice) {
        report_.add(severity, std::move(place), std::move(message), advice,
                    severity == Severity::kCritical ? Reason::kLinkLost : Reason::kOther);
    }

    // With the GUIDs of the nodes that were found, by which other checks know the same link.
    Place planned_place(End end) const {
        Place place = expected_.place_of(end);
        const auto identify = [&](std::optional<FabricPort>& port, uint32_t planned) {
            if (const std::optional<uint32_t> found = matching_.found_for(planned); port && found)
                port->guid = found_.fabric_port({*found, 0}).guid;
        };
        identify(place.node, end.node);
        identify(place.peer, expected_.port(end).peer.value_or(end).node);
        return place;
    }

    // After a gap it may only have gone unseen, unless a port that should lead to it is down.
    void add_missing(std::string_view what, End place, const std::vector<End>& its_ports) {
        const bool is_certain =
            found_.gaps.empty() || std::ranges::any_of(its_ports, [&](End end) {
                const std::optional<End> there = matching_.found_for(expected_.port(end).peer.value_or(end));
                return there && found_.port(*there).info && !found_.port(*there).is_linked();
            });
        add(is_certain ? Severity::kCritical : Severity::kUnknown, planned_place(place),
            cat("this ", what,
                is_certain ? " is missing" : " was not seen, but parts of the fabric do not answer"));
    }

    static End entry_of(const Topology& topology, uint32_t node) {
        const std::vector<End> ends = topology.linked_ports(node);
        return topology.nodes[node].is_switch() || ends.empty() ? End{node, 0} : ends.front();
    }

    static bool is_unnamed(const Node& node) {
        return node.mapped_name.empty() && (trim(node.description).empty() || node.has_factory_description());
    }

    bool is_known(End found) const { return matching_.planned_for(found.node).has_value(); }

    // Whoever pulls the cable knows a node without a name by that of the plan.
    std::string name_of_found(End end) const {
        const std::optional<uint32_t> planned = matching_.planned_for(end.node);
        return planned && is_unnamed(found_.node(end)) && !is_unnamed(expected_.nodes[*planned])
                   ? expected_.name_of({*planned, end.port})
                   : found_.name_of(end);
    }

    void compare_node(uint32_t planned) {
        const Node& wanted = expected_.nodes[planned];
        const std::span<const uint32_t> named = matching_.named_by(planned);
        const std::optional<uint32_t> found = matching_.found_for(planned);
        if (matching_.is_ambiguous(planned)) {
            if (!in_doubt_.contains(named.front())) in_doubt_.insert(named.begin(), named.end());
            add(Severity::kUnknown, expected_.place_of({planned, 0}),
                cat("this name fits ", named.size(), " nodes, such as ",
                    quote(found_.nodes[named.front()].label()), ", so its cables were not compared"),
                kFileAdvice);
            return report_.mention(found_.place_of({named.front(), 0}));
        }
        if (!found) return add_missing("node", entry_of(expected_, planned), expected_.linked_ports(planned));

        const Node& node = found_.nodes[*found];
        const auto tell = [&](Severity severity, std::string message, std::string_view advice) {
            add(severity, found_.place_of(entry_of(found_, *found)), std::move(message), advice);
        };
        const bool fits_name = std::ranges::binary_search(named, *found);
        if (matching_.basis_of(planned) == Matching::Basis::kGuid) {
            // A host may number its adapters anew at each boot.
            if (named.size() == 1 && !fits_name && !is_unnamed(wanted) &&
                (!node.host_name() || node.host_name() != found_.nodes[named.front()].host_name())) {
                tell(Severity::kWarning,
                     cat("the file calls it ", quote(wanted.name()), ", which is another node"), kFileAdvice);
                report_.mention(found_.place_of({named.front(), 0}));
            }
        } else if (wanted.info.guid != 0) {
            // An aggregation node comes and goes with its switch.
            if (!node.is_aggregation_node())
                tell(Severity::kWarning,
                     "it was replaced: the file gives it the GUID " + mad::guid_text(wanted.info.guid),
                     kAdvice);
        } else if (!fits_name) {
            // Many cables vouch for a switch, and an unmanaged one cannot be named.
            tell(node.is_switch() && is_unnamed(node) ? Severity::kNote : Severity::kWarning,
                 cat("only its cables say that it is ", quote(wanted.name())), kNameAdvice);
        }
    }

    // An aggregation node has no cable, so installers leave it out.
    void add_extra_nodes() {
        const bool lists_aggregation = std::ranges::any_of(expected_.nodes, &Node::is_aggregation_node);
        for (uint32_t node = 0; node < found_.nodes.size(); ++node) {
            if (matching_.planned_for(node) || in_doubt_.contains(node) ||
                (found_.nodes[node].is_aggregation_node() && !lists_aggregation))
                continue;
            add(Severity::kWarning, found_.place_of(entry_of(found_, node)), "this node is not in the file");
        }
    }

    // False if there is nothing more to say of it.
    bool want_link(End end) {
        const std::optional<End> peer = expected_.port(end).peer;
        if (!peer || !matching_.found_for(end.node) || !matching_.found_for(peer->node)) return false;
        const std::array sides{matching_.found_for(end), matching_.found_for(*peer)};
        if (!sides[0] || !sides[1]) return true;
        for (const auto& [near, far] : {std::pair{*sides[0], *sides[1]}, std::pair{*sides[1], *sides[0]}}) {
            const auto earlier = wanted_.find(near);
            if (near != far && (earlier == wanted_.end() || earlier->second == far)) continue;
            add(Severity::kUnknown, found_.place_of(near), "the file has this port twice, under two names",
                kFileAdvice);
            return false;
        }
        wanted_.insert({{*sides[0], *sides[1]}, {*sides[1], *sides[0]}});
        return true;
    }

    // A cable to a node that the file lacks may be that node's own.
    WantedPeers movable() const {
        WantedPeers wanted = wanted_;
        std::erase_if(wanted, [&](const auto& entry) {
            return !is_known(found_.port(entry.first).peer.value_or(entry.first));
        });
        return wanted;
    }

    void add_move(const CableMove& move) {
        const auto& [stays, from, to, is_swap] = move;
        accounted_.insert(stays);
        served_.insert({stays, to});
        std::string message;
        if (is_swap) {
            const End other = *found_.port(to).peer;
            accounted_.insert(other);
            served_.insert({other, from});
            message = cat("swap the cables at ", name_of_found(from), " and ", name_of_found(to),
                          "; the second leads to ", name_of_found(other));
        } else {
            message = cat("move the cable at ", name_of_found(from), " to ", name_of_found(to),
                          found_.port(to).is_linked() ? ", once that is free" : "");
        }
        report_.add({.severity = Severity::kCritical,
                     .check = CheckId::kTopology,
                     .place = found_.place_of(stays),
                     .message = std::move(message),
                     .advice = std::string(kMoveAdvice),
                     .reason = Reason::kLinkLost,
                     .is_instruction = true});
        is_swap ? report_.also_at(found_.place_of(to)) : report_.mention(found_.place_of(to));
    }

    void compare_link(End end) {
        const End peer = *expected_.port(end).peer;
        for (const auto& [near, far] : {std::pair{end, peer}, std::pair{peer, end}}) {
            const std::optional<End> here = matching_.found_for(near);
            if (!here || !found_.port(*here).peer) {
                if (here && served_.contains(*here)) return;
                continue;
            }
            if (served_.contains(*here)) return;
            const End there = *found_.port(*here).peer;
            if (there == matching_.found_for(far)) {
                accounted_.insert(*here);
                return compare_mode(end, *here);
            }
            // Unless a move takes that cable away.
            if (accounted_.contains(*here) || accounted_.contains(there)) continue;
            accounted_.insert(*here);
            add(Severity::kCritical, found_.place_of(*here),
                "this port should lead to " + expected_.name_of(far));
            return report_.mention({.node = expected_.fabric_port(far)});
        }
        add_missing("link", end, {end, peer});
    }

    void compare_mode(End expected, End found) {
        const std::optional<mad::LinkMode> mode = found_.mode_of(found);
        if (!mode) return;
        // Only Mellanox's attribute tells FDR10 from QDR, so a file may have either for it.
        const auto allows = [&](std::optional<mad::Speed> wanted) {
            if (mode->speed == mad::Speed::kFdr10 && wanted == mad::Speed::kQdr) return true;
            const bool may_be_fdr10 =
                mode->speed == mad::Speed::kQdr && found_.node(found).info.vendor != mad::kMellanox;
            return !wanted || mode->speed == wanted || (may_be_fdr10 && wanted == mad::Speed::kFdr10);
        };
        for (const End side : {expected, *expected_.port(expected).peer}) {
            const auto [lanes, speed] = expected_.mode_of(side).value_or(mad::LinkMode{});
            const std::optional<uint16_t> gbps = expected_.port(side).planned_gbps;
            const bool is_other_mode = (lanes && lanes != mode->lanes) || !allows(speed);
            if (!is_other_mode && (!gbps || mode->gbps() == *gbps)) continue;
            const std::string wanted = !is_other_mode ? cat(*gbps, " Gb/s")
                                       : !speed       ? cat(*lanes, 'X')
                                                      : cat(lanes ? cat(*lanes, 'x') : "", name_of(*speed));
            return report_.add_slow(
                found_, found, cat("it runs at ", mode->text(), ", and the file says ", wanted), kAdvice);
        }
    }

    const Topology& expected_;
    const Topology& found_;
    Report& report_;
    Matching matching_;

    // All of the fabric that was found.
    WantedPeers wanted_;
    std::set<End> accounted_;      // An end of each cable that is right, or has its finding.
    std::set<End> served_;         // The ports that a move gives their cable.
    std::set<uint32_t> in_doubt_;  // The nodes that an ambiguous name may mean.
};

}  // namespace

void check_topology(const Evidence& evidence, Report& report) {
    Differences(*evidence.expected, evidence.topology(), report).report();
}

}  // namespace rdmastat::fabric
