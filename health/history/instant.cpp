#include "health/history/instant.h"

#include <algorithm>

#include "health/history/limits.h"

namespace rdmastat::history {

ClusterAtInstant::ClusterAtInstant(const Report& report, const Instant& instant)
    : cluster_(report.cluster()), instant_(instant) {
    hosts_.reserve(cluster_.hosts.size());
    for (const HostSummary& host : cluster_.hosts) hosts_.push_back(find(host));
    const auto entry_of = [&](const HostSummary* host) -> HostAtInstant& {
        return hosts_[static_cast<size_t>(host - cluster_.hosts.data())];
    };
    for (const Incident& incident : report.incidents()) {
        const Severity severity = incident.severity();
        if ((severity != Severity::kWarning && severity != Severity::kCritical) || !is_current(incident))
            continue;
        for (const Symptoms* symptoms : {&incident.evidence, &incident.effects}) {
            for (const Symptom& symptom : *symptoms) {
                if (symptom.is_in_fabric) continue;
                Standing& standing = entry_of(symptom.host).standing;
                standing = std::max(standing, Standing::kVictim);
                if (symptoms == &incident.evidence && symptom.port != nullptr) at_fault_.insert(symptom.port);
            }
        }
        if (incident.host == nullptr) continue;
        HostAtInstant& cause = entry_of(incident.host);
        cause.standing = Standing::kCause;
        cause.severity = std::max(cause.severity, severity);
    }
}

HostAtInstant ClusterAtInstant::find(const HostSummary& host) const {
    const auto silent = [&](std::optional<double> since) {
        return HostAtInstant{&host, Standing::kSilent, Severity::kOk, std::nullopt, since};
    };
    const double time = instant_.time;
    if (!host.covered || (!instant_.is_live && time < host.covered->from)) return silent(host.last_before);
    if (!(instant_.is_live && host.is_growing) && is_gap(time - host.covered->to, host.interval))
        return silent(host.covered->to);
    for (const Event& event : host.events) {
        const bool is_break = event.finding.check == CheckId::kGap || event.finding.check == CheckId::kReboot;
        if (is_break && !instant_.is_live && event.when->from < time - instant_.span && time < event.when->to)
            return silent(event.when->from);
    }
    const Grid& grid = cluster_.grid;
    const Slot past =
        grid.slot_up_to(instant_.is_live ? host.covered->to : std::min(time, host.covered->to)) + 1;
    const Slot size = grid.slots_in(std::max(instant_.span, host.interval));
    return {&host, Standing::kWell, Severity::kOk, Slots{past - size, past}};
}

// Errors come in bursts, and their victims suffer for a while after the last.
bool ClusterAtInstant::is_current(const Incident& incident) const {
    const Event& event = incident.event;
    return !event.when || ((instant_.is_live || event.when->from <= instant_.time) &&
                           (event.goes_on || event.when->to + kReaction >= instant_.time - instant_.span));
}

bool ClusterAtInstant::is_down(const HostAtInstant& host, const PortSummary& port) const {
    const double end = host.host->covered->to;
    if (instant_.is_live || instant_.time >= end) return !port.is_active;
    bool has_changed = false;
    for (const Event& event : port.events) {
        if (event.sign != Sign::kLinkLost) continue;
        has_changed = true;
        if (std::ranges::any_of(event.times(), [&](Period when) { return when.contains(instant_.time); }))
            return true;
    }
    return !has_changed && !port.is_active;
}

}  // namespace rdmastat::history
