#pragma once

#include <atomic>
#include <memory>
#include <optional>

#include "base/process/background.h"
#include "exporter/host/scraper.h"
#include "exporter/metrics/metric_set.h"
#include "host/sampler.h"
#include "mad/transport.h"

namespace rdmastat::exporter {

// One reading of this host's cables and of its adapters' temperatures.
struct CableReading {
    Snapshot snapshot;
    Nanoseconds uptime{};
    Findings findings;
    std::vector<std::string> unread;
    MetricSet metrics;
};

// Modules are slow and may hang. So they are read beside the scrapes, with workers of their own, and far more
// seldom.
class HostCables {
public:
    HostCables(const host::Machine& machine, const Settings& settings, Log log,
               mad::Connector fabric_connector);
    HostCables(const HostCables&) = delete;
    ~HostCables() { stop(); }

    // Starts a reading if one is due, and gives the last that has ended, or null. Only --once waits.
    std::shared_ptr<const CableReading> latest();

    double seconds_since(const CableReading& reading) const {
        return in_seconds(machine_.clock().uptime() - reading.uptime);
    }

    void read_soon() { is_due_ = true; }
    void stop() { machine_.stop(); }

private:
    Snapshot sample();
    CableReading read(const CableReading* last);

    const Settings settings_;
    const Log log_;
    const mad::Connector fabric_connector_;
    host::Machine machine_;
    host::Sampler sampler_;
    std::atomic<bool> is_due_ = true;
    std::shared_ptr<const CableReading> latest_;
    std::optional<Background<CableReading>> next_;  // --once needs none.
};

}  // namespace rdmastat::exporter
