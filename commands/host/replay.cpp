#include "commands/host/replay.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "base/host_list.h"
#include "base/text.h"
#include "commands/judging.h"
#include "commands/parameters.h"
#include "host/sampler.h"
#include "output/numbers.h"

namespace rdmastat::commands {

bool is_replay(const Arguments& arguments) {
    for (const Word* word : std::initializer_list<const Word*>{&kToTime, &kHostList, &kKnown}) {
        if (arguments.has(*word) && !arguments.has(kReplayed))
            throw Error(quote(word->keyword) + " needs 'from DIR'");
    }
    return arguments.has(kReplayed);
}

Period period_of(const cli::Times& times, const std::vector<files::HostFiles>& hosts, double now) {
    if (times.from || !files::has_recorders(hosts))
        return {times.from.value_or(0), times.to.value_or(kNever)};
    if (times.to) return {*times.to - kUsualPeriod, *times.to};
    return {files::end_of_recordings(hosts, now) - kUsualPeriod, kNever};
}

std::vector<std::string> parse_hosts(std::string_view text) {
    constexpr size_t kMostHosts = 100'000;
    return expand_host_list(text, kMostHosts);
}

void keep_named(std::vector<files::HostFiles>& hosts, const std::vector<std::string>& names) {
    std::multimap<std::string, const std::string*> wanted;
    for (const std::string& name : names) wanted.emplace(short_host_name(name), &name);
    std::set<std::string> missing(names.begin(), names.end());
    std::erase_if(hosts, [&](const files::HostFiles& host) {
        bool is_named = false;
        for (auto [entry, past] = wanted.equal_range(short_host_name(host.name)); entry != past; ++entry) {
            const std::string& name = *entry->second;
            const bool both_have_domains =
                name.size() > entry->first.size() && host.name.size() > entry->first.size();
            if (both_have_domains && !equal_ignoring_case(name, host.name)) continue;
            missing.erase(name);
            is_named = true;
        }
        return !is_named;
    });
    if (hosts.empty()) throw Error("there are no recordings of " + host_list_text(names));
    for (const std::string& name : missing) hosts.push_back({name, "", {}, {"no recordings were found"}});
}

ReplayRequest::ReplayRequest(const Context& context, const Arguments& arguments)
    : folder(*arguments.get(kReplayed)), names(arguments.joined(kHostList)) {
    found = find();
    times = cli::resolve_times(arguments.get(kFromTime), arguments.get(kToTime),
                               context.machine.clock().calendar_time());
    if (const std::optional<Nanoseconds> given = arguments.get(kInterval)) interval = in_seconds(*given);
}

files::Recordings ReplayRequest::find() const {
    files::Recordings now = files::hosts_and_fabrics_in({folder});
    now.require_hosts({folder});
    if (!names.empty()) keep_named(now.hosts, names);
    return now;
}

Replay::Replay(Context& context, ReplayRequest request, LinkSelection selection, bool may_grow)
    : context_(context), selection_(std::move(selection)), interval_(request.interval) {
    std::vector<files::HostFiles>& hosts = request.found.hosts;
    if (const size_t count = hosts.size(); count > 1) {
        const std::string example = hosts.front().name;
        const std::string own = host::origin_of(context.machine).host;
        std::erase_if(hosts, [&](const files::HostFiles& host) { return host.name != own; });
        if (hosts.empty())
            throw Error(cat(request.folder, " has ", count, " hosts; name one, as in ", request.folder, '/',
                            example));
    }
    files::list_recordings(hosts.front());
    const double now = context.machine.clock().calendar_time();
    for (const std::string& problem : hosts.front().problems) context.report(problem);
    start(hosts.front(), {hosts.front(), period_of(request.times, hosts, now), files::trusted(now, hosts)},
          may_grow);
}

Replay::Replay(Context& context, const files::HostFiles& host, const files::FileChoice& choice,
               LinkSelection selection, std::optional<double> interval, bool may_grow)
    : context_(context), selection_(std::move(selection)), interval_(interval) {
    start(host, choice, may_grow);
}

void Replay::start(const files::HostFiles& host, const files::FileChoice& choice, bool may_grow) {
    period_ = choice.period();
    files_ = choice.files();
    if (may_grow && !host.folder.empty()) watch_.emplace(host, choice.clock_lead());
    return_to({});
}

void Replay::return_to(const Bookmark& bookmark) {
    first_file_ = bookmark.file;
    playback_.emplace(std::vector(files_.begin() + static_cast<ptrdiff_t>(first_file_), files_.end()));
    if (may_grow()) playback_->follow();
    for (size_t read = 0; read < bookmark.samples && playback_->next();) ++read;
    place_ = bookmark;
    is_at_end_ = false;
    open_.reset();
    sums_.clear();
}

void Replay::read_on() {
    if (!may_grow()) return;
    std::vector<files::Playback::File> more = watch_->new_files();
    files_.insert(files_.end(), more.begin(), more.end());
    playback_->read_on(std::move(more));
}

std::optional<double> Replay::silence() const {
    const double last = std::max(last_growth_, place_.ports.latest().origin.time);
    const double seconds = context_.machine.clock().calendar_time() - last;
    return is_gap(seconds, playback_->sample().interval) ? std::optional(seconds) : std::nullopt;
}

// The next of the period.
bool Replay::read_sample() {
    for (;;) {
        const bool has_more = playback_->next();
        for (files::Playback::Damage& damage : playback_->take_damage()) {
            if (damage.time.value_or(period_.from) >= period_.from &&
                std::ranges::count(context_.problems(), damage.message) == 0)
                context_.report(std::move(damage.message));
        }
        if (std::exchange(is_at_end_, !has_more) && has_more)
            last_growth_ = context_.machine.clock().calendar_time();
        if (!has_more && place_.uptime && !has_had_ports_)
            throw Error("no sample of that period has such a link");
        if (!has_more) return false;
        const size_t file = first_file_ + playback_->file_number();
        place_.samples = std::exchange(place_.file, file) == file ? place_.samples + 1 : 1;
        const RecordedSample& recorded = playback_->sample();
        if (recorded.interval == 0 || period_.contains(recorded.time())) return true;
        if (recorded.time() > period_.to) playback_->skip_file();
    }
}

// Adds it to the open interval. True if that ends with it.
bool Replay::take_sample() {
    const RecordedSample& recorded = playback_->sample();
    Snapshot snapshot = recorded.snapshot;
    std::vector<Link> links;
    for (const PortSample& port : snapshot.ports) links.push_back(port.link);
    links = selection_.within_filter(selection_.among(links));
    std::erase_if(snapshot.ports,
                  [&](const PortSample& port) { return std::ranges::count(links, port.link) == 0; });
    has_had_ports_ = has_had_ports_ || !snapshot.ports.empty();

    const double former_time = place_.ports.latest().origin.time;
    if (!open_) open_.emplace();
    open_->steps = place_.ports.advance(std::move(snapshot));
    for (PortTracker::Step& step : open_->steps) {
        if (!step.change) continue;
        const auto earlier = sums_.find(step.number);
        sums_[step.number] = earlier == sums_.end()
                                 ? std::move(*step.change)
                                 : sum_of(std::move(earlier->second), std::move(*step.change));
    }
    const std::optional<double> former_uptime = std::exchange(place_.uptime, recorded.uptime);
    if (place_.ports.has_rebooted()) {
        open_->interruptions.push_back("the host rebooted at " +
                                       output::clock_text(recorded.time() - recorded.uptime));
    } else if (former_uptime && is_gap(recorded.uptime - *former_uptime, recorded.interval)) {
        open_->interruptions.push_back(cat("no samples from ", output::clock_text(former_time), " to ",
                                           output::clock_text(recorded.time())));
    }
    if (!interval_) return true;

    // The sample that is nearest to an interval's end ends it. A clock that was set back begins anew.
    if (!former_uptime || recorded.time() < former_time) place_.due = recorded.time();
    const double late = recorded.time() + std::min(recorded.interval, *interval_) / 2 - place_.due;
    if (late < 0) return false;
    place_.due += (std::floor(late / *interval_) + 1) * *interval_;
    return true;
}

Replay::Interval Replay::end_interval() {
    Interval interval = *std::exchange(open_, std::nullopt);
    std::map<size_t, std::string> former_names = std::exchange(place_.names, {});
    for (PortTracker::Step& step : interval.steps) {
        auto sum = sums_.extract(step.number);
        step.change = sum ? std::optional(std::move(sum.mapped())) : std::nullopt;
        step.former_name = std::move(former_names[step.number]);
        place_.names[step.number] = step.port->link.name();
    }
    for (auto& [number, sum] : std::exchange(sums_, {})) interval.of_gone_ports.push_back(std::move(sum));
    return interval;
}

std::vector<PortTracker::Step> Replay::first() {
    std::optional<Interval> interval = next();
    if (!interval) throw Error("there are no samples in that period");
    return std::move(interval->steps);
}

std::optional<Replay::Interval> Replay::next(Rest rest) {
    while (read_sample()) {
        if (take_sample()) return end_interval();
    }
    return open_ && rest == Rest::kGiven ? std::optional(end_interval()) : std::nullopt;
}

}  // namespace rdmastat::commands
