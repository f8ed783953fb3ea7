#include "health/chronicle.h"

#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "model/job.h"

namespace rdmastat {
namespace {

// A host that does this often gets one event, from the first time to the last.
void add_or_repeat(Events& events, Event event) {
    const auto same = std::ranges::find(events, event.finding.check,
                                        [](const Event& other) { return other.finding.check; });
    if (same == events.end()) {
        event.finding.value = uint64_t{1};
        return events.push_back(std::move(event));
    }
    const uint64_t count = ++std::get<uint64_t>(*same->finding.value);
    same->finding.message = cat(event.finding.message, ' ', count, " times,");
    same->preposition = "from";
    same->last = event.last.value_or(*event.first);
}

}  // namespace

bool Chronicle::has_job(const Moment& moment) const {
    return std::ranges::any_of(moment.jobs, [&](const std::vector<std::string>& jobs) {
        return std::ranges::any_of(jobs, [&](const std::string& job) { return is_job(job, *job_); });
    });
}

void Chronicle::take(const Moment& moment) {
    const double time = moment.time();
    const bool is_of_job = !job_ || has_job(moment);
    // Whoever chose plain snapshots has chosen those around the period.
    const bool is_inside =
        (is_of_job || had_job_) && (moment.interval == 0 || (time >= period_.from && time <= period_.to));
    const bool follows_closely = time_ && time - *time_ <= 2 * interval_ && time >= *time_;
    std::optional<Period> step;
    if (is_inside && (was_inside_ || follows_closely)) step = {std::min(*time_, time), time};
    if (was_inside_ && !is_inside) keep_last_sample(moment);

    constexpr double kSlice = 60;
    const bool has_new_jobs = moment.interval > 0 && moment.jobs != jobs_;
    if (has_new_jobs || moment.replaced) end_slice(jobs_);
    take_step(moment, step);
    if (step) slice_ = {slice_.value_or(*step).from, step->to};
    if (has_new_jobs) end_slice(std::exchange(jobs_, moment.jobs));
    if (slice_ && std::floor(slice_->from / kSlice) != std::floor(time / kSlice)) end_slice(jobs_);
    has_new_states_ = has_new_states_ || moment.replaced;

    if (is_inside) {
        for (size_t port = 0; port < present_.size(); ++port)
            present_[port]->see(moment.snapshot.ports[port], time);
        for (const std::vector<std::string>& jobs : moment.jobs) {
            for (const std::string& job : jobs) ++job_sightings_[job];
        }
        if (!story_.covered && time_ && !step && !job_ && moment.interval > 0) note_late_start(moment);
        const Period covered = story_.covered.value_or(Period{step ? step->from : time, time});
        story_.covered = {std::min(covered.from, time), std::max(covered.to, time)};
        if (std::exchange(has_new_states_, false) && states_held_)
            states_.take(was_inside_ ? *moment.replaced : last_inside_,
                         *std::exchange(states_held_, std::nullopt));
        states_held_ = {states_held_ ? states_held_->from : time, time};
        story_.interval = moment.interval;
        story_.is_done = !is_of_job;
    } else if (!story_.covered && time < period_.from) {
        story_.last_before = time;
    }
    time_ = time;
    story_.latest = std::min(time, period_.to);
    uptime_ = moment.uptime;
    interval_ = moment.interval;
    had_job_ = job_ && is_of_job;
    was_inside_ = is_inside && is_of_job;
    if (is_inside && !is_of_job) last_inside_ = moment.snapshot;
}

void Chronicle::take_step(const Moment& moment, const std::optional<Period>& step) {
    if (moment.replaced) {
        const bool has_rebooted =
            time_ && (moment.replaced->origin.boot_id != moment.snapshot.origin.boot_id ||
                      (!moment.snapshot.origin.boot_id && moment.uptime + 2 < uptime_));
        follow_ports(moment, has_rebooted, step);
        if (step) note_breaks(moment, has_rebooted, *step);
    } else if (step) {
        note_breaks(moment, false, *step);
        auto first = moment.moves.begin();
        for (uint32_t port = 0; port < present_.size(); ++port) {
            const auto past = std::find_if(first, moment.moves.end(),
                                           [&](const Moment::Move& move) { return move.port != port; });
            present_[port]->take_moves(moment.snapshot.ports[port], {std::exchange(first, past), past},
                                       moment.port_seconds[port], *step);
        }
    }
}

// A step in which a job begins or ends on a rail belongs to neither side, nor do its siblings'.
void Chronicle::end_slice(const PortJobs& at_start) {
    if (!slice_) return;
    const Period slice = *std::exchange(slice_, std::nullopt);
    std::vector<LoadChronicle::Load> loads;
    std::vector<std::string> mixed_kinds;
    for (PortChronicle& port : ports_) {
        const auto place = static_cast<size_t>(std::ranges::find(present_, &port) - present_.begin());
        const auto job_in = [&](const PortJobs& jobs) {
            return place < jobs.size() ? join(jobs[place], ",") : "";
        };
        loads.push_back({port.take_slice(), job_in(jobs_)});
        if (!rules_.selection.contains(port.link())) loads.back().rail = {};
        if (loads.back().job != job_in(at_start)) mixed_kinds.push_back(loads.back().rail.kind);
    }
    for (LoadChronicle::Load& load : loads) {
        if (std::ranges::count(mixed_kinds, load.rail.kind) > 0) load.rail.gbps.reset();
    }
    if (slice.to > slice.from) loads_.take(std::move(loads), slice);
}

// The gap began before the period, so what was counted in it may be older.
void Chronicle::note_late_start(const Moment& moment) {
    const double time = moment.time();
    if (time - moment.uptime > std::max(period_.from, *time_)) note_breaks(moment, true, {time, time});
    if (is_gap(time - period_.from, moment.interval))
        story_.events.push_back({{Severity::kUnknown, CheckId::kSilent, {}, "no samples"}, "before", time});
}

void Chronicle::keep_last_sample(const Moment& moment) {
    last_inside_ = moment.replaced ? *moment.replaced : moment.snapshot;
    for (const Moment::Move& move : moment.moves)
        last_inside_.ports[move.port].readings[move.reading].value = move.former;
}

void Chronicle::follow_ports(const Moment& moment, bool has_rebooted, const std::optional<Period>& step) {
    // The kernel numbers the devices anew at each boot.
    Snapshot unnumbered;
    if (has_rebooted) {
        unnumbered = *moment.replaced;
        for (PortSample& port : unnumbered.ports) port.ifindex.reset();
    }
    const Snapshot& before = has_rebooted ? unnumbered : *moment.replaced;
    std::vector<PortChronicle*> present;
    for (const PortPair& pair : pair_ports(before, moment.snapshot)) {
        PortChronicle* port = pair.before != nullptr
                                  ? present_[static_cast<size_t>(pair.before - before.ports.data())]
                                  : nullptr;
        if (pair.after == nullptr) {
            port->lose(step);
            continue;
        }
        if (port == nullptr) {
            const auto former = std::ranges::find_if(ports_, [&](const PortChronicle& other) {
                return other.is_gone() && other.link().name() == pair.after->link.name();
            });
            port = former != ports_.end() ? &*former : &ports_.emplace_back();
        }
        port->take_whole(pair, has_rebooted, step);
        present.push_back(port);
    }
    present_ = std::move(present);
}

void Chronicle::note_breaks(const Moment& moment, bool has_rebooted, Period step) {
    const double time = moment.time();
    const auto add_gap = [&](std::string advice) {
        add_or_repeat(story_.events,
                      {{Severity::kUnknown, CheckId::kGap, {}, "no samples", std::move(advice)},
                       "from",
                       step.from,
                       step.to});
    };
    if (has_rebooted) {
        if (is_gap(step.to - step.from, moment.interval))
            add_gap("The host may have died at the first time.");
        return add_or_repeat(
            story_.events,
            {{Severity::kCritical, CheckId::kReboot, {}, "rebooted", "If nobody meant that, read its logs."},
             "at",
             time - moment.uptime});
    }
    if (moment.interval == 0) return;
    const double passed = moment.uptime - uptime_;
    const double shift = time - *time_ - passed;
    if (shift > 2 || shift < -2) {
        add_or_repeat(story_.events, {{Severity::kNote,
                                       CheckId::kClock,
                                       {},
                                       cat("its clock was set ", shift > 0 ? "ahead" : "back", " by ",
                                           duration_text(std::max(shift, -shift)))},
                                      "at",
                                      time});
    }
    if (is_gap(passed, interval_)) add_gap("Its counters are compared across the gap, but not its states.");
}

HostStory Chronicle::finish(const Moment& last) && {
    if (!story_.covered) return std::move(story_);
    if (!job_sightings_.empty())
        story_.job = job_.value_or(std::ranges::max_element(job_sightings_, {}, [](const auto& entry) {
                                       return entry.second;
                                   })->first);
    end_slice(jobs_);
    Events states = std::move(states_).finish(was_inside_ ? last.snapshot : last_inside_, *states_held_,
                                              story_.covered->from == story_.covered->to);
    std::vector<PortStory*> stories;
    story_.ports.reserve(ports_.size());
    for (const PortChronicle& port : ports_) {
        stories.push_back(nullptr);
        if (!port.was_seen() || !rules_.selection.contains(port.link())) continue;
        const auto own = std::stable_partition(states.begin(), states.end(), [&](const Event& event) {
            return !event.finding.place.is_at(port.link());
        });
        stories.back() = &story_.ports.emplace_back(port.story(rules_.counters, {own, states.end()}));
        states.erase(own, states.end());
    }
    std::ranges::move(states, std::back_inserter(story_.events));
    std::move(loads_).finish(stories);

    std::vector<Rail> rails;
    std::ranges::transform(story_.ports, std::back_inserter(rails), &PortStory::rail);
    compare_siblings(rails);
    for (size_t i = 0; i < rails.size(); ++i) story_.ports[i].rail = std::move(rails[i]);
    return std::move(story_);
}

}  // namespace rdmastat
