#include "exporter/service.h"

#include <prometheus/text_serializer.h>

#include "exporter/host_metrics.h"

namespace rdmastat::exporter {

Service::Service(std::shared_ptr<const host::Machine> machine, const Settings& settings, const Log& log)
    : settings_(settings), scraper_(std::make_unique<Scraper>(std::move(machine), settings, log)) {}

Service::Answer Service::answer() const {
    const std::shared_ptr<const Scrape> scrape = scraper_->scrape();
    MetricSet metrics;
    add_host_metrics(*scrape, settings_, metrics);
    return {metrics.take(), scrape->is_complete()};
}

std::string exposition_text(const Families& families) {
    return prometheus::TextSerializer().Serialize(families);
}

}  // namespace rdmastat::exporter
