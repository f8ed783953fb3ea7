#include "health/logs/log_incidents.h"

#include <algorithm>
#include <set>

#include "base/text.h"
#include "health/history/limits.h"

namespace rdmastat::logs {
namespace {

using history::Event;
using history::Incident;
using history::Sign;
using history::Symptom;

Event event_of(Severity severity, std::string message, std::string advice, const Complaint& complaint,
               std::optional<Period> when) {
    Event event{{severity, CheckId::kJobLog, {}, std::move(message), std::move(advice)}, Sign::kGaveUp, when};
    if (complaint.kind == Kind::kCompletion) event.finding.value = uint64_t{complaint.status};
    return event;
}

Event event_of(const Voice& voice) {
    return event_of(Severity::kNote, "logged " + voice.text(), "", *voice.complaint, voice.complaint->when);
}

// A cause comes up to a time-out before the errors.
bool is_in_time(const Event& event, const Failure& failure) {
    return event.when &&
           (!failure.when ||
            event.when->widened(history::kClockDoubt, history::kReaction).touches(*failure.when));
}

}  // namespace

Symptom LogIncidents::symptom_at(const Party& party, Event event, const history::Cluster& cluster) {
    if (recorded_.empty()) {
        for (const history::HostSummary& host : cluster.hosts) recorded_.emplace(host.host, &host);
    }
    const auto recorded = recorded_.find(party.host);
    Symptom symptom{recorded != recorded_.end()
                        ? recorded->second
                        : &hosts_.try_emplace(party.host, history::HostSummary{party.host}).first->second,
                    nullptr, &events_.emplace_back(std::move(event))};
    const Directory::Port* known = directory_.port_of(party);
    if (known == nullptr && (party.port.empty() || Address::parse(party.port))) return symptom;
    const HostPort link = known != nullptr ? known->link : HostPort{party.port, std::max(party.number, 1U)};
    for (const history::PortSummary& port : symptom.host->ports) {
        if (port.place.link->device == link.device && port.place.link->port == link.port)
            symptom.port = &port;
    }
    if (symptom.port != nullptr) return symptom;
    history::PortSummary& port = ports_[{party.host, link.text()}];
    port.place.link = link;
    port.name = link.device;
    if (known != nullptr) port.cablings = known->cablings;
    symptom.port = &port;
    return symptom;
}

Incident LogIncidents::incident_of(const Failure& failure, const history::Cluster& cluster) {
    Incident incident{event_of(failure.severity, failure.message, failure.advice,
                               *failure.earliest.front().complaint, failure.when)};
    incident.looked_at = failure.doubt;
    for (const Party& suspect : failure.suspects) {
        Event event = incident.event;
        if (failure.suspects.size() > 1) event.finding.message = "is named in the earliest errors";
        if (!suspect.host.empty())
            incident.evidence.push_back(symptom_at(suspect, std::move(event), cluster));
    }
    if (failure.is_of_network) name_cables(incident);
    if (incident.shared_switch != nullptr)
        incident.event.finding.advice =
            "Look at the switch that these ports share, and leave the hosts in service.";
    if (incident.evidence.size() != 1 || !failure.is_decided) return incident;
    const Symptom& culprit = incident.evidence.front();
    if (!failure.suspects.front().is_named) {
        incident.evidence.clear();
        incident.cables.clear();
        return incident;
    }
    incident.host = culprit.host;
    incident.port = culprit.port;
    const auto is_sound = [&](const history::PortSummary& port) {
        return std::ranges::none_of(port.events, [&](const Event& event) {
            return event.sign < Sign::kLoss && is_in_time(event, failure);
        });
    };
    const std::optional<Period>& covered = culprit.host->covered;
    if (covered && failure.when && covered->contains(*failure.when) &&
        std::ranges::all_of(culprit.host->ports, is_sound))
        append(incident.looked_at, failure.doubt.empty() ? "" : "; ",
               "its recording shows no fault of a link then");
    return incident;
}

bool LogIncidents::lies_at(const Incident& incident, const Party& party) const {
    const Directory::Port* known = directory_.port_of(party);
    const auto is_there = [&](const Symptom& symptom) {
        if (!symptom.is_in_fabric)
            return symptom.host->host == party.host &&
                   (symptom.port == nullptr || known == nullptr ||
                    symptom.port->place.link->device == known->link.device);
        if (known == nullptr || !known->in_fabric) return false;
        if (const history::Cabling* cabling = symptom.cabling())
            return member_of(cabling->far_end, &FabricPort::key) == known->in_fabric->key();
        const history::Cabling* own =
            cabling_at(known->cablings, symptom.event->when.value_or(Period{}).from);
        return own != nullptr && own->far_end && own->far_end->label == symptom.host->host;
    };
    return std::ranges::any_of(incident.evidence, is_there) ||
           std::ranges::any_of(incident.effects, [&](const Symptom& symptom) {
               return symptom.event->sign <= Sign::kLinkLost && is_there(symptom);
           });
}

// The higher, the better it explains the failure. 0 if it does not.
int LogIncidents::fit_of(const Incident& incident, const Failure& failure) const {
    const Sign sign = incident.event.sign;
    const bool is_sudden = sign <= Sign::kFailure && !incident.event.was_there;
    const bool can_stop_a_job = sign <= Sign::kFailure || sign == Sign::kDamage || sign == Sign::kPausing;
    const bool is_plain = incident.severity() > Severity::kNote || incident.is_in_fabric();
    if (!is_in_time(incident.event, failure) || (!(can_stop_a_job && is_plain) && sign != Sign::kLeftFirst) ||
        (!failure.is_of_network && sign != Sign::kFailure))
        return 0;
    const auto lies_there = [&](const Party& party) { return lies_at(incident, party); };
    const bool is_at_suspect = std::ranges::any_of(failure.suspects, lies_there);
    // A spare port that was down all along is no port of the job.
    if (is_at_suspect && (sign != Sign::kLinkLost || is_sudden || !failure.suspects.front().port.empty()))
        return is_sudden ? 4 : 3;
    std::set<std::string> witnesses;
    for (const Voice& voice : failure.earliest) witnesses.insert(voice.from.host);
    const bool is_sure = failure.is_decided && witnesses.size() > 1 && failure.suspects.front().is_named;
    if (is_sure || !failure.is_of_network || (!is_sudden && sign != Sign::kLeftFirst)) return 0;
    if (std::ranges::any_of(failure.earliest, lies_there, &Voice::from)) return 2;
    const bool is_of_another =
        failure.is_decided && failure.suspects.front().is_named && !incident.is_in_fabric();
    return failure.when && !is_of_another && !incident.jobs.empty() ? 1 : 0;
}

void LogIncidents::add_victims(const Failure& failure, bool is_recorded, const history::Cluster& cluster,
                               Incident& incident) {
    std::set<std::string> culprits;
    for (const Symptom& symptom : incident.evidence) {
        if (is_recorded || failure.is_decided) culprits.insert(symptom.host->host);
    }
    std::set<std::string> early;
    std::set<std::string> late;
    std::set<std::pair<std::string, std::string>> told;
    const Voice* example = nullptr;
    bool are_alike = true;
    for (const std::vector<Voice>* voices : {&failure.earliest, &failure.all}) {
        // Where a port has told of its own fault, all other errors are its first victims'.
        const bool are_early = voices == &failure.earliest || example == nullptr;
        for (const Voice& voice : *voices) {
            const std::string& host = voice.from.host;
            if (host.empty() || !told.emplace(host, voice.from.port).second) continue;
            (culprits.contains(host) ? incident.evidence : incident.effects)
                .push_back(symptom_at(voice.from, event_of(voice), cluster));
            if (culprits.contains(host) || early.contains(host)) continue;
            if (example == nullptr) example = &voice;
            const bool is_alike = voice.complaint->status == example->complaint->status &&
                                  voice.about.host == example->about.host;
            are_alike = are_alike && (is_alike || voices != &failure.earliest);
            (are_early && (is_alike || voices == &failure.earliest) ? early : late).insert(host);
        }
    }
    std::erase_if(late, [&](const std::string& host) { return early.contains(host); });
    const Voice& first = failure.earliest.front();
    if (example == nullptr && (is_recorded || (first.from.host.empty() && !first.about.host.empty()))) {
        incident.consequences.push_back({cat("the log has ", first.text())});
    } else if (example != nullptr && (is_recorded || failure.is_decided)) {
        incident.consequences.push_back(
            {cat(hosts_text(early), " logged ", are_alike ? "" : "errors such as ", example->text(),
                 early.size() > 1 ? ", and are its victims" : ", and is its victim")});
    }
    if (!late.empty()) incident.consequences.push_back({hosts_text(late) + " failed in turn"});
}

void LogIncidents::add(const Failure& failure, const history::Cluster& cluster,
                       std::vector<Incident>& incidents) {
    // The counters of the victims tell no more than the log.
    Incident victims{};
    std::erase_if(incidents, [&](const Incident& incident) {
        const Event& event = incident.event;
        if (event.sign != Sign::kGaveUp || event.finding.check == CheckId::kJobLog || !failure.when ||
            !event.when ||
            !event.when->widened(history::kReaction, history::kReaction).touches(*failure.when))
            return false;
        for (const history::Symptoms* symptoms : {&incident.evidence, &incident.effects})
            victims.effects.insert(victims.effects.end(), symptoms->begin(), symptoms->end());
        victims.jobs.insert(victims.jobs.end(), incident.jobs.begin(), incident.jobs.end());
        return true;
    });
    const auto fit = [&](const Incident& incident) { return fit_of(incident, failure); };
    const auto best = std::ranges::max_element(incidents, {}, fit);
    const bool is_recorded = best != incidents.end() && fit(*best) > 0;
    Incident& incident = is_recorded ? *best : incidents.emplace_back(incident_of(failure, cluster));
    if (is_recorded && incident.is_in_fabric() && incident.severity() == Severity::kNote) {
        // It was taken to lie elsewhere, since no recorded job felt it.
        describe(incident, cluster);
    }
    if (is_recorded && incident.event.sign != Sign::kLeftFirst)
        incident.event.finding.severity = Severity::kCritical;
    incident.effects.insert(incident.effects.end(), victims.effects.begin(), victims.effects.end());
    incident.jobs.insert(incident.jobs.end(), victims.jobs.begin(), victims.jobs.end());
    add_victims(failure, is_recorded, cluster, incident);
}

}  // namespace rdmastat::logs
