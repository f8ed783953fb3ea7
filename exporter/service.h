#pragma once

#include <prometheus/collectable.h>

#include <memory>
#include <string>

#include "exporter/fabric_scraper.h"
#include "exporter/metric_set.h"
#include "exporter/scraper.h"

namespace rdmastat::exporter {

// All that the exporter has to say, for the server and for --once.
class Service final : public prometheus::Collectable {
public:
    struct Answer {
        Families families;
        bool is_complete;
    };

    Service(const std::shared_ptr<host::Machine>& machine, const Settings& settings, const Log& log,
            mad::Connector fabric_connector = mad::connect_to_fabric);

    Answer answer() const;
    Families Collect() const override { return answer().families; }

    // Ends the scrapes that are waiting.
    void stop();

private:
    Settings settings_;
    std::unique_ptr<Scraper> scraper_;
    std::unique_ptr<FabricScraper> fabric_;
};

std::string exposition_text(const Families& families);

}  // namespace rdmastat::exporter
