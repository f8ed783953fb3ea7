#include "exporter/service.h"

#include <prometheus/text_serializer.h>

#include "exporter/fabric_metrics.h"
#include "exporter/host_metrics.h"

namespace rdmastat::exporter {

Service::Service(const std::shared_ptr<host::Machine>& machine, const Settings& settings, const Log& log,
                 mad::Connector fabric_connector)
    : settings_(settings), scraper_(std::make_unique<Scraper>(machine, settings, log)) {
    if (settings.fabric)
        fabric_ =
            std::make_unique<FabricScraper>(std::move(fabric_connector), machine->clock(), settings, log);
}

Service::Answer Service::answer() const {
    // Asked for first, so that the fabric and this host are read at the same time.
    const std::optional<FabricScraper::Ticket> ticket =
        fabric_ ? std::optional(fabric_->request()) : std::nullopt;
    const std::shared_ptr<const Scrape> scrape = scraper_->scrape();
    MetricSet metrics;
    add_host_metrics(*scrape, settings_, metrics);
    if (!ticket) return {metrics.take(), scrape->is_complete()};

    const std::shared_ptr<const FabricScrape> sweep = fabric_->await(*ticket);
    add_fabric_metrics(*sweep, metrics);
    // The fabric needs no netlink, so it is no failure that there is no list of local devices.
    return {metrics.take(), sweep->is_complete() && (scrape->is_complete() || scrape->ports.empty())};
}

void Service::stop() {
    scraper_->stop();
    if (fabric_) fabric_->stop();
}

std::string exposition_text(const Families& families) {
    return prometheus::TextSerializer().Serialize(families);
}

}  // namespace rdmastat::exporter
