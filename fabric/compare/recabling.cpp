#include "fabric/compare/recabling.h"

#include <algorithm>
#include <set>

namespace rdmastat::fabric {

std::vector<CableMove> cable_moves(const Topology& topology, const WantedPeers& wanted) {
    std::vector<CableMove> candidates;
    for (const auto& [stays, to] : wanted) {
        const std::optional<End> from = topology.port(stays).peer;
        if (!from || *from == to) continue;
        const std::optional<End> other = topology.port(to).peer;
        const auto others_wish = other ? wanted.find(*other) : wanted.end();
        candidates.push_back({stays, *from, to, others_wish != wanted.end() && others_wish->second == *from});
    }
    // Either end of a cable could move. The least work is within one node, and then at switches.
    std::ranges::stable_sort(candidates, std::greater{}, [&](const CableMove& move) {
        return std::tuple(move.is_swap, move.from.node == move.to.node, !topology.port(move.to).is_linked(),
                          topology.node(move.from).is_switch() && topology.node(move.to).is_switch());
    });

    std::vector<CableMove> moves;
    std::set<End> used;    // The ends of cables that have their move.
    std::set<End> served;  // The ports that get their cable by one.
    for (const CableMove& move : candidates) {
        if (used.contains(move.stays) || served.contains(move.stays)) continue;
        moves.push_back(move);
        used.insert({move.stays, move.from});
        served.insert({move.stays, move.to});
        if (!move.is_swap) continue;
        const End other = *topology.port(move.to).peer;
        used.insert({other, move.to});
        served.insert({other, move.from});
    }
    std::ranges::sort(moves, {}, &CableMove::from);
    return moves;
}

}  // namespace rdmastat::fabric
