#pragma once

#include "exporter/metrics/metric_set.h"
#include "fabric/checks/evidence.h"
#include "fabric/hardware/hardware_scan.h"

namespace rdmastat::exporter {

// The cables and the hardware of the fabric, which are read between the scrapes and far more seldom.
class FabricSurveys {
public:
    FabricSurveys(BerLimits limits, bool is_sparse) : is_sparse_(is_sparse) { evidence_.ber_limits = limits; }

    // Starts a survey, or goes on with one that has paused. True if it has ended.
    bool work(mad::Window& window, const std::shared_ptr<const fabric::Topology>& topology,
              const std::function<bool()>& must_pause);

    // The one under way, whose window or LIDs are no longer good.
    void abandon() { scan_.reset(); }

    // Of the last that has ended. The metrics are null before the first.
    const Findings& findings() const { return findings_; }
    const std::shared_ptr<const MetricSet>& metrics() const { return metrics_; }

private:
    void judge();
    void make_metrics();

    bool is_sparse_;
    fabric::Sweep unfinished_;
    std::optional<fabric::HardwareScan> scan_;
    fabric::Evidence evidence_;
    Findings findings_;
    std::shared_ptr<const MetricSet> metrics_;
};

}  // namespace rdmastat::exporter
