#pragma once

#include <optional>
#include <vector>

#include "fabric/compare/comparison.h"

namespace rdmastat::fabric {

// What moved on a link, which either end may know.
struct LinkLoad {
    End end;
    std::optional<Difference> here;
    std::optional<Difference> at_peer;
    double utilisation = 0;   // From 0 to 1. As the next, for ranking only: 0 where it is not known.
    double waiting = 0;       // The share of the time, at the end that waits more.
    bool has_errors = false;  // They rose at an end, or were reset there.
    std::optional<End> busier_end = std::nullopt;  // By load_of(), if an end knows the utilisation.
};

LinkLoad load_of(const Sweep& sweep, const Baseline& baseline, End end);

// The same without the differences where nothing but traffic and waiting has moved, as on nearly all links.
LinkLoad rank_of(const Sweep& sweep, const Baseline& baseline, End end);

struct RankedLink {
    End end;
    double value;
};

// So many of them, the highest first, and equal ones in their order.
std::vector<End> highest_of(std::vector<RankedLink> links, size_t count);

}  // namespace rdmastat::fabric
