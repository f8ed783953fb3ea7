#include "exporter/host/host_metrics.h"

#include <algorithm>

#include "base/text.h"
#include "counters/totals.h"
#include "exporter/metrics/finding_metrics.h"
#include "health/host/congestion.h"

namespace rdmastat::exporter {
namespace {

struct RoleMetric {
    Role role;
    const char* name;
    std::string_view help;
};

constexpr RoleMetric kRoleMetrics[] = {
    {Role::kTxBytes, "rdma_port_transmit_bytes_total",
     "Bytes sent, whichever counters the driver keeps them in."},
    {Role::kRxBytes, "rdma_port_receive_bytes_total",
     "Bytes received, whichever counters the driver keeps them in."},
    {Role::kTxPackets, "rdma_port_transmit_packets_total",
     "Packets sent, whichever counters the driver keeps them in."},
    {Role::kRxPackets, "rdma_port_receive_packets_total",
     "Packets received, whichever counters the driver keeps them in."},
    {Role::kEcnMarks, "rdma_port_ecn_marks_total", "Packets that arrived with an ECN mark."},
    {Role::kCnpsSent, "rdma_port_cnps_sent_total", "Congestion notifications sent."},
    {Role::kCnpsReceived, "rdma_port_cnps_received_total", "Congestion notifications received."},
    {Role::kRetransmissions, "rdma_port_retransmissions_total",
     "Events that made the port send packets again."},
};

void add_status(const PortSample& port, const Labels& place, MetricSet& metrics) {
    const PortFacts& info = port.info;
    metrics.add("rdma_port_scrape_success", "Whether the whole port was read in time.", place,
                port.failure.empty() ? 1 : 0);
    if (!port.unreadable.empty()) {
        metrics.add("rdma_port_unreadable_counters", "Counters that gave an error, and are absent.", place,
                    static_cast<double>(port.unreadable.size()));
    }
    if (port.port_counters_hidden)
        metrics.add("rdma_port_counters_hidden", "sysfs shows no port counters here, as in a container.",
                    place, 1);
    if (!info.state && !info.link_layer) return;

    const auto text = [](const char* name, const PortFacts::Text& value) {
        return Label{name, value ? std::string_view(*value) : ""};
    };
    metrics.add("rdma_port_info", "What the port says about itself.",
                place + Labels{text("link_layer", info.link_layer),
                               text("state", info.state),
                               text("phys_state", info.phys_state),
                               text("link_width", info.width),
                               text("link_speed", info.speed),
                               text("netdev", info.netdev),
                               text("node_guid", info.node_guid),
                               text("hca_type", info.model),
                               text("board_id", info.board_id),
                               text("firmware", info.firmware),
                               {"role", cat(name_of(port.link.port_class.role))}},
                1);
    constexpr std::string_view kStates[] = {"NOP", "DOWN", "INIT", "ARMED", "ACTIVE", "ACTIVE_DEFER"};
    if (const auto* state = std::ranges::find(kStates, info.state.value_or("")); state != std::end(kStates)) {
        metrics.add("rdma_port_state", "1 down, 2 init, 3 armed, 4 active, 5 active and deferring.", place,
                    static_cast<double>(state - kStates));
    }
    if (info.rate_gbps)
        metrics.add("rdma_port_rate_bytes_per_second", "The line rate in each direction.", place,
                    *info.rate_gbps * 1e9 / 8);
}

void add_netdev_counter(const Reading& reading, const Labels& place, MetricSet& metrics) {
    const auto value = static_cast<double>(reading.value);
    const std::optional<std::string> priority = pause_priority_of(reading);
    if (priority) {
        const bool is_sent = reading.role() == Role::kPausesSent || reading.role() == Role::kPauseTimeSent;
        const Labels labels = place + Labels{{"direction", is_sent ? "tx" : "rx"}, {"priority", *priority}};
        if (reading.unit() == Unit::kMicroseconds)
            return metrics.add("rdma_port_pause_seconds_total",
                               "Time paused: rx by the network, tx by this host.", labels, value / 1e6);
        metrics.add("rdma_port_pause_frames_total", "Pause frames: rx from the network, tx from this host.",
                    labels, value);
    } else if (reading.kind() != Kind::kGauge) {
        metrics.add("rdma_netdev_statistic_total",
                    "A statistic of the port's interface; see rdmastat explain.",
                    place + Labels{{"statistic", reading.name}}, value);
    }
}

void add_counters(const PortReport& port, const Labels& place, MetricSet& metrics) {
    const Readings& readings = port.sample.readings;
    std::vector<MetricSet::Counted> counters;
    counters.reserve(readings.size());
    for (const Reading& reading : readings) {
        if (reading.source == Source::kNetdev) {
            if (metrics.keeps(reading.value)) add_netdev_counter(reading, place, metrics);
        } else {
            counters.push_back({reading.name, reading.row, reading.value});
        }
        if (reading.is_saturated()) {
            metrics.add("rdma_counter_saturated", kSaturatedHelp, place + Labels{{"counter", reading.name}},
                        1);
        }
    }
    metrics.add_counters("rdma_", counters, place);
    for (const RoleMetric& metric : kRoleMetrics) {
        if (const std::optional<uint64_t> total = steady_total_of(readings, metric.role))
            metrics.add(metric.name, metric.help, place, static_cast<double>(*total));
    }
    if (const std::optional<Amount> flaps = lifetime_flaps(port.sample)) {
        metrics.add("rdma_port_flaps_total", "Times that the link went down.", place,
                    static_cast<double>(flaps->delta));
    }
    for (const auto& [kind, total] : port.errors) {
        metrics.add("rdma_port_errors_total",
                    "What the error counters have counted, by the severity that rdmastat check gives them.",
                    place + Labels{{"severity", kind == Kind::kCriticalError ? "critical" : "warning"}},
                    static_cast<double>(total));
    }
    if (!port.errors.empty()) {
        metrics.add("rdma_port_error_resets_total", "Scrapes that found an error counter cleared.", place,
                    static_cast<double>(port.error_resets));
    }
    if (port.sample.hw_period)
        metrics.add("rdma_port_hw_counters_period_seconds",
                    "Counter sets make the hw counters so slow that they are read only this often.", place,
                    *port.sample.hw_period);
    for (const auto& [what, age] : {std::pair{"hw_counters", port.hw_age}, {"counter_sets", port.sets_age}}) {
        if (age)
            metrics.add("rdma_port_reading_age_seconds",
                        "The age of values that are too slow to read for each scrape.",
                        place + Labels{{"of", what}}, *age);
    }
    for (const OptionalCounter& counter : port.optional_counters) {
        metrics.add("rdma_optional_enabled", "Whether the optional counter counts.",
                    place + Labels{{"counter", counter.name}}, counter.enabled ? 1 : 0);
    }
}

void add_totals(std::string_view prefix, const Totals& totals, const Labels& labels, MetricSet& metrics) {
    std::vector<MetricSet::Counted> counters;
    for (const auto& [name, value] : totals) counters.push_back({name, find_row(name, Source::kHw), value});
    metrics.add_counters(prefix, counters, labels);
}

// Those with counters come first, then the order of ports and pids, which changes little from scrape to
// scrape.
template <class LabelsOf>
void add_capped(const Scrape& scrape, std::vector<SetGroup> SetGroups::*groups, std::string_view kind,
                size_t most, LabelsOf own_labels, MetricSet& metrics) {
    size_t count = 0;
    for (const bool with_counters : {true, false}) {
        for (const PortReport& port : scrape.ports) {
            for (const SetGroup& group : port.sets.*groups) {
                if (group.totals.empty() == with_counters || ++count > most) continue;
                const Labels labels = host_labels(Place::of(port.sample.link)) + own_labels(group);
                metrics.add(cat("rdma_", kind, "_qps"), "The QPs that it has on the port.", labels,
                            static_cast<double>(group.qps));
                add_totals(cat("rdma_", kind, '_'), group.totals, labels, metrics);
            }
        }
    }
    metrics.add("rdma_omitted", "Processes or jobs left out because of --max-processes.", {{"kind", kind}},
                static_cast<double>(count - std::min(count, most)));
}

}  // namespace

Labels host_labels(const Place& place) {
    const HostPort link = place.link.value_or(HostPort{});
    Labels labels{{"device", link.device}, {"port", place.link ? cat(link.port) : ""}};
    if (!link.netns) return labels;
    return labels + Labels{{"netns", link.netns->name}, {"pod", link.netns->pod.value_or("")}};
}

void add_host_metrics(const Scrape& scrape, const Settings& settings, MetricSet& metrics) {
    metrics.add("rdma_scrape_success", "Whether the devices could be listed.", {},
                scrape.failure.empty() ? 1 : 0);
    if (scrape.failure.empty())
        metrics.add("rdma_ports", "The selected ports.", {}, static_cast<double>(scrape.ports.size()));
    add_findings("rdma_check_", scrape.findings, host_labels, metrics);
    for (const PortReport& port : scrape.ports) {
        const Labels place = host_labels(Place::of(port.sample.link));
        add_status(port.sample, place, metrics);
        add_counters(port, place, metrics);
        for (const SetGroup& group : port.sets.qp_types)
            add_totals("rdma_qp_type_", group.totals, place + Labels{{"qp_type", group.name}}, metrics);
    }
    if (!settings.processes) return;

    // Prometheus has its own use for a label called job.
    const auto of_process = [](const SetGroup& group) {
        const Process& process = group.process;
        return Labels{{"pid", cat(process.pid.value_or(0))},
                      {"comm", process.command.value_or("")},
                      {"workload", process.job.value_or("")}};
    };
    add_capped(scrape, &SetGroups::processes, "process", settings.most_processes, of_process, metrics);
    add_capped(
        scrape, &SetGroups::jobs, "job", settings.most_processes,
        [](const SetGroup& group) {
            return Labels{{"workload", group.name}};
        },
        metrics);
}

}  // namespace rdmastat::exporter
