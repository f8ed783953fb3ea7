#pragma once

#include "exporter/fabric/lost_links.h"
#include "fabric/checks/evidence.h"
#include "fabric/congestion/congestion.h"

namespace rdmastat::exporter {

// Stands in for the snapshot of `fabric check since`.
class FabricHistory {
public:
    // The topology of the sweeps that follow.
    void turn_to(const std::shared_ptr<const fabric::Topology>& topology, Nanoseconds uptime);

    // Takes in the evidence's sweep, and gives what the default checks find.
    Findings judge(fabric::Evidence& evidence);

    // Between the last two sweeps. Absent after the first.
    const std::optional<fabric::Congestion>& congestion() const { return congestion_; }

    const LostLinks& losses() const { return losses_; }
    void expire(Nanoseconds uptime) { losses_.expire(uptime); }
    void forget_losses(const fabric::Managers& managers);

private:
    struct Generation {
        fabric::Sweep sweep;                               // Moved onto the latest topology.
        std::shared_ptr<const fabric::Topology> topology;  // As it was then.
        fabric::Managers managers;
    };

    void look_for_congestion(const fabric::Sweep& now);
    void age(const fabric::Evidence& evidence);

    fabric::Sweep last_read_;
    Generation baseline_;
    Generation successor_;
    LostLinks losses_;
    std::optional<fabric::Congestion> congestion_;
    Nanoseconds searched_{};
};

}  // namespace rdmastat::exporter
