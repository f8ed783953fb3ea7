#pragma once

#include <string>
#include <vector>

#include "counters/counter_globs.h"
#include "counters/difference.h"
#include "health/finding.h"
#include "health/limit.h"

namespace rdmastat {

// Errors an hour that InfiniBand customarily allows a sound link.
inline constexpr double kCustomaryErrors = 120;

// How counters are judged, on this host and in the fabric.
struct CounterRules {
    Limits thresholds;
    Limits increases;
    CounterGlobs ignored;

    bool has_limits() const { return !thresholds.empty() || !increases.empty(); }

    bool ignores(const CounterKey& key) const;

    // Whether a rule looks at this counter. No other needs to be read.
    bool concern(const CounterKey& key) const;

    void judge_values(const Readings& readings, const Place& place, Findings& findings) const;
    void judge_saturation(const Readings& readings, const Place& place, Findings& findings) const;
    void judge_increases(const Difference& difference, const Place& place, Findings& findings) const;

    // Throws for a name that neither the catalogue nor one of `seen` has.
    void require_known(const std::vector<CounterKey>& seen) const;

    // A message for each such name among the ignored. It harms no verdict, and so is no error.
    std::vector<std::string> idle_ignores(const std::vector<CounterKey>& seen) const;

    // A limit on a counter that no port has would pass for ever.
    void judge_coverage(const std::vector<CounterKey>& seen, Findings& findings) const;
};

// For a port that is down in both samples. It raises nothing, unless it was up in between, or speaks for its
// device.
void keep_only_flaps(Difference& difference);

}  // namespace rdmastat
