#pragma once

#include <deque>
#include <map>
#include <optional>

#include "fabric/checks/evidence.h"
#include "fabric/compare/matching.h"

namespace rdmastat::fabric {

// A finding's place may be of the fabric, of its plan or of an earlier sample. Here a node or port is one
// value, whichever of these views it is from.
class Spots {
public:
    struct View {
        const Topology* topology;
        const Survey* survey;  // Not of a plan.
    };

    // It is of the fabric's own view, which is the first, if it was found. Port 0 stands for the node.
    struct Spot {
        size_t view = 0;
        End end;

        bool is_found() const { return view == 0; }
        auto operator<=>(const Spot&) const =
            default;  // NOLINT(modernize-use-nullptr): a fault of clang-tidy 14
    };

    Spots(const Topology& found, const Evidence& evidence);

    const std::vector<View>& views() const { return views_; }
    Spot of(size_t view, End end) const;
    Spot node_of(Spot spot) const { return of(spot.view, {spot.end.node, 0}); }
    std::optional<Spot> of(const std::optional<FabricPort>& place) const;

private:
    std::vector<View> views_;
    std::deque<Matching> matchings_;  // For each view but the first.
    std::map<FabricPort::NodeKey, Spot> nodes_;
};

}  // namespace rdmastat::fabric
