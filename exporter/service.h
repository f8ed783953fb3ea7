#pragma once

#include <atomic>
#include <memory>

#include "exporter/fabric/fabric_scraper.h"
#include "exporter/host/host_cables.h"
#include "exporter/host/scraper.h"
#include "exporter/metrics/exposition.h"

namespace rdmastat::exporter {

// All that the exporter has to say, for the server and for --once.
class Service {
public:
    struct Answer {
        MetricSets metrics;
        bool is_complete;
    };

    Service(const std::shared_ptr<host::Machine>& machine, const Settings& settings, const Log& log,
            mad::Connector fabric_connector = mad::connect_to_fabric);

    // For one thread at a time. The other two are for any.
    Answer answer();

    // Stops missing the links and nodes that have gone, and reads the node-name-map again.
    void reload();

    // Ends the answer that is under way.
    void stop();

private:
    Settings settings_;
    Scraper scraper_;
    std::unique_ptr<HostCables> cables_;
    std::unique_ptr<FabricScraper> fabric_;
    std::atomic<bool> must_forget_ = false;
};

}  // namespace rdmastat::exporter
