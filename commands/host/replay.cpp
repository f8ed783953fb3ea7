#include "commands/host/replay.h"

#include <algorithm>

#include "base/text.h"
#include "host/sampler.h"
#include "output/numbers.h"

namespace rdmastat::commands {

namespace {

std::vector<std::string> with_times_of_day(const Arguments& arguments, const Word& word) {
    std::vector<std::string> values;
    bool is_open = false;
    for (const Arguments::Given& given : arguments.given()) {
        const bool follows = std::exchange(is_open, given.word == &word);
        if (is_open) values.push_back(*given.value);
        if (follows && !is_open && (given.word == &kTimeOfDay || given.word->keyword.empty()) &&
            cli::is_time_of_day(*given.value))
            values.back() = cli::parse_time(cat(values.back(), ' ', *given.value));
    }
    return values;
}

}  // namespace

std::optional<std::string> time_after(const Arguments& arguments, const Word& word) {
    std::vector<std::string> times = with_times_of_day(arguments, word);
    return times.empty() ? std::nullopt : std::optional(std::move(times.back()));
}

bool is_replay(const Arguments& arguments) {
    if (arguments.has(kTimeOfDay) && !arguments.has(kReplayed)) throw Error("a time of day needs 'from DIR'");
    if (arguments.has(kToTime) && !arguments.has(kReplayed)) throw Error("'to' needs 'from DIR'");
    return arguments.has(kReplayed);
}

Period period_of(const cli::Times& times, const std::vector<files::HostFiles>& hosts, double now) {
    constexpr double kUsualPeriod = 3600;
    constexpr double kNever = 1e11;
    const auto has_recordings = [](const files::HostFiles& host) { return !host.folder.empty(); };
    if (times.from || std::ranges::none_of(hosts, has_recordings))
        return {times.from.value_or(0), times.to.value_or(kNever)};
    if (times.to) return {*times.to - kUsualPeriod, *times.to};
    return {files::end_of_recordings(hosts, now) - kUsualPeriod, kNever};
}

Replay::Replay(Context& context, const Arguments& arguments)
    : context_(context), selection_(context.selection(arguments)) {
    const std::vector<std::string> froms = with_times_of_day(arguments, kReplayed);
    if (froms.size() > 2) throw Error("'from' stands at most twice: for the folder, and for the time");
    std::vector<files::HostFiles> hosts = files::hosts_in({froms.front()});
    if (const size_t count = hosts.size(); count > 1) {
        const std::string example = hosts.front().name;
        const std::string own = host::origin_of(context.machine).host;
        std::erase_if(hosts, [&](const files::HostFiles& host) { return host.name != own; });
        if (hosts.empty())
            throw Error(
                cat(froms.front(), " has ", count, " hosts; name one, as in ", froms.front(), '/', example));
    }
    files::list_recordings(hosts.front());
    const double now = context.machine.clock().calendar_time();
    const std::optional<std::string> start =
        froms.size() > 1 ? std::optional(cli::parse_time(froms.back())) : std::nullopt;
    period_ = period_of(cli::resolve_times(start, time_after(arguments, kToTime), now), hosts, now);
    for (const std::string& problem : hosts.front().problems) context.report(problem);
    files_ = files::FileChoice(hosts.front(), period_, files::trusted(now, hosts)).files();
    rewind();
}

void Replay::rewind() {
    playback_.emplace(files_);
    last_.reset();
}

Replay::Sample Replay::first() {
    std::optional<Sample> sample = next();
    if (!sample) throw Error("there are no samples in that period");
    return std::move(*sample);
}

std::optional<Replay::Sample> Replay::next() {
    for (;;) {
        const bool has_more = playback_->next();
        for (files::Playback::Damage& damage : playback_->take_damage()) {
            if (damage.time.value_or(period_.from) >= period_.from &&
                std::ranges::count(context_.problems(), damage.message) == 0)
                context_.report(std::move(damage.message));
        }
        if (!has_more && last_ && !has_had_ports_) throw Error("no sample of that period has such a link");
        if (!has_more) return std::nullopt;
        const RecordedSample& recorded = playback_->sample();
        if (recorded.interval > 0 && recorded.time() > period_.to) playback_->skip_file();
        if (recorded.interval > 0 && (recorded.time() < period_.from || recorded.time() > period_.to))
            continue;

        Sample sample{recorded.snapshot, std::nullopt};
        std::vector<Link> links;
        for (const PortSample& port : sample.snapshot.ports) links.push_back(port.link);
        links = selection_.within_filter(selection_.among(links));
        std::erase_if(sample.snapshot.ports,
                      [&](const PortSample& port) { return std::ranges::count(links, port.link) == 0; });
        has_had_ports_ = has_had_ports_ || !sample.snapshot.ports.empty();
        if (last_ && last_->first.boot_id != recorded.snapshot.origin.boot_id) {
            sample.interruption =
                "the host rebooted at " + output::clock_text(recorded.time() - recorded.uptime);
        } else if (last_ && is_gap(recorded.uptime - last_->second, recorded.interval)) {
            sample.interruption = cat("no samples from ", output::clock_text(last_->first.time), " to ",
                                      output::clock_text(recorded.time()));
        }
        last_ = {recorded.snapshot.origin, recorded.uptime};
        return sample;
    }
}

}  // namespace rdmastat::commands
