#pragma once

#include <span>

#include "counters/comparison.h"
#include "health/finding.h"

// A rail against the like rails of its host. rdmastat-check(8) has the rule.
namespace rdmastat {

// Less than this share of the usual is odd.
inline constexpr double kFarLess = 0.8;

// And with less than this it is unused, rather than slow.
inline constexpr double kIdleShare = 0.02;

struct Rail {
    std::string kind = {};                      // The same for siblings. Empty for a port that has none.
    std::optional<double> gbps = std::nullopt;  // The mean of both directions.
    double line_gbps = 0;

    // From compare_siblings(). The share is absent if the siblings are idle.
    std::optional<double> share = std::nullopt;
    bool is_odd = false;

    bool is_busy_at(double load) const;
};

// Without its load.
Rail rail_at(const Link& link, const PortFacts& info);
void compare_siblings(std::span<Rail> rails);

Finding slow_rail_at(Place place, double share, Severity severity);

// Notes, since a job may use its rails unevenly on purpose.
Findings judge_siblings(const std::vector<PortChange>& changes);

}  // namespace rdmastat
