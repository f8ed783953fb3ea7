#include "output/page/incident_page.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <set>
#include <tuple>

#include "base/host_list.h"
#include "base/json_writer.h"
#include "base/printable.h"
#include "base/text.h"
#include "health/history/limits.h"
#include "output/host/report.h"
#include "output/host/timeline.h"
#include "output/numbers.h"
#include "output/page/incident_map.h"
#include "output/page/page.h"
#include "output/page/port_rows.h"

namespace rdmastat::output {
namespace {

// In bytes. The heat map has what these leave.
constexpr size_t kRoomForMap = 2'200'000;
constexpr size_t kRoomForCauses = 700'000;
constexpr size_t kRoomForJobs = 400'000;
constexpr size_t kRoomForScales = 10'000;

constexpr size_t kMostPlainCauses = 40;
constexpr history::Slot kMostCurvePoints = 360;

// The first that fit.
template <class Items, class ToJson>
Json as_many_as_fit(const Items& items, size_t room, ToJson to_json) {
    Json listed = Json::array();
    size_t size = 0;
    for (const auto& item : items) {
        Json json = to_json(item);
        size += script_safe(json.text()).size() + 1;
        if (size > room) break;
        listed.add(std::move(json));
    }
    return listed;
}

double seconds_of_day(const LocalTime& local) {
    double seconds = 0;
    for (const std::string_view part : split(local.clock, ':'))
        seconds = seconds * 60 + to_real(part).value_or(0);
    return seconds;
}

// Round local times, at most a dozen.
std::vector<std::pair<double, std::string>> ticks_in(Period period) {
    constexpr double kMostTicks = 12;
    using history::kMinute;
    constexpr double kHour = 3600;
    constexpr double kDay = 86400;
    constexpr std::array kSteps{10.0,         30.0,         kMinute, 2 * kMinute, 5 * kMinute,
                                10 * kMinute, 30 * kMinute, kHour,   3 * kHour,   6 * kHour};
    const auto* fitting =
        std::ranges::find_if(kSteps, [&](double step) { return step * kMostTicks >= period.seconds(); });
    const double step =
        fitting != kSteps.end() ? *fitting : kDay * std::ceil(period.seconds() / kMostTicks / kDay);
    const double round = std::min(step, kDay);
    // Where summer time begins or ends, a step falls an hour beside the round time.
    const auto nearest_round = [&](double time) {
        const double seconds = seconds_of_day(local_time(time));
        return time - seconds + std::floor(seconds / round + 0.5) * round;
    };
    std::vector<std::pair<double, std::string>> ticks;
    for (double time = nearest_round(std::floor(period.from)); time <= period.to;
         time = std::max(nearest_round(time + step), time + step / 2)) {
        const LocalTime local = local_time(time);
        const bool is_day = step >= kDay || (step >= kHour && seconds_of_day(local) == 0);
        if (time >= period.from)
            ticks.emplace_back(time, is_day ? local.day.substr(std::size("2026"))
                                            : local.clock.substr(0, step < kMinute ? std::string::npos
                                                                                   : std::size("02:10") - 1));
    }
    return ticks;
}

// Its evidence may lie on its victims too.
history::Symptoms places_of_cause(const history::Incident& incident) {
    if (incident.host == nullptr) return incident.evidence;
    history::Symptoms own = incident.evidence;
    std::erase_if(own, [&](const history::Symptom& symptom) { return symptom.host != incident.host; });
    if (incident.port != nullptr || own.empty()) return {{incident.host, incident.port, &incident.event}};
    return own;
}

// Its times are seconds from the start of the period. The words for them are made here, since the reader's
// browser may be in another zone.
class IncidentFacts {
public:
    IncidentFacts(const history::Report& report, const IncidentMap* map)
        : report_(report),
          map_(map),
          cluster_(report.cluster()),
          timeline_(cluster_.covered),
          slots_(cluster_.grid.slots_of(cluster_.covered)),
          period_(cluster_.grid.period_of(slots_)),
          points_(Columns::of(slots_, kMostCurvePoints)),
          rows_(report, slots_),
          jobs_(report.job_verdicts()) {
        // Those that something happened to, and then the largest.
        std::ranges::stable_sort(jobs_, std::greater{}, [&](const history::JobVerdict& verdict) {
            return std::tuple(verdict.job == report.asked_job(), verdict.status, verdict.incident != nullptr,
                              verdict.job->ranks.size());
        });
        for (const history::JobVerdict& verdict : jobs_)
            job_numbers_.emplace(verdict.job, job_numbers_.size());
    }

    Json json(size_t room) const {
        const LocalTime first = local_time(period_.from);
        const LocalTime last = local_time(period_.to);
        Json ticks = Json::array();
        for (const auto& [time, label] : ticks_in(period_))
            ticks.add(std::move(Json::array().add(offset_of(time)).add(label)));
        std::vector<std::string> times;
        for (size_t point = 0; point < points_.size(); ++point)
            times.push_back(timeline_.time(cluster_.grid.period_of(points_.at(point)).from));
        Json json = Json::object();
        json.set("status", name_of(report_.status()))
            .set("counts", report_counts(report_))
            .set("scope", report_scope(report_))
            .set("zone", first.zone == last.zone ? first.zone : cat(first.zone, ", then ", last.zone))
            .set("seconds", period_.seconds())
            .set("ticks", std::move(ticks))
            .set("step", static_cast<double>(points_.width) * cluster_.grid.step)
            .set("times", times)
            .set("host_count", cluster_.hosts.size())
            .set("cause_count", report_.incidents().size())
            .set("causes",
                 as_many_as_fit(report_.incidents(), kRoomForCauses,
                                [&](const history::Incident& incident) { return cause_json(incident); }))
            .set("job_count", jobs_.size())
            .set("jobs", as_many_as_fit(jobs_, kRoomForJobs, [&](const history::JobVerdict& verdict) {
                     return job_json(verdict);
                 }));
        if (jobs_.empty()) json.set("all_hosts", curve_json(traffic_of_all()));
        const size_t used = script_safe(json.text()).size() + kRoomForScales;
        return std::move(json.set("heat", rows_.json(room - std::min(room, used))));
    }

private:
    double offset_of(double time) const {
        return std::floor(std::clamp(time, period_.from, period_.to) - period_.from);
    }

    history::Series traffic_of_all() const {
        history::Series total{slots_.first,
                              std::vector(static_cast<size_t>(slots_.size()), history::kNotKnown)};
        for (history::Slot slot = slots_.first; slot < slots_.past; ++slot) {
            history::Mean of_hosts;
            for (const history::HostSummary& host : cluster_.hosts) {
                history::Mean of_ports;
                for (const history::PortSummary& port : host.ports) of_ports.add(port.gbps.at(slot));
                if (of_ports.value() && host.covered &&
                    host.covered->touches(cluster_.grid.period_of({slot, slot + 1})))
                    of_hosts.add(
                        static_cast<float>(*of_ports.value() * static_cast<double>(of_ports.count())));
            }
            if (of_hosts.value()) total[slot] = static_cast<float>(*of_hosts.value());
        }
        return total;
    }

    Json curve_json(const history::Series& gbps) const {
        const std::vector<float> means = points_.means_of(gbps);
        float highest = 0;
        for (const float mean : means) highest = mean > highest ? mean : highest;
        return std::move(Json::object()
                             .set("highest", double{highest})
                             .set("levels", Levels::linear(highest).text_of(means)));
    }

    Json job_json(const history::JobVerdict& verdict) const {
        const history::Job& job = *verdict.job;
        Json json = Json::object();
        json.set("name", printable(job.name()))
            .set("hosts", printable(host_list_text(job.host_names())))
            .set("start", offset_of(job.when.from))
            .set("from", timeline_.time(job.when.from))
            .set("to", timeline_.time(job.when.to))
            .set("gbps", verdict.gbps)
            .set("status", name_of(verdict.status))
            .set("curve", curve_json(job.gbps));
        if (verdict.incident != nullptr)
            json.set("cause", static_cast<size_t>(verdict.incident - report_.incidents().data()));
        return json;
    }

    // As runs, [first, count, first, count...], since a whole cluster may be affected.
    std::vector<size_t> rows_of(const history::Symptoms& symptoms) const {
        std::set<size_t> rows;
        for (const history::Symptom& symptom : symptoms) {
            for (const size_t row : rows_.rows_at(symptom.host, symptom.port)) rows.insert(row);
        }
        std::vector<size_t> runs;
        for (const size_t row : rows) {
            if (runs.empty() || runs[runs.size() - 2] + runs.back() != row) runs.insert(runs.end(), {row, 0});
            ++runs.back();
        }
        return runs;
    }

    Json cause_json(const history::Incident& incident) const {
        const history::Event& event = incident.event;
        Json effects = Json::array();
        for (const history::Consequence& consequence : incident.consequences) {
            if (consequence.time)
                effects.add(std::move(
                    Json::array().add(offset_of(*consequence.time)).add(printable(consequence.text))));
        }
        Json lines = Json::array();
        for (const EntryLine& line : entry_lines(incident, timeline_))
            lines.add(std::move(Json::array().add(line.label).add(line.text)));
        std::vector<size_t> jobs;
        for (const history::Job* job : incident.jobs) jobs.push_back(job_numbers_.at(job));
        Json json = Json::object();
        json.set("severity", name_of(incident.severity()))
            .set("check", name_of(event.finding.check))
            .set("when", timeline_.when(event))
            .set("message", printable(event.finding.message))
            .set("effects", std::move(effects))
            .set("lines", std::move(lines))
            .set("jobs", jobs)
            .set("at", rows_of(places_of_cause(incident)))
            .set("affected", rows_of(incident.effects));
        if (map_ != nullptr) json.set("ends", map_->ends_json(incident));
        if (event.when) {
            json.set("from", offset_of(event.was_there ? period_.from : event.when->from))
                .set("to", offset_of(event.goes_on ? period_.to : event.when->to));
        }
        return json;
    }

    const history::Report& report_;
    const IncidentMap* map_;
    const history::Cluster& cluster_;
    Timeline timeline_;
    history::Slots slots_;
    Period period_;
    Columns points_;
    PortRows rows_;
    std::vector<history::JobVerdict> jobs_;
    std::map<const history::Job*, size_t> job_numbers_;
};

}  // namespace

std::string incident_page_text(const history::Report& report, std::span<const fabric::Sweep> fabrics) {
    const Timeline timeline(report.cluster().covered);
    const std::vector<history::Incident>& incidents = report.incidents();
    std::string plain = report_headline(report, false);
    for (size_t i = 0; i < std::min(incidents.size(), kMostPlainCauses); ++i)
        plain += report_entry(incidents[i], timeline, true, false);

    std::optional<IncidentMap> map;
    if (!fabrics.empty()) map.emplace(report, fabrics);
    std::string facts;
    const auto write_map = [&] {
        facts.clear();
        JsonWriter json([&](std::string_view piece) { facts += script_safe(piece); });
        json.open_object(Json::object().set("has_fabric", !fabrics.empty()));
        if (map) map->write(json);
        return json;
    };
    JsonWriter json = write_map();
    if (facts.size() > kRoomForMap) {
        map.reset();
        json = write_map();
    }
    json.key("incident")
        .add(IncidentFacts(report, map ? &*map : nullptr).json(kMostPageFacts - facts.size()))
        .close();
    return page_of(plain, facts);
}

}  // namespace rdmastat::output
