#pragma once

#include <set>
#include <string>

#include "fabric/checks/spots.h"
#include "fabric/targets.h"

namespace rdmastat::fabric {

// The part of a fabric that a check is held to: the nodes and ports of a target, and both ends of each cable
// that they have, had, or should have.
class Focus {
public:
    // A node that is missing may be named as the plan or the earlier sample has it. Throws if a name is in
    // none.
    Focus(const Topology& found, const Evidence& evidence, std::string_view target,
          const SerialFinder& find_serial);

    // Of the fabric, in order.
    std::vector<End> ports() const;

    // Drops the findings about the rest, and adds those on what of the part was not judged.
    void apply(const CheckSet& checks, Findings& findings) const;

    bool has(Spots::Spot spot) const { return is_named(spot) || far_ends_.contains(spot); }

    // "6 of 272 nodes and 40 of 510 links".
    std::string text() const;

private:
    using Spot = Spots::Spot;

    bool is_named(Spot spot) const { return named_.contains(spot) || named_.contains(spots_.node_of(spot)); }
    bool concerns(const Finding& finding) const;
    bool has_twin_of(CheckId check, End end) const;
    void note_unplanned_switches(Findings& findings) const;

    const Topology& found_;
    const Topology* plan_;
    Spots spots_;
    std::set<Spot> named_;
    std::set<Spot> far_ends_;
    std::set<Spot> neighbours_;  // The nodes that have only some ports in it.
};

}  // namespace rdmastat::fabric
