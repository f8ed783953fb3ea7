#include "health/history/summary_builder.h"

#include <algorithm>
#include <set>

#include "base/text.h"
#include "health/history/limits.h"
#include "model/job.h"

namespace rdmastat::history {
namespace {

// A port that is down loses its LID and its GIDs, while logs go on naming it by them.
void remember_identity(const PortFacts& info, PortIdentity& identity) {
    if (info.node_guid) identity.node_guid = info.node_guid;
    if (info.port_guid && (info.is_active() || !identity.port_guid)) identity.port_guid = info.port_guid;
    if (info.lid && info.is_active()) identity.lid = info.lid;
    if (info.setup && (info.is_active() || !identity.setup)) identity.setup = info.setup;
}

// What a host knows by itself: its module, and its neighbour from LLDP. A bond has several of both.
std::optional<Cabling> cabling_of(const PortSample& port, double time) {
    Cabling cabling{time, std::nullopt};
    std::vector<std::string> serials;
    for (const CableSample& cable : port.cables) {
        if (cable.signal.module && cable.signal.module->serial)
            serials.push_back(*cable.signal.module->serial);
    }
    if (!serials.empty()) cabling.serials.here = join(serials, " or ");
    if (port.info.setup && port.info.setup->switch_ports.size() == 1) {
        const SwitchPort& far = port.info.setup->switch_ports.front();
        cabling.far_end = {0, far.name, far.name, far.name, std::nullopt, far.port};
    } else if (port.info.setup && !port.info.setup->switch_ports.empty()) {
        const std::string all = join(port.info.setup->switch_ports, " or ", &SwitchPort::text);
        cabling.far_end = {0, all, all, all};
    }
    return cabling.far_end || cabling.serials.here ? std::optional(std::move(cabling)) : std::nullopt;
}

}  // namespace

SummaryBuilder::SummaryBuilder(std::string host, const Question& question, Budget& budget)
    : question_(question),
      account_(budget),
      history_({std::chrono::minutes(5), Nanoseconds::max()}, HostHistory::Counts::kLeftToCaller),
      summary_{std::move(host)},
      states_(account_) {}

bool SummaryBuilder::has_job(const RecordedSample& sample) const {
    return std::ranges::any_of(sample.jobs, [&](const std::vector<std::string>& jobs) {
        return std::ranges::any_of(jobs, [&](const std::string& job) { return is_job(job, *question_.job); });
    });
}

void SummaryBuilder::advance(const RecordedSample& sample) {
    if (!sample.is_whole) return history_.tracker().advance(sample);
    constexpr double kFarthest = 1e9;
    constexpr size_t kCopiesOfEach = 6;
    const double since = std::clamp(sample.time() - question_.grid.start, -kFarthest, kFarthest);
    steps_ = history_.advance(sample.snapshot, std::chrono::seconds(static_cast<int64_t>(since)));
    present_.clear();
    history_.tracker().take_news();
    std::map<std::string, std::string> renamed;
    for (PortTracker::Step& step : steps_) {
        if (!step.former_name.empty() && step.former_name != step.port->link.name())
            renamed.emplace(step.former_name, step.port->link.device);
        // Its counters have the same, and a thousand hosts may be followed at once.
        if (step.change) step.change->difference = {};
        // Counters that have gone are remembered, so each new name takes room.
        size_t bytes = step.former_name.empty() ? sizeof(PortSample) : 0;
        for (const Change& change : step.counters->step().changes)
            bytes += change.amount.movement == Movement::kMissing ? sizeof(Change) + change.name.size() : 0;
        account_.borrow(kCopiesOfEach * bytes);
    }
    if (!renamed.empty()) states_.follow_renames(renamed);
}

void SummaryBuilder::see_ports(double time) {
    for (auto& [number, port] : ports_) port.is_there = false;
    for (const PortTracker::Step& step : steps_) {
        present_.push_back(nullptr);
        if (!question_.rules.selection.contains(step.port->link)) continue;
        const auto [entry, is_new] =
            ports_.try_emplace(step.number, Port{{question_.rules.counters, question_.grid, account_}});
        if (is_new) account_.spend(2 * sizeof(PortSummary) + 3 * step.port->link.device.size());
        Port& port = *(present_.back() = &entry->second);
        port.link = step.port->link;
        port.is_there = true;
        if (step.port->info.state) port.info = step.port->info;
        remember_identity(port.info, port.identity);
        if (std::optional<Cabling> cabling = cabling_of(*step.port, time)) {
            const size_t known = port.cablings.size();
            add_cabling(port.cablings, std::move(*cabling));
            account_.spend((port.cablings.size() - known) * 2 * sizeof(Cabling));
        }
    }
}

void SummaryBuilder::begin_step(const RecordedSample& sample) {
    const Grid& grid = question_.grid;
    const double time = sample.time();
    const double passed = sample.uptime - former_->uptime;
    const bool has_gap = is_gap(passed, former_->interval);
    // By the uptime, since the clock may have been set.
    step_.period = {time - std::max(passed, 0.0), time};
    step_.is_long = has_gap || sample.interval == 0;
    step_.parts.clear();
    if (has_gap) return;
    if (covered_.values.empty()) covered_.values.resize(static_cast<size_t>(grid.size));
    step_.divide_among(grid);
    for (const auto& [slot, seconds] : step_.parts) covered_[slot] += seconds;
}

void SummaryBuilder::note_break(const RecordedSample& sample, Period step) {
    constexpr double kLongestReboot = 1800;
    constexpr double kClockStep = 2;
    const auto add = [&](Finding finding, Sign sign, Period when) {
        account_.spend(2 * sizeof(Event));
        summary_.events.push_back({std::move(finding), sign, when});
    };
    const auto add_gap = [&](Period when) {
        add({Severity::kUnknown, CheckId::kGap, {}, "has no samples", "See whether its recorder ran."},
            Sign::kUnseen, when);
    };
    const double time = sample.time();
    const bool has_rebooted = history_.tracker().has_rebooted();
    if (has_rebooted && time - sample.uptime >= step.from - kClockDoubt) {
        const double boot = std::clamp(time - sample.uptime, step.from, step.to);
        if (sample.interval > 0 &&
            (boot - step.from > kLongestReboot || time - boot > kBootTime + sample.interval))
            add_gap(step);
        return add({Severity::kCritical, CheckId::kReboot, {}, "rebooted", "", std::nullopt, uint64_t{1}},
                   Sign::kHostLost, {step.from, boot});
    }
    const double passed = sample.uptime - former_->uptime;
    const double shift = time - former_->time - passed;
    if (!has_rebooted && sample.interval > 0 && std::abs(shift) > kClockStep)
        add({Severity::kNote,
             CheckId::kClock,
             {},
             cat("had its clock set ", shift > 0 ? "ahead" : "back", " by ", duration_text(std::abs(shift)))},
            Sign::kRemark, {time, time});
    if (is_gap(former_->is_inside && !has_rebooted ? passed : step.seconds(), former_->interval))
        add_gap(step);
}

void SummaryBuilder::note_jobs(const RecordedSample& sample) {
    std::map<std::string_view, std::set<size_t>> now;
    for (size_t i = 0; i < std::min(sample.jobs.size(), steps_.size()); ++i) {
        for (const std::string& job : sample.jobs[i]) {
            if (present_[i] != nullptr) now[job].insert(steps_[i].number);
        }
    }
    for (auto& [label, open] : runs_) {
        if (open.is_open) open.run.when = open.run.when.with({last_inside_, last_inside_});
        open.is_open = false;
    }
    for (const auto& [label, numbers] : now) {
        auto [first, past] = runs_.equal_range(std::string(label));
        // The steps of a job follow each other with a moment in which it has no QP.
        constexpr double kBetweenSteps = 300;
        if (first == past ||
            sample.time() - std::prev(past)->second.run.when.to > kBetweenSteps + sample.interval) {
            account_.spend(4 * (sizeof(OpenRun) + label.size()));
            past = std::next(
                runs_.emplace(label, OpenRun{{std::string(label), {sample.time(), sample.time()}}, true}));
        }
        OpenRun& open = std::prev(past)->second;
        open.is_open = true;
        for (const size_t number : numbers) {
            if (std::ranges::count(open.run.ports, number) == 0) open.run.ports.push_back(number);
        }
    }
}

Findings SummaryBuilder::judge(bool with_counts) const {
    HostEvidence evidence{.ports = {}, .has_baseline = true, .weighs_shares = false};
    for (const auto& [number, pair] : history_.pairs()) {
        if (!question_.rules.selection.contains(pair.latest().link)) continue;
        const auto port = ports_.find(number);
        evidence.ports.push_back(pair);
        evidence.counted.push_back(with_counts && port != ports_.end() ? port->second.log.totals()
                                                                       : Difference{});
    }
    return judge_host(evidence, question_.rules);
}

// The counters are judged while the ports are still as the period left them.
void SummaryBuilder::leave(StateLog& states) {
    const auto has_news = [](const auto& entry) { return entry.second.log.has_news(); };
    if (!question_.rules.counters.has_limits() && std::ranges::none_of(ports_, has_news)) return;
    Findings findings = judge(true);
    const auto rises = std::stable_partition(findings.begin(), findings.end(), [](const Finding& finding) {
        return finding.check != CheckId::kIncrease;
    });
    rises_.assign(std::make_move_iterator(rises), std::make_move_iterator(findings.end()));
    findings.erase(rises, findings.end());
    states.take(std::move(findings), last_inside_, last_inside_);
}

void SummaryBuilder::take(const RecordedSample& sample) {
    const Period period = question_.period;
    const double time = sample.time();
    if (sample.has_new_jobs) has_job_ = !question_.job || has_job(sample);
    const bool was_inside = former_ && former_->is_inside;
    const bool had_job = former_ && former_->has_job;
    // Whoever chose plain snapshots has chosen those around the period.
    const bool is_inside = (has_job_ || had_job) && (sample.interval == 0 || period.contains(time));
    if (was_inside && !is_inside) leave(states_);
    advance(sample);

    if (is_inside) {
        const bool has_new_states = sample.is_whole || !was_inside;
        if (present_.empty()) {
            see_ports(time);
            for (auto& [number, port] : ports_)
                port.setups.take(port.is_there ? &port.info : nullptr, time,
                                 was_inside && history_.tracker().has_rebooted(), account_);
        }
        const bool follows =
            former_ && ((was_inside && had_job) ||
                        (time >= former_->time && time - former_->time <= 2 * former_->interval));
        // What was counted in a gap that began before the period may be older.
        if (former_ && (follows || !question_.job))
            note_break(sample, {std::min(std::max(former_->time, period.from), time), time});
        if (follows && !history_.tracker().has_rebooted()) {
            begin_step(sample);
            for (size_t i = 0; i < steps_.size(); ++i) {
                const PortTracker::Step& step = steps_[i];
                if (present_[i] == nullptr || (sample.is_whole ? !step.change : gave_nothing(step.port)))
                    continue;
                const bool was_reloaded = sample.is_whole && step.was_reloaded;
                present_[i]->log.take(*step.counters, step_, step.port->info.rate_gbps, was_reloaded);
                if (was_reloaded && step.port->link.port_class.is_link())
                    present_[i]->reloads.push_back(
                        {{Severity::kWarning, CheckId::kReload, Place::of(step.port->link),
                          "was removed and added again", "Read the kernel log for PCIe and firmware errors."},
                         Sign::kLinkLost,
                         Period{time, time}});
            }
        }
        if (has_new_states)
            states_.take(judge(false), time, summary_.covered ? std::optional(last_inside_) : std::nullopt);
        if (has_new_states || sample.has_new_jobs) note_jobs(sample);
        if (!summary_.covered) {
            const double start =
                follows ? std::max(former_->time, sample.interval > 0 ? period.from : 0) : time;
            summary_.covered = {std::min(start, time), time};
            summary_.first_boot = sample.snapshot.origin.boot_id;
        }
        summary_.covered = summary_.covered->with({time, time});
        if (has_new_states) summary_.last_boot = sample.snapshot.origin.boot_id;
        summary_.interval = sample.interval;
        summary_.is_done = !has_job_;
        last_inside_ = time;
    } else if (time > period.to) {
        if (!summary_.first_after) summary_.first_after = time;
    } else if (!summary_.covered && time < period.from) {
        summary_.last_before = time;
    }
    former_ = {time, sample.uptime, sample.interval, is_inside, has_job_};
}

HostSummary SummaryBuilder::summary(Budget& budget) {
    HostSummary host = summary_;
    if (!host.covered) return host;
    Budget::Account account(budget);
    StateLog log(states_, account);
    if (former_->is_inside) leave(log);
    const Slots slots =
        question_.grid.slots_of(host.covered->widened(question_.grid.step, question_.grid.step));
    Series covered{slots.first};
    for (Slot slot = slots.first; slot < slots.past; ++slot) covered.values.push_back(covered_.at(slot));

    Events states = std::move(log).finish(last_inside_);
    std::vector<Rail> rails;
    for (auto& [number, port] : ports_) {
        port.place = host.ports.size();
        PortSummary& summary = host.ports.emplace_back();
        summary.place = Place::of(port.link);
        summary.name = cat(port.link.device, port.link.port != 1 ? cat('/', port.link.port) : "");
        summary.rail = rail_at(port.link, port.info);
        summary.is_active = port.is_there && port.info.is_active();
        summary.firmware = port.info.firmware;
        summary.identity = port.identity;
        summary.cablings = port.cablings;
        summary.events = port.reloads;
        port.log.sum_up(covered, summary, account);
        const auto own = std::stable_partition(
            states.begin(), states.end(),
            [&link = port.link](const Event& event) { return !event.finding.place.is_at(link); });
        std::move(own, states.end(), std::back_inserter(summary.events));
        states.erase(own, states.end());
        for (const Finding& finding : rises_) {
            if (finding.place.is_at(port.link) && port.log.has_risen(*finding.counter))
                port.log.add_events(finding, summary, account);
        }
        merge_flaps(summary.events);
        port.setups.add_events(summary);
        rails.push_back(summary.rail);
    }
    std::ranges::move(states, std::back_inserter(host.events));
    compare_siblings(rails);
    for (size_t i = 0; i < rails.size(); ++i) host.ports[i].rail = std::move(rails[i]);

    for (const auto& [label, open] : runs_) {
        Run& run = host.runs.emplace_back(open.run);
        if (open.is_open) run.when = run.when.with({last_inside_, last_inside_});
        for (size_t& port : run.ports) port = ports_.at(port).place;
        account.spend(static_cast<size_t>(question_.grid.slots_in(run.when.seconds())) * 3 * sizeof(float));
    }
    return host;
}

}  // namespace rdmastat::history
