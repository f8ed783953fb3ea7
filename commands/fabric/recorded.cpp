#include "commands/fabric/recorded.h"

#include <algorithm>

#include "base/error.h"
#include "base/file.h"
#include "base/text.h"
#include "commands/judging.h"
#include "files/recording/fabric_period.h"
#include "files/recording/recording_choice.h"
#include "output/numbers.h"

namespace rdmastat::commands {
namespace {

std::string moment_text(double time) {
    const output::LocalTime local = output::local_time(time);
    return cat(local.day, ' ', local.clock);
}

std::string no_samples_text(double from, double to) {
    return cat("no samples from ", moment_text(from), " to ", moment_text(to));
}

}  // namespace

files::HostFiles recording_at(const std::string& path) {
    std::optional<files::HostFiles> recording = files::fabric_recording_at(path);
    if (recording) return std::move(*recording);
    if (path != "-" && !exists(path)) throw SystemError("cannot open " + path, ENOENT);
    throw Error(path + " is no recording of a fabric, so it has no times; 'fabric record DIR' makes one");
}

std::optional<FabricReplay> replay_of(Context& context, const Arguments& arguments, const std::string& path,
                                      const fabric::NameMap& names) {
    const std::optional<files::HostFiles> recording =
        arguments.has(kAt) || has_period(arguments) ? recording_at(path) : files::fabric_recording_at(path);
    if (!recording) return std::nullopt;
    return std::optional<FabricReplay>(std::in_place, context, arguments, *recording, names,
                                       has_period(arguments));
}

FabricReplay::FabricReplay(Context& context, const Arguments& arguments, const files::HostFiles& recording,
                           const fabric::NameMap& names, bool is_period)
    : context_(context), name_(recording.name) {
    if (is_period && (arguments.has(kAt) || arguments.has(kSince)))
        throw Error(cat("a period does not go with ", arguments.has(kAt) ? "'at'" : "'since'"));
    const double now = context.machine.clock().calendar_time();
    asked_ = cli::resolve_times(arguments.get(kFromTime), arguments.get(is_period ? kToTime : kAt), now);
    const std::span<const files::HostFiles> one(&recording, 1);
    const auto end = [&] { return asked_.to ? *asked_.to : files::last_time_of(recording); };
    // A recorder that has stopped must not pass for a fabric in which nothing happens.
    if (asked_.to ||
        files::should_be_recording(one, static_cast<double>(recording.recordings.back().start), now))
        due_ = std::min(asked_.to.value_or(now), now);
    // One time comes with the sample before it.
    const double start =
        asked_.from ? *asked_.from
                    : end() - (is_period ? kUsualPeriod : 1.5 * files::interval_of_fabric(recording));
    const Period period{start, asked_.to.value_or(files::kEndOfTime)};
    playback_.emplace(files::FileChoice(recording, period, files::trusted(now, one)).files(), period, names);
    if (is_period) start_ = start;
}

void FabricReplay::lack(std::string text) {
    context_.report(text);
    unrecorded_.push_back(std::move(text));
}

bool FabricReplay::advance() {
    const bool has_more = playback_->next();
    for (files::SampleFiles::Damage& damage : playback_->take_damage()) {
        if (!has_more && !read_) throw Error(damage.message);
        // A running recorder may be in the middle of its sample.
        if (!damage.is_cut_off) lack(std::move(damage.message));
    }
    if (!has_more) return false;
    const files::FabricSample& sample = playback_->sample();
    interval_ = sample.interval;
    read_ = {read_ ? read_->from : sample.time(), sample.time()};
    return true;
}

const files::FabricSample& FabricReplay::first() {
    if (!advance()) throw Error(name_ + " has no sample that old");
    if (start_ && is_gap(*start_ - read_->to, interval_)) {
        if (!advance())
            throw Error(cat(name_, " has no sample of that period; the last before it is of ",
                            moment_text(read_->to)));
        read_->from = read_->to;
    }
    if (asked_.from && is_gap(read_->from - *asked_.from, interval_))
        lack(no_samples_text(*asked_.from, read_->from));
    return playback_->sample();
}

void FabricReplay::note_end() {
    if (!due_ || !is_gap(*due_ - read_->to, interval_)) return;
    if (asked_.to) return lack(no_samples_text(read_->to, *due_));
    context_.notify(unrecorded_.emplace_back("no samples since " + moment_text(read_->to)));
}

const files::FabricSample* FabricReplay::next() {
    if (!advance()) {
        note_end();
        if (read_->from == read_->to)
            throw Error(cat(name_, " has only one sample of that period, of ", moment_text(read_->to)));
        context_.notify(
            cat("the fabric as recorded from ", moment_text(read_->from), " to ", moment_text(read_->to)));
        return nullptr;
    }
    // The counters go on meanwhile, so only what came and went is lost.
    if (const std::optional<Period> gap = playback_->sample().gap)
        context_.notify(no_samples_text(gap->from, gap->to));
    return &playback_->sample();
}

fabric::SavedFabric FabricReplay::take_last() {
    std::optional<fabric::SavedFabric> last = playback_->take_last();
    if (!last) throw Error(name_ + " is damaged at that time");
    last->name = name_;
    return std::move(*last);
}

fabric::SavedFabric FabricReplay::last() {
    for (first(); advance();) {
    }
    if (asked_.to && is_gap(*asked_.to - read_->to, interval_))
        throw Error(
            cat(name_, " has no sample of that time; the last before it is of ", moment_text(read_->to)));
    context_.notify("the fabric as recorded at " + moment_text(read_->to));
    note_end();
    fabric::SavedFabric last = take_last();
    last.earlier = playback_->sample().before;
    return last;
}

fabric::SavedFabric FabricReplay::whole_period() {
    files::FabricPeriod period(first());
    while (const files::FabricSample* sample = next()) period.add(sample->fabric.sweep);
    if (const size_t cleared = period.cleared_ports(); cleared > 0)
        context_.notify(cat("the counters of ", plural(cleared, "port"),
                            " were cleared meanwhile, and are added up across that"));
    return std::move(period).finish(take_last());
}

}  // namespace rdmastat::commands
