// Sorts all events into causes and their effects.
#include <algorithm>
#include <map>
#include <set>

#include "health/history/incident.h"
#include "health/history/limits.h"

namespace rdmastat::history {
namespace {

bool is_loss_of_contact(Sign sign) { return sign <= Sign::kLinkLost; }

void add_symptoms_of_fabric(const Cluster& cluster, Symptoms& symptoms) {
    const FabricSummary& fabric = cluster.fabric;
    Ways ways(fabric);
    for (uint32_t index = 0; index < fabric.switches.size(); ++index) {
        const auto add = [&](const PortSummary* port, const Event& event) {
            Symptom& symptom =
                symptoms.emplace_back(Symptom{&fabric.switches[index], port, &event, {}, true});
            const std::optional<uint32_t> other =
                port != nullptr ? symptom.cabling()->far_switch : std::nullopt;
            for (const Job& job : cluster.jobs) {
                if (event.sign < Sign::kSetup && job.when.widened(0, kReaction).touches(*event.when) &&
                    (port == nullptr ? ways.could_pass(job, index)
                                     : other && ways.could_cross(job, index, *other)))
                    symptom.jobs.push_back(&job);
            }
        };
        for (const Event& event : fabric.switches[index].events) add(nullptr, event);
        for (const PortSummary& port : fabric.switches[index].ports) {
            for (const Event& event : port.events) add(&port, event);
        }
    }
    for (const Event& event : fabric.whole.events)
        symptoms.push_back({&fabric.whole, nullptr, &event, {}, true});
}

Symptoms symptoms_in(const Cluster& cluster) {
    Work work = work_of_hosts(cluster.jobs);
    Symptoms symptoms;
    for (const HostSummary& host : cluster.hosts) {
        const auto add = [&](const PortSummary* port, const Event& event) {
            Symptom& symptom = symptoms.emplace_back(Symptom{&host, port, &event});
            for (const auto& [job, rank] : work[&host]) {
                // Without labels a job ends with its traffic, which is before its retries run out.
                const Period when =
                    rank->run.when.widened(0, rank->run.label.empty() ? kReaction : 2 * host.interval);
                if ((!event.when || when.touches(*event.when)) && (port == nullptr || rank->has(*port)) &&
                    std::ranges::count(symptom.jobs, job) == 0)
                    symptom.jobs.push_back(job);
            }
        };
        for (const Event& event : host.events) add(nullptr, event);
        for (const PortSummary& port : host.ports) {
            for (const Event& event : port.events) add(&port, event);
        }
    }
    add_symptoms_of_fabric(cluster, symptoms);
    std::ranges::stable_sort(symptoms, {}, [](const Symptom& symptom) { return symptom.event->sign; });
    return symptoms;
}

// An incident, with what makes it quick to ask whether something follows from it.
class Suspect {
public:
    Suspect(Incident found, const Cluster& cluster)
        : incident(std::move(found)), switches_(cluster.fabric.switches.data()) {
        for (const Symptom& symptom : incident.evidence) learn(symptom);
        describe(incident, cluster);
        const Sign sign = incident.event.sign;
        const bool needs_effect = sign == Sign::kPausing || sign == Sign::kSlowReceiver ||
                                  sign == Sign::kBottleneck || sign == Sign::kLoss || sign == Sign::kHeld ||
                                  sign == Sign::kMarked ||
                                  (sign == Sign::kSlowRail && incident.host == nullptr);
        if (needs_effect && has_effect(incident, cluster.grid)) raise_to(Severity::kWarning);
        const bool is_broken = sign == Sign::kDamage || (sign == Sign::kLinkLost && incident.is_in_fabric());
        if (is_broken && has_effect(incident, cluster.grid)) raise_to(Severity::kCritical);
    }

    // The higher, the better it explains the symptom.
    enum class Fit { kNone, kByTime, kByRail, kByPlace };

    Fit fit_of(const Symptom& symptom) const {
        const Event& event = *symptom.event;
        const Sign own = incident.event.sign;
        if (!event.when || times_.empty() || own >= Sign::kSetup || event.sign >= Sign::kSetup)
            return Fit::kNone;
        if (!incident.event.when->widened(kBootTime, kBootTime).touches(*event.when)) return Fit::kNone;
        const double doubt = kClockDoubt + symptom.host->interval;
        const bool begins_with_it = std::ranges::any_of(onsets_, [&](double onset) {
            return Period{onset - doubt, onset + kReaction}.contains(event.when->from);
        });
        if (const Cabling* cabling = own == Sign::kSwitchLost ? symptom.cabling() : nullptr;
            cabling != nullptr && cabling->far_switch &&
            places_.contains({switches_ + *cabling->far_switch, nullptr}) &&
            incident.event.when->widened(kReaction, kBootTime).contains(event.when->from))
            return Fit::kByRail;
        if (own == Sign::kHostLost && places_.contains({symptom.host, nullptr})) {
            // A shutdown takes the links down, and a boot brings them up.
            const Period away = incident.event.when->widened(kReaction, kBootTime);
            const bool has_passed =
                away.contains(event.when->to) && (!event.goes_on || incident.event.goes_on);
            return away.contains(event.when->from) && has_passed ? Fit::kByPlace : Fit::kNone;
        }
        if (incident.severity() == Severity::kNote) {
            const bool is_as_mild = event.finding.severity == Severity::kNote;
            if (!is_as_mild && !(own == Sign::kLeftFirst && is_of_victims(event.sign))) return Fit::kNone;
        }
        if (symptom.port != nullptr && places_.contains({symptom.host, symptom.port}))
            return event.sign != Sign::kNarrow || own == Sign::kNarrow || begins_with_it ? Fit::kByPlace
                                                                                         : Fit::kNone;
        if (!is_of_victims(event.sign)) return Fit::kNone;

        const bool is_on_its_rail = rails_.empty() || rails_.contains(symptom.port->name);
        const bool shares_a_job =
            std::ranges::any_of(symptom.jobs, [&](const Job* job) { return jobs_.contains(job); });
        if (begins_with_it && (shares_a_job || (is_on_its_rail && !rails_.empty())))
            return is_on_its_rail && shares_a_job ? Fit::kByRail : Fit::kByTime;
        return shares_a_job && is_on_its_rail && !is_loss_of_contact(own) && covers(event, doubt)
                   ? Fit::kByRail
                   : Fit::kNone;
    }

    void take(Symptom symptom, Fit fit) {
        if (fit != Fit::kByPlace) return incident.effects.push_back(std::move(symptom));
        if (incident.event.sign != Sign::kHostLost) {
            raise_to(symptom.event->finding.severity);
            if (!is_of_victims(symptom.event->sign)) learn(symptom);
        }
        incident.evidence.push_back(std::move(symptom));
    }

    Incident incident;

private:
    void raise_to(Severity severity) {
        incident.event.finding.severity = std::max(incident.severity(), severity);
    }

    void learn(const Symptom& symptom) {
        const Event& event = *symptom.event;
        places_.emplace(symptom.host, symptom.port);
        // A link between switches may carry any rail.
        if (symptom.port != nullptr && !symptom.is_in_fabric) rails_.insert(symptom.port->name);
        for (const Job* job : symptom.jobs) {
            if (jobs_.insert(job).second) incident.jobs.push_back(job);
        }
        const Periods times = event.times();
        times_.insert(times_.end(), times.begin(), times.end());
        times_ = merged(std::move(times_));
        for (const Period time : times) {
            // Each flap has victims of its own.
            if (!event.was_there || time.from > times.front().from) onsets_.insert(time.from);
            if (!is_loss_of_contact(event.sign)) break;
        }
    }

    bool covers(const Event& event, double doubt) const {
        const auto widened = [](Periods times, double before, double after) {
            for (Period& time : times) time = time.widened(before, after);
            return merged(std::move(times));
        };
        const Periods theirs = widened(event.times(), 1, 0);
        return 2 * seconds_in_both(widened(times_, doubt, event.sign == Sign::kGaveUp ? kReaction : doubt),
                                   theirs) >=
               seconds_in(theirs);
    }

    const HostSummary* switches_;
    std::set<std::pair<const HostSummary*, const PortSummary*>> places_;
    std::set<std::string_view> rails_;
    std::set<const Job*> jobs_;
    Periods times_;
    std::set<double> onsets_;
};

// Splits them by their keys, and then by their times.
template <class Item, class KeyOf, class EventOf>
std::vector<std::vector<Item>> gather(std::vector<Item> items, KeyOf key_of, EventOf event_of) {
    std::ranges::stable_sort(items, std::greater{}, [&](const Item& item) { return event_of(item).count; });
    std::vector<std::vector<Item>> groups;
    std::map<decltype(key_of(items.front())), std::vector<size_t>> by_key;
    for (Item& item : items) {
        std::vector<size_t>& own = by_key[key_of(item)];
        const auto found = std::ranges::find_if(
            own, [&](size_t group) { return go_together(event_of(groups[group].front()), event_of(item)); });
        const size_t group = found != own.end() ? *found : own.emplace_back(groups.size());
        groups.resize(std::max(groups.size(), group + 1));
        groups[group].push_back(std::move(item));
    }
    return groups;
}

const Event& event_of_symptom(const Symptom& symptom) { return *symptom.event; }
const Event& event_of_incident(const Incident& incident) { return *incident.evidence.front().event; }

// Counters of one sign tell of one thing, while states differ by their check, and remarks by their text.
std::pair<CheckId, std::string_view> kind_of(const Event& event) {
    if (event.sign >= Sign::kSetup) return {event.finding.check, event.finding.message};
    return {event.sign == Sign::kNarrow ? event.finding.check : CheckId{}, ""};
}

// A lost packet is counted at both ends, so the place that has a part in all losses has half of each kind of
// count, or all of one kind. Other errors arise in one place, which then has far more of them than any other.
template <class PlaceOf>
Symptoms take_dominant(Symptoms& group, PlaceOf place_of) {
    constexpr double kTimesOtherDamage = 10;
    const Sign sign = group.front().event->sign;
    const double factor = sign == Sign::kLoss      ? 1.5
                          : sign == Sign::kPausing ? kTimesUsualPressure
                                                   : kTimesOtherDamage;
    if (sign != Sign::kLoss && sign != Sign::kPausing && sign != Sign::kDamage) return {};
    std::map<bool, double> sums;
    for (const Symptom& symptom : group) sums[symptom.event->is_of_sender] += symptom.event->count;
    std::map<const void*, double> parts;
    for (const Symptom& symptom : group)
        parts[place_of(symptom)] +=
            symptom.event->count / sums[symptom.event->is_of_sender] / static_cast<double>(sums.size());
    const auto top = std::ranges::max_element(parts, {}, [](const auto& entry) { return entry.second; });
    const auto is_rival = [&](const auto& entry) {
        return entry.first != top->first && factor * entry.second > top->second;
    };
    if (3 * top->second < 1 || std::ranges::any_of(parts, is_rival)) return {};
    const auto own = std::stable_partition(
        group.begin(), group.end(), [&](const Symptom& symptom) { return place_of(symptom) != top->first; });
    Symptoms dominant(std::make_move_iterator(own), std::make_move_iterator(group.end()));
    group.erase(own, group.end());
    return dominant;
}

std::set<const HostSummary*> hosts_of(const Symptoms& symptoms) {
    std::set<const HostSummary*> hosts;
    for (const Symptom& symptom : symptoms) hosts.insert(symptom.host);
    return hosts;
}

Incident joined(std::vector<Incident> parts) {
    Incident whole = std::move(parts.front());
    for (Incident& part : std::span(parts).subspan(1)) {
        std::ranges::move(part.evidence, std::back_inserter(whole.evidence));
        std::ranges::move(part.effects, std::back_inserter(whole.effects));
    }
    return whole;
}

// Two faults that begin at once are one, but two that were there all along may be chance.
bool is_shared(const Symptoms& group) {
    const Event& first = *group.front().event;
    const bool may_be_chance = first.was_there && first.sign < Sign::kSlowReceiver;
    return hosts_of(group).size() >= (may_be_chance ? kFewestHosts : 2);
}

// What is common to a rail of several hosts is one cause. So is what is common to the ports of one host, or
// to several rails of the same hosts.
std::vector<Incident> incidents_of(Symptoms symptoms) {
    const auto by_rail = [](const Symptom& symptom) {
        return std::pair(kind_of(*symptom.event),
                         symptom.port != nullptr ? std::string_view(symptom.port->name) : "");
    };
    std::vector<Incident> of_rails;
    std::vector<Incident> of_ports;
    for (Symptoms& group : gather(std::move(symptoms), by_rail, event_of_symptom)) {
        const Event& first = *group.front().event;
        if (Symptoms top = take_dominant(group, [](const Symptom& symptom) { return symptom.port; });
            !top.empty()) {
            of_ports.push_back({first, nullptr, nullptr, std::move(top), std::move(group)});
        } else if (is_shared(group)) {
            of_rails.push_back({first, nullptr, nullptr, std::move(group)});
        } else {
            for (Symptom& symptom : group)
                of_ports.push_back({first, nullptr, nullptr, {std::move(symptom)}});
        }
    }
    std::vector<Incident> incidents;
    const auto by_host = [](const Incident& incident) {
        return std::pair(kind_of(event_of_incident(incident)), incident.evidence.front().host);
    };
    for (std::vector<Incident>& parts : gather(std::move(of_ports), by_host, event_of_incident))
        incidents.push_back(joined(std::move(parts)));
    const auto by_kind = [](const Incident& incident) { return kind_of(event_of_incident(incident)); };
    for (std::vector<Incident>& parts : gather(std::move(of_rails), by_kind, event_of_incident))
        incidents.push_back(joined(std::move(parts)));
    return incidents;
}

// A few time-outs beside a port's real symptoms, and the counter that those filled up, are no news of their
// own.
void fold_companions(Symptoms& symptoms, std::vector<Suspect>& suspects) {
    std::multimap<const PortSummary*, std::pair<const Event*, Incident*>> known;
    for (Suspect& suspect : suspects) {
        for (const Symptoms* list : {&suspect.incident.evidence, &suspect.incident.effects}) {
            for (const Symptom& symptom : *list) {
                if (symptom.port != nullptr && symptom.event->when && symptom.event->sign < Sign::kSetup)
                    known.emplace(symptom.port, std::pair(symptom.event, &suspect.incident));
            }
        }
    }
    std::erase_if(symptoms, [&](const Symptom& symptom) {
        const Event& event = *symptom.event;
        const auto [first, past] = known.equal_range(symptom.port);
        const auto found = std::find_if(first, past, [&](const auto& entry) {
            const Event& other = *entry.second.first;
            if (event.finding.check == CheckId::kSaturated)
                return event.finding.counter == other.finding.counter;
            return event.sign == Sign::kBackground &&
                   other.when->widened(kClockDoubt, kClockDoubt).contains(*event.when);
        });
        if (found != past) found->second.second->effects.push_back(symptom);
        return found != past;
    });
}

}  // namespace

bool go_together(const Event& a, const Event& b) {
    if (!a.when || !b.when) return !a.when && !b.when;
    if (std::abs(a.when->from - b.when->from) <= (a.sign == Sign::kDamage ? kReaction : 2 * kClockDoubt))
        return true;
    return !is_loss_of_contact(a.sign) &&
           2 * seconds_in_both({*a.when}, {*b.when}) > std::max(a.when->seconds(), b.when->seconds());
}

std::vector<Incident> find_incidents(const Cluster& cluster) {
    Symptoms symptoms = symptoms_in(cluster);
    std::vector<Suspect> suspects;
    for (auto symptom = symptoms.begin(); symptom != symptoms.end();) {
        const Sign sign = symptom->event->sign;
        Symptoms unexplained;
        for (; symptom != symptoms.end() && symptom->event->sign == sign; ++symptom) {
            Suspect* best = nullptr;
            Suspect::Fit best_fit = Suspect::Fit::kNone;
            for (size_t i = 0; sign < Sign::kSetup && i < suspects.size(); ++i) {
                if (const Suspect::Fit fit = suspects[i].fit_of(*symptom); fit > best_fit)
                    best = &suspects[i], best_fit = fit;
            }
            if (best != nullptr) {
                best->take(std::move(*symptom), best_fit);
            } else {
                unexplained.push_back(std::move(*symptom));
            }
        }
        if (sign == Sign::kSetup || sign == Sign::kBackground) fold_companions(unexplained, suspects);
        if (unexplained.empty()) continue;
        if (sign == Sign::kBackground) {
            const Event& first = *unexplained.front().event;
            suspects.emplace_back(Incident{first, nullptr, nullptr, std::move(unexplained)}, cluster);
            continue;
        }
        for (Incident& incident : incidents_of(std::move(unexplained)))
            suspects.emplace_back(std::move(incident), cluster);
    }
    std::vector<Incident> incidents;
    for (Suspect& suspect : suspects) {
        const Severity severity = suspect.incident.severity();
        Incident& incident = incidents.emplace_back(std::move(suspect.incident));
        describe(incident, cluster);
        incident.event.finding.severity = severity;
        add_consequences(incident, cluster.grid);
    }
    return incidents;
}

}  // namespace rdmastat::history
