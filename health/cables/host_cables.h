#pragma once

#include <vector>

#include "counters/comparison.h"
#include "health/cables/cable_rules.h"

// This host's cables, in the form that the rules and views of cables take.
namespace rdmastat {

enum class BerPeriod {
    kBetweenSamples,
    kLongest,  // Since the last clear where the bits are counted, and between the samples where not.
};

// Whether some port counts errors but no bits, and so has a rate only between two samples.
bool needs_two_samples(const Snapshot& snapshot);

// One for each port, or each slave of a bond. They point into the samples.
std::vector<Cable> host_cables(const std::vector<PortPair>& ports, BerPeriod period);

// Notes on the ports whose rates are not for that period, or are missing for want of an earlier sample.
Findings cable_period_notes(const std::vector<Cable>& cables, BerPeriod period);

// The rules of cables, those notes, the reads that failed, and a limit that nothing can be held to.
Findings judge_host_cables(const std::vector<PortPair>& ports, BerPeriod period, const BerLimits& limits);

}  // namespace rdmastat
