#include "health/history/report.h"

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "base/quantile.h"
#include "health/history/limits.h"
#include "model/job.h"

namespace rdmastat::history {
namespace {

// The ends that nine in ten keep within, so that one clock cannot make all other hosts seem silent.
Period covered_by_most(const std::vector<HostSummary>& hosts) {
    std::vector<double> starts;
    std::vector<double> ends;
    for (const HostSummary& host : hosts) {
        if (!host.covered) continue;
        starts.push_back(-host.covered->from);
        ends.push_back(host.covered->to);
    }
    const double part = ends.size() < kFewestHosts ? 1 : 0.9;
    return {-quantile_of(std::move(starts), part), quantile_of(std::move(ends), part)};
}

const Job* job_named(const std::vector<Job>& jobs, const std::string& typed) {
    const auto found = std::ranges::find_if(jobs, [&](const Job& job) {
        return std::ranges::any_of(job.ranks,
                                   [&](const Rank& rank) { return is_job(rank.run.label, typed); });
    });
    return found != jobs.end() ? &*found : nullptr;
}

// What is known to be wrong comes before what is not known. Then what hurt a job, and then the earliest.
auto rank_of(const Incident& incident) {
    constexpr std::array kOrder{Severity::kCritical, Severity::kWarning, Severity::kUnknown, Severity::kNote};
    const Event& event = incident.event;
    return std::tuple(std::ranges::find(kOrder, incident.severity()) - kOrder.begin(),
                      event.sign != Sign::kSlowJob, incident.consequences.empty(),
                      event.sign == Sign::kSlowJob ? -event.count : 0, std::max(event.sign, Sign::kSetup),
                      event.when ? event.when->from : 0);
}

// Flow control at work, which slowed no job.
bool is_mild_pressure(const Incident& incident) {
    const auto is_mild = [](const Symptom& symptom) {
        const Sign sign = symptom.event->sign;
        return sign == Sign::kBackground || sign == Sign::kBottleneck ||
               ((sign == Sign::kHeld || sign == Sign::kPausing || sign == Sign::kMarked) &&
                symptom.event->share < kMuchPressure);
    };
    return incident.severity() == Severity::kNote && incident.event.sign != Sign::kBackground &&
           std::ranges::all_of(incident.evidence, is_mild) && std::ranges::all_of(incident.effects, is_mild);
}

void keep_apart_if_elsewhere(Incident& incident) {
    if (!incident.is_in_fabric() || incident.event.sign >= Sign::kSetup || !incident.jobs.empty() ||
        !incident.effects.empty())
        return;
    Finding& finding = incident.event.finding;
    finding.severity = Severity::kNote;
    finding.message = "elsewhere in the fabric: " + finding.message;
    finding.advice.clear();
    finding.take_out.reset();
}

void add_rows(const Incident& incident, bool all, std::vector<Row>& rows) {
    const size_t cause = rows.size();
    rows.push_back({incident.host, incident.port, incident.severity(), {}, &incident});
    std::map<std::pair<const HostSummary*, const PortSummary*>, size_t> places;
    if (incident.host != nullptr) places[{incident.host, incident.port}] = cause;
    const bool is_folded = incident.event.sign == Sign::kBackground && !all;
    for (const Symptoms* symptoms : {&incident.evidence, &incident.effects}) {
        for (const Symptom& symptom : is_folded ? std::span<const Symptom>() : *symptoms) {
            const HostSummary* host = symptom.is_in_fabric ? nullptr : symptom.host;
            const bool is_cause = symptom.is_in_fabric && symptoms == &incident.evidence;
            const auto [place, is_new] =
                places.try_emplace({symptom.host, symptom.port}, is_cause ? cause : rows.size());
            if (is_new && !is_cause)
                rows.push_back({host, symptom.port, Severity::kNote, {}, &incident, cause});
            Row& row = rows[place->second];
            row.events.push_back(symptom.event);
            // A victim is not to be drained, but a host that was not seen is still not seen.
            if (symptom.event->sign >= Sign::kSetup)
                row.severity =
                    std::max(row.severity, std::min(symptom.event->finding.severity, incident.severity()));
        }
    }
    if (rows[cause].events.empty()) rows[cause].events.push_back(&incident.event);
    for (const Event& event : incident.others) rows[cause].events.push_back(&event);
}

}  // namespace

Report::Report(std::vector<HostSummary> hosts, FabricSummary fabric, const Grid& grid,
               const Expectation& expectation, const std::optional<std::string>& job)
    : cluster_{grid, std::move(hosts)} {
    cluster_.jobs = find_jobs(cluster_.hosts, grid);
    asked_ = job ? job_named(cluster_.jobs, *job) : nullptr;
    if (asked_ != nullptr) {
        const std::vector<std::string> names = asked_->host_names();
        const std::set<std::string> own(names.begin(), names.end());
        const auto is_other = [&](const HostSummary& host) {
            return host.covered && !own.contains(host.host);
        };
        if (std::erase_if(cluster_.hosts, is_other) > 0) cluster_.jobs = find_jobs(cluster_.hosts, grid);
        asked_ = job_named(cluster_.jobs, *job);
    }
    cluster_.covered = covered_by_most(cluster_.hosts);
    cluster_.fabric = std::move(fabric);
    join_hosts(cluster_.fabric, cluster_.hosts);
    judge_errors(cluster_);
    judge_coverage(cluster_, expectation);
    judge_peers(cluster_);
    judge_pressure(cluster_);
    judge_traffic(cluster_);
    incidents_ = find_incidents(cluster_);
    std::erase_if(incidents_, is_mild_pressure);
    if (expectation.is_of_one_job || expectation.is_of_some_hosts)
        std::ranges::for_each(incidents_, keep_apart_if_elsewhere);
    std::ranges::move(unexplained_slowdowns(cluster_, incidents_), std::back_inserter(incidents_));
    std::ranges::stable_sort(incidents_, {}, rank_of);
}

void Report::revise(const std::function<void(std::vector<Incident>&)>& change) {
    change(incidents_);
    std::ranges::stable_sort(incidents_, {}, rank_of);
}

void Report::set_log(LogScope log) {
    if (cluster_.hosts.empty() && log.when) cluster_.covered = *log.when;
    log_ = std::move(log);
}

Severity Report::status() const {
    Severity worst = Severity::kOk;
    for (const Incident& incident : incidents_) worst = std::max(worst, incident.severity());
    return worst == Severity::kNote ? Severity::kOk : worst;
}

std::vector<Row> Report::rows(bool all) const {
    std::vector<Row> rows;
    for (const Incident& incident : incidents_) add_rows(incident, all, rows);
    if (!all) return rows;
    std::set<const PortSummary*> listed;
    for (const Row& row : rows) listed.insert(row.host != nullptr ? row.port : nullptr);
    for (const HostSummary& host : cluster_.hosts) {
        for (const PortSummary& port : host.ports) {
            if (!listed.contains(&port)) rows.push_back({&host, &port, Severity::kOk, {}});
        }
    }
    return rows;
}

std::vector<Repeat> Report::repeats() const {
    std::map<std::pair<const HostSummary*, const PortSummary*>, std::vector<double>> times;
    for (const Incident& incident : incidents_) {
        const bool is_of_one_link = incident.is_in_fabric() && incident.port != nullptr;
        if ((incident.host != nullptr || is_of_one_link) && incident.event.when &&
            incident.event.sign < Sign::kSetup && incident.severity() > Severity::kNote)
            times[{incident.host, incident.port}].push_back(incident.event.when->from);
    }
    std::vector<Repeat> repeats;
    for (auto& [place, own] : times) {
        std::ranges::sort(own);
        if (own.back() - own.front() > kSameFault)
            repeats.push_back({place.first, place.second, std::move(own)});
    }
    std::ranges::stable_sort(repeats, std::greater{},
                             [](const Repeat& repeat) { return repeat.times.size(); });
    return repeats;
}

std::vector<JobVerdict> Report::job_verdicts() const {
    std::map<const Job*, const Incident*> worst;
    for (const Incident& incident : incidents_) {
        if (incident.severity() == Severity::kNote && incident.event.sign != Sign::kSlowJob &&
            incident.event.sign != Sign::kLeftFirst)
            continue;
        for (const Job* job : incident.jobs) worst.emplace(job, &incident);
        for (const Symptom& symptom : incident.effects) {
            for (const Job* job : symptom.jobs) worst.emplace(job, &incident);
        }
    }
    std::vector<JobVerdict> verdicts;
    for (const Job& job : cluster_.jobs) {
        const Incident* incident = worst[&job];
        verdicts.push_back({&job, mean_of(job.gbps, job.gbps.slots()),
                            incident != nullptr && incident->severity() > Severity::kNote
                                ? incident->severity()
                                : Severity::kOk,
                            incident});
    }
    return verdicts;
}

}  // namespace rdmastat::history
