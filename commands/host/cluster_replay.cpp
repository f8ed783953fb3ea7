#include "commands/host/cluster_replay.h"

#include <algorithm>
#include <cmath>
#include <ctime>

#include "base/process/worker_pool.h"
#include "base/quantile.h"

namespace rdmastat::commands {
namespace {

// A period that is followed has room for so many more seconds. After half of them a new one is read, which
// leaves the rest to clocks that are ahead.
constexpr double kHeadroom = 3600;

bool is_used_up(const files::Summaries& summaries, Period period) {
    ptrdiff_t votes = 0;
    for (const history::HostSummary& host : summaries.hosts) {
        if (host.is_growing)
            votes +=
                host.first_after || host.covered.value_or(Period{}).to > period.to - kHeadroom / 2 ? 1 : -1;
    }
    return votes > 0;
}

std::optional<double> first_start_after(const std::vector<files::HostFiles>& hosts, double time) {
    std::optional<double> first;
    for (const files::HostFiles& host : hosts) {
        for (const files::RecordingFile& file : host.recordings) {
            const auto start = static_cast<double>(file.start);
            if (start > time) first = std::min(first.value_or(start), start);
        }
    }
    return first;
}

}  // namespace

ClusterReplay::ClusterReplay(Context& context, const Arguments& arguments, ReplayRequest request)
    : context_(context),
      request_(std::move(request)),
      rules_(health_rules_of(context, arguments)),
      grading_(context, arguments),
      names_(fabric::load_name_map(context.options().access.name_map, context.etc)) {
    list_files();
    const std::optional<double> from = request_.times.from;
    const std::optional<double> first = from ? first_start_after(request_.found.hosts, *from) : std::nullopt;
    if (!load(from) && !(first && load(first))) throw Error("there are no samples in that period");
    if (from) {
        go_to(report_->cluster().covered.from + span());
    } else {
        stay_at_end();
    }
}

// No less than the grid and most recorders can tell apart.
double ClusterReplay::span() const {
    const history::Cluster& cluster = report_->cluster();
    std::vector<double> intervals;
    for (const history::HostSummary& host : cluster.hosts) {
        if (host.covered) intervals.push_back(host.interval);
    }
    const double least = std::max(request_.interval.value_or(0), median_of(intervals));
    return static_cast<double>(cluster.grid.slots_in(least)) * cluster.grid.step;
}

double ClusterReplay::width() const {
    constexpr double kFewestSteps = 12;
    return std::max(kUsualPeriod, kFewestSteps * request_.interval.value_or(0));
}

double ClusterReplay::first_time() const {
    return std::max(request_.times.from.value_or(0),
                    first_start_after(request_.found.hosts, 0).value_or(period_.from));
}

history::Instant ClusterReplay::instant() const {
    const bool is_live = is_live_ && growing_ != nullptr;
    return {is_live ? std::max(read_at_, report_->cluster().covered.to) : time_, span(), is_live};
}

std::unique_ptr<Replay> ClusterReplay::replay_of(const std::string& name) {
    const auto host = std::ranges::find(request_.found.hosts, name, &files::HostFiles::name);
    if (host == request_.found.hosts.end()) throw Error("its folder has gone");
    files::list_recordings(*host);
    const std::optional<double> to = request_.times.to;
    const files::FileChoice choice(*host, {period_.from, to.value_or(kNever)},
                                   files::trusted(now(), request_.found.hosts));
    return std::make_unique<Replay>(context_, *host, choice, rules_.selection, request_.interval, !to);
}

// Its whole period is read each time, so a large fabric's part of the report is renewed less often.
void ClusterReplay::read_fabric(const files::Summaries& summaries) {
    constexpr double kShare = 0.05;
    const std::clock_t start = std::clock();
    for (files::HostFiles& recording : request_.found.fabrics) files::list_recordings(recording);
    fabric_ = files::fabric_summary_of(request_.found, summaries, rules_, names_);
    fabric_due_ = now() + static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC / kShare;
}

bool ClusterReplay::take(files::Summaries summaries, history::Expectation expectation) {
    last_before_.reset();
    for (const history::HostSummary& host : summaries.hosts)
        last_before_ = std::max(last_before_, host.last_before);
    if (std::ranges::none_of(summaries.hosts, [](const auto& host) { return host.covered.has_value(); }))
        return false;
    if (now() >= fabric_due_) read_fabric(summaries);
    expectation.is_of_some_hosts = !request_.names.empty();
    report_ = std::make_unique<history::Report>(std::move(summaries.hosts), fabric_, summaries.grid,
                                                expectation, std::nullopt);
    grade(*report_, grading_, rules_);
    return true;
}

// Around that time, or else up to the end. False, with the report as it was, if there are no samples then.
bool ClusterReplay::load(std::optional<double> around) {
    before_reading();
    const size_t workers = context_.jobs().workers;
    std::vector<files::HostFiles>& hosts = request_.found.hosts;
    if (report_ != nullptr) {
        look_for_hosts();
        list_files();
    }
    const cli::Times& times = request_.times;
    const double time = now();
    const double end = times.to ? *times.to : files::end_of_recordings(hosts, time);
    const bool has_recordings = files::has_recorders(hosts);

    Period period = period_of(times, hosts, time);
    bool has_end = true;
    if (has_recordings && !(times.from && times.to)) {
        period.from =
            std::max(times.from.value_or(0), std::min(around.value_or(end) - width() / 2, end - width()));
        has_end = period.from + width() >= end;
        if (!has_end) period.to = period.from + width();
    }
    const bool may_grow = has_end && !times.to && files::should_be_recording(hosts, end, time);
    std::unique_ptr<files::GrowingSummaries> growing;
    if (may_grow && has_recordings) {
        // Or else all hosts would be in memory twice.
        growing_.reset();
        period.to = std::max(end, period.from) + kHeadroom;
        growing = std::make_unique<files::GrowingSummaries>(hosts, period, rules_, time, workers);
    }
    fabric_due_ = 0;
    history::Expectation expectation;
    if (!has_end || times.to) expectation.asked = std::min(period.to, time);
    if (may_grow) expectation.now = time;
    if (!take(growing != nullptr ? growing->read_on(time)
                                 : files::summaries_of(hosts, period, std::nullopt, rules_, time, workers),
              expectation))
        return false;
    growing_ = std::move(growing);
    period_ = period;
    has_end_ = has_end;
    read_at_ = hosts_seen_ = time;
    return true;
}

void ClusterReplay::list_files() {
    run_in_parallel(request_.found.hosts.size(), context_.jobs().workers,
                    [&](size_t host) { files::list_recordings(request_.found.hosts[host]); });
}

void ClusterReplay::look_for_hosts() {
    hosts_seen_ = now();
    files::Recordings found;
    try {
        found = request_.find();
    } catch (const Error&) {
        // While the folder is away, its hosts fall silent.
        return;
    }
    for (files::HostFiles& host : found.hosts) {
        const auto known = std::ranges::find(request_.found.hosts, host.name, &files::HostFiles::name);
        if (known != request_.found.hosts.end() && known->folder == host.folder) {
            host.recordings = std::move(known->recordings);
        } else {
            files::list_recordings(host);
        }
    }
    request_.found = std::move(found);
}

void ClusterReplay::read_on() {
    constexpr double kBetweenLooks = 60;
    if (growing_ == nullptr) return;
    const double time = now();
    if (std::abs(time - hosts_seen_) >= kBetweenLooks) {
        look_for_hosts();
        growing_->keep_to(request_.found.hosts, time);
    }
    files::Summaries summaries = growing_->read_on(time);
    if (is_used_up(summaries, period_)) {
        load(std::nullopt);
    } else {
        take(std::move(summaries), {std::nullopt, time});
        read_at_ = time;
    }
}

void ClusterReplay::go_to_end() {
    if (!has_end_) {
        load(std::nullopt);
    } else if (!is_live_) {
        read_on();
    }
    stay_at_end();
}

void ClusterReplay::stay_at_end() {
    time_ = report_->cluster().covered.to;
    is_live_ = growing_ != nullptr;
}

std::string ClusterReplay::step(ptrdiff_t steps) {
    const history::Cluster& cluster = report_->cluster();
    if (is_live_ && steps > 0) return "";
    // Where all recorders have stopped, the first step back is to their last samples.
    const double from = is_live_ ? std::min(instant().time, cluster.covered.to + span()) : time_;
    return go_to(std::floor(from / cluster.grid.step) * cluster.grid.step +
                 static_cast<double>(steps) * span());
}

std::string ClusterReplay::go_to(double time) {
    const bool goes_back = is_live_ || time < time_;
    const double first =
        std::max(first_time(), period_.from > 0 ? 0 : report_->cluster().covered.from) + span();
    const bool is_too_early = time < first;
    time = std::max(time, first);
    if (has_end_ && !goes_back && time > report_->cluster().covered.to) read_on();
    const bool is_held = time - span() >= period_.from && (has_end_ || time <= period_.to);
    if (!is_held && !load(time)) {
        const std::optional<double> beyond =
            goes_back ? last_before_ : first_start_after(request_.found.hosts, time);
        if (!beyond || !load(*beyond)) return "There are no samples then.";
        time = goes_back ? *beyond : *beyond + span();
    }
    const double last = report_->cluster().covered.to;
    const bool is_too_late = has_end_ && time > last;
    time_ = is_too_late ? last : time;
    is_live_ = is_too_late && !goes_back && growing_ != nullptr;
    if (is_too_early) return "This is the first sample.";
    return is_too_late && !goes_back && !is_live_ ? "This is the last sample." : "";
}

}  // namespace rdmastat::commands
