// What an incident did to the jobs, and the slowdowns that no incident explains.
#include <algorithm>
#include <map>
#include <set>

#include "base/host_list.h"
#include "base/quantile.h"
#include "base/text.h"
#include "health/history/incident.h"
#include "health/history/limits.h"

namespace rdmastat::history {
namespace {

Periods times_of(const Incident& incident) {
    Periods times;
    for (const Symptom& symptom : incident.evidence) {
        if (symptom.event->sign == incident.event.sign)
            std::ranges::copy(symptom.event->times(), std::back_inserter(times));
    }
    return merged(std::move(times));
}

// The pause that began with it, unless the job makes such pauses by itself.
std::optional<Pause> halt_of(const Job& job, const Incident& incident, const Grid& grid) {
    const Period onset = Period{incident.event.when->from, incident.event.when->from}.widened(
        kClockDoubt + grid.step, kShortestStall);
    const bool is_sudden = incident.event.sign <= Sign::kLinkLost ||
                           incident.event.sign == Sign::kLeftFirst || incident.event.sign == Sign::kGaveUp;
    for (const Pause& pause : job.pauses) {
        const Period when = grid.period_of(pause.slots);
        const bool is_last = pause.slots.first >= job.active.past;
        const bool has_begun_then =
            incident.event.sign == Sign::kGaveUp ? when.touches(onset) : onset.contains(when.from);
        if (has_begun_then && (pause.is_stall || (is_sudden && (is_last || !pause.is_planned)))) return pause;
    }
    // Without labels a job that halts has ended.
    if (is_sudden && onset.contains(grid.period_of(job.active).to) &&
        job.when.to < job.ranks.front().host->covered->to - grid.step)
        return Pause{{job.active.past, job.active.past}, false, false};
    return std::nullopt;
}

std::vector<Consequence> effects_on(const Job& job, const Incident& incident, const Grid& grid) {
    const Periods times = times_of(incident);
    if (times.empty() || incident.event.sign >= Sign::kSetup) return {};
    if (const std::optional<Pause> halt =
            incident.event.was_there ? std::nullopt : halt_of(job, incident, grid)) {
        const Period when = grid.period_of(halt->slots);
        if (halt->slots.first < job.active.past)
            return {
                {cat(job.name(), " sent nothing for ", duration_text(when.seconds()), " from"), when.from}};
        std::vector<Consequence> both{{job.name() + " stopped sending at", when.from}};
        const auto goes_on = [&](const Rank& rank) {
            return rank.host->covered->to > job.when.to || rank.host->is_done;
        };
        if (halt->slots.size() > 0 && std::ranges::any_of(job.ranks, goes_on))
            both.push_back({"it ended at", job.when.to});
        return both;
    }
    const std::optional<double> of_job = share_during(times, job.at_work(job.gbps), grid);
    const Job::Rails rails = job.rails();
    const auto traffic_of = [&](const std::vector<PortSummary*>& ports) {
        std::vector<const Series*> all(ports.size());
        std::ranges::transform(ports, all.begin(), [](const PortSummary* port) { return &port->gbps; });
        return job.at_work(mean_of(all, job.gbps.slots()));
    };
    const auto share_of = [&](const auto& rail) {
        return share_during(times, traffic_of(rail.second), grid).value_or(1);
    };
    // Which rail a link between switches carries shows only in which one suffers.
    const auto own = incident.is_in_fabric()    ? std::ranges::min_element(rails, {}, share_of)
                     : incident.port != nullptr ? rails.find(incident.port->name)
                                                : rails.end();
    if (own != rails.end() && rails.size() > 1) {
        const Series traffic = traffic_of(own->second);
        const std::string hosts = plural(own->second.size(), "host");
        const std::optional<double> of_rail = share_during(times, traffic, grid);
        // Where the other rails slow with it, that is said of the whole job.
        if (of_rail && *of_rail < kEffect && (of_job >= kEffect || *of_rail < kEffect * of_job.value_or(1)))
            return {{cat("rail ", own->first, " ran at ", percent_text(*of_rail), " on ", hosts)}};
        if (!of_rail && !incident.is_in_fabric()) {
            // It has no time before, so only the other rails can tell.
            std::vector<double> others;
            const Slots slots = grid.slots_of({times.front().from, times.back().to});
            for (const auto& [name, ports] : rails) {
                const std::optional<double> load = mean_of(traffic_of(ports), slots);
                if (name != own->first && load) others.push_back(*load);
            }
            const Mean mean = Mean().add(traffic, slots);
            const double usual = median_of(std::move(others));
            if (2 * mean.count() > job.active.size() && *mean.value() < kSlowRail * usual)
                return {{cat("rail ", own->first, " carried ", percent_text(*mean.value() / usual),
                             " of what the others did, on ", hosts)}};
        }
    }
    if (of_job && *of_job < kEffect)
        return {{cat(job.name(), " ran at ", percent_text(*of_job), " on ",
                     plural(job.host_names().size(), "host"))}};
    return {};
}

void add_victims(Incident& incident) {
    struct Victims {
        std::set<const PortSummary*> ports;
        std::vector<std::string> hosts;
        double first = std::numeric_limits<double>::max();
        double most = 0;
        Severity severity = Severity::kNote;
    };
    std::map<std::pair<Sign, bool>, Victims> kinds;
    for (const Symptom& symptom : incident.effects) {
        if (symptom.event->sign >= Sign::kSetup) continue;
        Victims& victims = kinds[{symptom.event->sign, !symptom.event->is_of_sender}];
        victims.ports.insert(symptom.port);
        victims.hosts.push_back(symptom.host->host);
        victims.severity = std::max(victims.severity, symptom.event->finding.severity);
        victims.first = std::min(victims.first, symptom.event->when->from);
        victims.most = std::max(victims.most, symptom.event->share);
    }
    std::vector<std::string> parts;
    std::optional<double> time;
    for (const auto& [kind, victims] : kinds) {
        const auto& [sign, is_of_receiver] = kind;
        const size_t count = victims.ports.size();
        if (sign == Sign::kLinkLost) {
            parts.push_back(
                cat(plural(count, "port"), " on ", host_list_text(victims.hosts, kListWidth), " went down"));
        } else if (sign == Sign::kLoss) {
            parts.push_back(is_of_receiver ? plural(count, "receiver") + " missed packets"
                                           : plural(count, "sender") + " retransmitted");
        } else if (sign == Sign::kHeld) {
            parts.push_back(cat(plural(count, "port"), " had to wait up to ", percent_text(victims.most),
                                " of the time"));
        } else if (sign == Sign::kMarked) {
            parts.push_back(cat(plural(count, "port"), " had up to ", percent_text(victims.most),
                                " of the packets marked"));
        } else if (sign == Sign::kGaveUp) {
            time = victims.first;
        } else if (sign != Sign::kSlowRail && victims.severity > Severity::kNote) {
            parts.push_back(plural(count, "other port") + " counted errors");
        }
    }
    if (!parts.empty()) incident.consequences.push_back({join(parts, ", and ")});
    if (time)
        incident.consequences.push_back(
            {plural(kinds[{Sign::kGaveUp, true}].ports.size(), "peer port") + " ran out of retries from",
             time});
}

// What the job's hosts and ports could show in that time.
std::string what_was_seen(const Job& job, Period when, bool has_older_fault, const Cluster& cluster) {
    const Grid& grid = cluster.grid;
    const Slots slots = grid.slots_of(when);
    size_t ports = 0;
    size_t unseen = 0;
    size_t blind = 0;
    for (const Rank& rank : job.ranks) {
        for (const size_t place : rank.run.ports) {
            const PortSummary& port = rank.host->ports[place];
            const Slot seen = Mean().add(port.gbps, slots).count();
            ++(2 * seen < slots.size() ? unseen : ports);
            blind += 2 * seen >= slots.size() && 2 * Mean().add(port.held, slots).count() < seen ? 1U : 0U;
        }
    }
    std::string text = cat(has_older_fault      ? "nothing new in the network then"
                           : unseen + blind > 0 ? "no fault in the network then"
                                                : "the network was clean then",
                           ": link states, errors, resent packets",
                           blind < ports ? ", pause and waiting" : "", " of ", plural(ports, "port"));
    if (const std::optional<Period>& recorded = cluster.fabric.whole.covered;
        recorded && recorded->touches(when))
        append(text, ", and ", plural(cluster.fabric.links, "link"), " between switches");
    if (blind > 0) append(text, "; ", plural(blind, "port"), " cannot show waiting");
    if (unseen > 0) append(text, "; ", plural(unseen, "port"), " had no samples");
    return text;
}

Events slowdowns_of(const Job& job, const Cluster& cluster) {
    const Grid& grid = cluster.grid;
    Events events;
    const auto add = [&](Slots slots, const std::string& message, double share) {
        const Period when = grid.period_of(slots);
        Event& event = events.emplace_back(
            Event{{Severity::kNote,
                   CheckId::kSlowJob,
                   {},
                   cat(job.name(), ' ', message),
                   "Look at the job: a slow or stuck rank, its GPUs, its CPUs or its storage.",
                   std::nullopt,
                   share},
                  Sign::kSlowJob,
                  Period{when.from, std::min(when.to, cluster.covered.to)}});
        event.goes_on = when.to > cluster.covered.to - 2 * grid.step;
        event.count = (1 - share) * when.seconds();
    };
    const bool has_qps = !job.ranks.front().run.label.empty();
    for (const Pause& pause : job.pauses) {
        if (pause.is_stall)
            add(pause.slots, has_qps ? "sent nothing while it held its QPs" : "sent nothing", 0);
    }
    const bool saw_start = grid.period_of(job.active).from > cluster.covered.from + kClockDoubt;
    for (const Slowdown& slowdown : slowdowns_in(job.at_work(job.gbps), kSlowJob, grid)) {
        // A job may warm up.
        if (!saw_start || slowdown.slots.first > job.active.first + grid.slots_in(kClockDoubt))
            add(slowdown.slots, cat("slowed to ", percent_text(slowdown.share)), slowdown.share);
    }
    if (!has_qps && job.ranks.size() >= kFewestHosts && job.when.to < cluster.covered.to - kShortestStall) {
        add({job.active.past, job.active.past},
            "stopped sending; it ended or hung, which only its QPs could tell", 0);
    }
    return events;
}

}  // namespace

bool has_effect(const Incident& incident, const Grid& grid) {
    return std::ranges::any_of(incident.jobs,
                               [&](const Job* job) { return !effects_on(*job, incident, grid).empty(); });
}

void add_consequences(Incident& incident, const Grid& grid) {
    constexpr size_t kMostJobs = 2;
    size_t affected = 0;
    for (const Job* job : incident.jobs) {
        std::vector<Consequence> effects = effects_on(*job, incident, grid);
        if (!effects.empty() && ++affected <= kMostJobs)
            std::ranges::move(effects, std::back_inserter(incident.consequences));
    }
    if (affected > kMostJobs)
        incident.consequences.push_back({plural(affected - kMostJobs, "more job") + " suffered too"});
    add_victims(incident);
}

std::vector<Incident> unexplained_slowdowns(const Cluster& cluster, const std::vector<Incident>& incidents) {
    std::map<const Job*, std::vector<const Event*>> faults;
    for (const Incident& incident : incidents) {
        const Event& event = incident.event;
        if (event.when && event.sign < Sign::kSetup &&
            (incident.severity() > Severity::kNote || event.sign == Sign::kLeftFirst)) {
            for (const Job* job : incident.jobs) faults[job].push_back(&event);
        }
    }
    std::vector<Incident> found;
    for (const Job& job : cluster.jobs) {
        // Traffic without a label on so few hosts may be that of storage, which keeps no pace.
        if (job.ranks.front().run.label.empty() &&
            job.ranks.size() < std::min(kFewestHosts, cluster.hosts.size()))
            continue;
        Events events = slowdowns_of(job, cluster);
        const std::vector<const Event*>& own = faults[&job];
        std::erase_if(events, [&](const Event& event) {
            return std::ranges::any_of(own, [&](const Event* fault) {
                return !fault->was_there &&
                       fault->when->widened(kReaction, kReaction).contains(event.when->from);
            });
        });
        if (events.empty()) continue;
        std::ranges::stable_sort(events, std::greater{}, &Event::count);
        Incident& incident = found.emplace_back(Incident{events.front()});
        const Period when = incident.event.when->widened(incident.event.when->seconds() > 0 ? 0 : kMinute, 0);
        incident.jobs = {&job};
        incident.looked_at = what_was_seen(
            job, when,
            std::ranges::any_of(own, [&](const Event* fault) { return fault->when->touches(when); }),
            cluster);
        if (events.size() > 1)
            incident.consequences.push_back(
                {cat("it slowed or stalled ", plural(events.size() - 1, "more time"), ", as at"),
                 events[1].when->from});
        incident.others.assign(std::next(events.begin()), events.end());
    }
    return found;
}

}  // namespace rdmastat::history
