#pragma once

#include <vector>

#include "health/host/host_rules.h"

namespace rdmastat::exporter {

// Stands in for the snapshot of `check since`: each port's counters of some minutes ago, with the best state
// that it has had in the last day.
class HostHistory {
public:
    // Takes in the snapshot. The evidence points into it, and into this object until the next call.
    HostEvidence advance(const Snapshot& now, Nanoseconds uptime);

    // Takes the ports and states of the next snapshot for the right ones.
    void forget_losses() { forgets_ = true; }

private:
    struct Memory {
        PortSample successor;  // It becomes the baseline when it is old enough.
        Nanoseconds last_well;
    };

    void follow(PortSample& baseline, Memory& memory, const PortSample& port, Nanoseconds uptime) const;
    bool has_expired(const PortSample& baseline, const Memory& memory, Nanoseconds uptime) const;

    Snapshot baseline_;
    std::vector<Memory> memories_;  // One for each of its ports.
    bool forgets_ = false;
};

}  // namespace rdmastat::exporter
