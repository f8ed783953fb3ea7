#include "exporter/host/host_cables.h"

#include <algorithm>

#include "exporter/host/host_metrics.h"
#include "exporter/metrics/cable_metrics.h"
#include "fabric/hardware/hardware_scan.h"
#include "health/cables/host_cables.h"
#include "health/host/host_judges.h"
#include "host/cables/cables.h"

namespace rdmastat::exporter {
namespace {

host::Sampler cable_sampler(host::Machine& machine, const Settings& settings) {
    const host::Sources sources = machine.sources(settings.sysfs);
    const host::ReadBounds limits{.each = settings.timeout,
                                  .in_own_processes = settings.once && has_drivers(sources)};
    return {{machine, sources, settings.selection, limits},
            host::without_counters({.info = host::Scope::Info::kHealth, .temperature = true})};
}

void add_host_cable_metrics(const Snapshot& snapshot, const std::vector<Cable>& cables, MetricSet& metrics) {
    for (const PortSample& port : snapshot.ports) {
        const Labels labels = host_labels(Place::of(port.link));
        if (port.info.temperature)
            metrics.add("rdma_adapter_temperature_celsius", "The temperature of the port's adapter.", labels,
                        *port.info.temperature);
        if (port.info.temperature_limit)
            metrics.add("rdma_adapter_temperature_limit_celsius", "From this on, the adapter is too hot.",
                        labels, *port.info.temperature_limit);
    }
    for (const Cable& cable : cables) {
        const Place& place = cable.front().place;
        const Labels labels = host_labels(place);
        const std::optional<std::string> slave = member_of(place.link, &HostPort::slave);
        add_cable_metrics("rdma_", cable.front(), slave ? labels + Labels{{"slave", *slave}} : labels,
                          metrics);
    }
}

}  // namespace

HostCables::HostCables(const host::Machine& machine, const Settings& settings, Log log,
                       mad::Connector fabric_connector)
    : settings_(settings),
      log_(std::move(log)),
      fabric_connector_(std::move(fabric_connector)),
      machine_(machine.another()),
      sampler_(cable_sampler(machine_, settings)) {
    if (!settings.once) next_.emplace([this] { return read(latest_.get()); });
}

std::shared_ptr<const CableReading> HostCables::latest() {
    if (next_ && !next_->is_busy() &&
        (is_due_.exchange(false) || !latest_ ||
         machine_.clock().uptime() >= latest_->uptime + settings_.cable_refresh))
        next_->start();
    if (next_ && !next_->has_ended()) return latest_;

    const auto last = latest_;
    latest_ = std::make_shared<const CableReading>(next_ ? next_->take() : read(last.get()));
    for (const std::string& reason : latest_->unread) {
        if (!last || std::ranges::count(last->unread, reason) == 0) log_("cables: " + reason);
    }
    return latest_;
}

Snapshot HostCables::sample() {
    const auto ask_adapter = [connect = fabric_connector_, clock = &machine_.clock(),
                              access = settings_.access](const Link& link) {
        mad::Window window(connect({{link.device, link.port}}), *clock, with_site_defaults(access, "/etc"));
        return fabric::read_local_signal(window, fabric::kCableTopics);
    };
    Snapshot snapshot = sampler_.next();
    host::read_cables(machine_, sampler_.tracker().sources(), sampler_.tracker().limits(),
                      {true, ask_adapter}, snapshot.ports);
    return snapshot;
}

CableReading HostCables::read(const CableReading* last) {
    Clock& clock = machine_.clock();
    CableReading reading{{}, clock.uptime(), {}, {}, MetricSet(settings_.sparse)};
    try {
        Snapshot before = last != nullptr ? last->snapshot : Snapshot{};
        reading.snapshot = sample();
        if (last == nullptr && needs_two_samples(reading.snapshot)) {
            clock.sleep_until(clock.uptime() + std::chrono::seconds(1));
            before = std::exchange(reading.snapshot, sample());
        }
        const std::vector<PortPair> pairs = selected_pairs(before, reading.snapshot, settings_.selection);
        const BerPeriod period = last != nullptr ? BerPeriod::kBetweenSamples : BerPeriod::kLongest;
        const std::vector<Cable> cables = host_cables(pairs, period);
        reading.findings = judge_host_cables(pairs, period, settings_.ber_limits);
        judge_heat({pairs}, reading.findings);
        for (const Finding& note : unread_cable_notes(cables)) reading.unread.push_back(note.message);
        add_host_cable_metrics(reading.snapshot, cables, reading.metrics);
    } catch (const std::exception& error) {
        reading.findings = {{Severity::kUnknown, CheckId::kError, {}, error.what()}};
        reading.unread = {error.what()};
    }
    return reading;
}

}  // namespace rdmastat::exporter
