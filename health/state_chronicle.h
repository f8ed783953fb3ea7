#pragma once

#include "health/host/host_rules.h"
#include "health/story.h"

namespace rdmastat {

// What `check` says of a host's states, such as its PCIe links, and when that held.
class StateChronicle {
public:
    explicit StateChronicle(const HealthRules& rules) : rules_(rules) {}

    // States that others have followed. `held` is from their first sample to their last.
    void take(const Snapshot& snapshot, Period held);

    // All that holds in the last sample, and what has passed but lasted. One sample alone also gives the
    // notes on what was counted before it.
    Events finish(const Snapshot& last, Period held, bool is_alone) &&;

private:
    struct Fault {
        Finding finding;
        Period when;
        double seconds;
    };

    std::vector<Fault>::iterator find(const Finding& finding);
    HostEvidence evidence_of(const Snapshot& snapshot) const;

    const HealthRules& rules_;
    std::optional<double> first_;  // Of all samples.
    std::vector<Fault> faults_;
};

}  // namespace rdmastat
