#include "health/history/grading.h"

#include <algorithm>
#include <span>

#include "base/text.h"

namespace rdmastat::history {
namespace {

Place place_of(const HostSummary* host, const PortSummary* port) {
    Place place = port != nullptr ? port->place : Place{};
    if (host != nullptr) place.host = host->host;
    return place;
}

std::optional<FabricPort> far_end_of(const PortSummary& port) {
    const auto last = std::find_if(port.cablings.rbegin(), port.cablings.rend(),
                                   [](const Cabling& cabling) { return cabling.far_end.has_value(); });
    return last != port.cablings.rend() ? last->far_end : std::nullopt;
}

known::HostSites sites_of(const Cluster& cluster) {
    known::HostSites sites;
    sites.seconds = cluster.covered.seconds();
    std::erase_if(sites.checks, [](CheckId check) {
        return name_of(check).starts_with("cable-") || check == CheckId::kTemperature;
    });
    for (const HostSummary& host : cluster.hosts) {
        sites.add_host(host.host);
        for (const PortSummary& port : host.ports)
            sites.add_port(place_of(&host, &port), port.is_active, port.rail.line_gbps, far_end_of(port));
    }
    for (const HostSummary& node : cluster.fabric.switches) {
        sites.add_host(node.host);
        for (const PortSummary& port : node.ports) {
            const bool is_down = std::ranges::any_of(port.events, [](const Event& event) {
                return event.sign == Sign::kLinkLost && event.goes_on;
            });
            sites.add_port(place_of(&node, &port), !is_down, std::nullopt, far_end_of(port));
        }
    }
    for (const auto& [near, far, gbps] : cluster.fabric.quiet_links)
        sites.add_port({.node = near, .host = near.label}, true, gbps, far);
    sites.add_host(cluster.fabric.whole.host);
    return sites;
}

// What any port shows beside a fault comes and goes with the jobs, and is no fault of its own.
void add_findings(const Incident& incident, double seconds, Findings& findings) {
    const auto add = [&](const HostSummary* host, const PortSummary* port, const Event& event) {
        Finding& finding = findings.emplace_back(event.finding);
        finding.severity = incident.severity();
        if (host != nullptr) finding.place = place_of(host, port);
        if (finding.check == CheckId::kIncrease || finding.check == CheckId::kLinkDown)
            finding.seconds = seconds;
        if (event.sign == Sign::kSwitchLost && event.goes_on) finding.reason = Reason::kLinkLost;
    };
    for (const Symptom& symptom : incident.evidence) {
        const Sign sign = symptom.event->sign;
        const bool went_with_host = incident.event.sign == Sign::kHostLost && symptom.port != nullptr;
        if (symptom.event->finding.check == CheckId::kJobLog) continue;
        if (sign == incident.event.sign || (!is_of_victims(sign) && sign < Sign::kSetup && !went_with_host))
            add(symptom.host, symptom.port, *symptom.event);
    }
    // A remark on a log is no failure of its job.
    const bool is_of_log = incident.event.finding.check == CheckId::kJobLog;
    if (is_of_log ? incident.event.sign < Sign::kSetup : incident.evidence.empty())
        add(incident.host, incident.port, incident.event);
}

Incident incident_of(Finding finding, const Cluster& cluster) {
    Incident incident{{std::move(finding), Sign::kRemark}};
    const Place place = incident.event.finding.place;
    const auto host = std::ranges::find(cluster.hosts, place.host, &HostSummary::host);
    if (host == cluster.hosts.end()) return incident;
    incident.host = &*host;
    for (const PortSummary& port : host->ports) {
        if (port.place.text() != place.text()) continue;
        incident.port = &port;
        incident.event.finding.message.insert(0, cat(host->host, ' ', port.name, ": "));
    }
    return incident;
}

}  // namespace

void grade(Report& report, const std::function<void(const known::Sites&, Findings&)>& apply) {
    const Cluster& cluster = report.cluster();
    report.revise([&](std::vector<Incident>& incidents) {
        Findings findings;
        std::vector<size_t> starts{0};
        for (const Incident& incident : incidents) {
            add_findings(incident, cluster.covered.seconds(), findings);
            starts.push_back(findings.size());
        }
        apply(sites_of(cluster), findings);
        for (size_t i = 0; i < incidents.size(); ++i) {
            const auto own = std::span(findings).subspan(starts[i], starts[i + 1] - starts[i]);
            const auto is_new = [](const Finding& finding) { return finding.known == nullptr; };
            if (own.empty()) continue;
            Finding& whole = incidents[i].event.finding;
            whole.severity = std::ranges::max_element(own, {}, &Finding::severity)->severity;
            if (std::ranges::none_of(own, is_new)) whole.known = own.front().known;
        }
        for (Finding& added : std::span(findings).subspan(starts.back()))
            incidents.push_back(incident_of(std::move(added), cluster));
    });
}

}  // namespace rdmastat::history
