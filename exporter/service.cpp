#include "exporter/service.h"

#include "exporter/host/host_metrics.h"

namespace rdmastat::exporter {

Service::Service(const std::shared_ptr<host::Machine>& machine, const Settings& settings, const Log& log,
                 mad::Connector fabric_connector)
    : settings_(settings), scraper_(machine, settings, log) {
    if (settings.cables) cables_ = std::make_unique<HostCables>(*machine, settings, log, fabric_connector);
    if (settings.fabric)
        fabric_ =
            std::make_unique<FabricScraper>(std::move(fabric_connector), machine->clock(), settings, log);
}

Service::Answer Service::answer() {
    // Asked for first, so that the fabric and this host are read at the same time.
    const std::optional<FabricScraper::Ticket> ticket =
        fabric_ ? std::optional(fabric_->request()) : std::nullopt;
    if (must_forget_.exchange(false)) scraper_.forget_losses();
    Scrape scrape = scraper_.scrape();
    const auto metrics = std::make_shared<MetricSet>(settings_.sparse);
    metrics->add("rdma_exporter_build_info", "The exporter's release.", {{"version", RDMASTAT_VERSION}}, 1);
    MetricSets sets{metrics};
    bool is_complete = scrape.is_complete();
    if (const std::shared_ptr<const CableReading> cables = cables_ ? cables_->latest() : nullptr) {
        scrape.findings.insert(scrape.findings.end(), cables->findings.begin(), cables->findings.end());
        metrics->add("rdma_cables_age_seconds", "The time since the cables were read.", {},
                     cables_->seconds_since(*cables));
        sets.emplace_back(cables, &cables->metrics);
        is_complete = is_complete && worst_of(cables->findings) != Severity::kUnknown;
    }
    apply_severities(settings_.severities, scrape.findings);
    add_host_metrics(scrape, settings_, *metrics);
    if (!ticket) return {std::move(sets), is_complete};

    const std::shared_ptr<const FabricScrape> sweep = fabric_->await(*ticket);
    sets.emplace_back(sweep, &sweep->metrics);
    if (sweep->surveyed) sets.push_back(sweep->surveyed);
    // The fabric needs no netlink, so it is no failure that there is no list of local devices.
    return {std::move(sets), sweep->is_complete && (is_complete || scrape.ports.empty())};
}

void Service::reload() {
    must_forget_ = true;
    if (cables_) cables_->read_soon();
    if (fabric_) fabric_->reload();
}

void Service::stop() {
    scraper_.stop();
    if (cables_) cables_->stop();
    if (fabric_) fabric_->stop();
}

}  // namespace rdmastat::exporter
