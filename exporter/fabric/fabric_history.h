#pragma once

#include "exporter/fabric/lost_links.h"
#include "fabric/checks/evidence.h"

namespace rdmastat::exporter {

// Stands in for the snapshot of `fabric check since`.
class FabricHistory {
public:
    // The topology of the sweeps that follow.
    void turn_to(const std::shared_ptr<const fabric::Topology>& topology, Nanoseconds uptime);

    // In order: the linked ones, and the switch ports of links that were lost.
    std::vector<fabric::End> ports_to_read() const;

    // Takes in the evidence's sweep, and gives what the default checks find.
    Findings judge(fabric::Evidence& evidence);

    const LostLinks& losses() const { return losses_; }
    void expire(Nanoseconds uptime) { losses_.expire(uptime); }
    void forget_losses();

private:
    struct Generation {
        fabric::Sweep sweep;                               // Moved onto the latest topology.
        std::shared_ptr<const fabric::Topology> topology;  // As it was then.
    };

    void age(const fabric::Sweep& now);

    fabric::Sweep last_read_;
    Generation baseline_;
    Generation successor_;
    LostLinks losses_;
};

}  // namespace rdmastat::exporter
