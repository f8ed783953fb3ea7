#include "files/recording/recording_choice.h"

#include <algorithm>

#include "base/error.h"
#include "base/file.h"
#include "base/text.h"
#include "files/recording/fabric_playback.h"
#include "model/job.h"

namespace rdmastat::files {
namespace {

// What two clocks that are both right may differ by.
constexpr double kFairSkew = 120;

std::string path_of(const HostFiles& host, const RecordingFile& file) {
    return cat(host.folder, '/', file.samples_name());
}

bool is_ahead(const HostFiles& host, double now) {
    return !host.recordings.empty() && static_cast<double>(host.recordings.back().start) > now + kFairSkew;
}

}  // namespace

double last_time_of(const HostFiles& host) {
    const std::string path = path_of(host, host.recordings.back());
    auto last = static_cast<double>(host.recordings.back().start);
    if (host.recordings.back().is_of_fabric) return end_of_fabric_file(path).value_or(last);
    Playback playback({{path}});
    while (playback.next()) last = playback.sample().time();
    return last;
}

bool has_recorders(std::span<const HostFiles> hosts) {
    return std::ranges::any_of(hosts, [](const HostFiles& host) { return !host.folder.empty(); });
}

double end_of_recordings(std::span<const HostFiles> hosts, double now) {
    const bool trusts_now = trusted(now, hosts).has_value();
    std::vector<const HostFiles*> by_end;
    for (const HostFiles& host : hosts) {
        if (!host.recordings.empty() && !(trusts_now && is_ahead(host, now))) by_end.push_back(&host);
    }
    if (by_end.empty()) return now;
    std::ranges::sort(by_end, {}, [](const HostFiles* host) { return host->recordings.back().start; });
    // A few are enough, as long as neither a host that died nor one whose clock was ahead decides alone.
    const bool may_run = trusts_now && static_cast<double>(by_end.back()->recordings.back().start) >
                                           now - 2 * kLongestRecording;
    const size_t top = may_run || by_end.size() < 3 ? by_end.size() - 1 : (by_end.size() - 1) * 9 / 10;
    double end = 0;
    for (const size_t place : {top, top * 4 / 5, top / 2}) end = std::max(end, last_time_of(*by_end[place]));
    return trusts_now ? std::min(end, now) : end;
}

bool should_be_recording(std::span<const HostFiles> hosts, double end, double now) {
    constexpr double kYoungestArchive = 30 * 86400;
    return now - end < kYoungestArchive || std::ranges::any_of(hosts, [](const HostFiles& host) {
               return !host.folder.empty() && exists(cat(host.folder, '/', kLockName));
           });
}

std::optional<double> trusted(double now, std::span<const HostFiles> hosts) {
    const auto ahead =
        std::ranges::count_if(hosts, [&](const HostFiles& host) { return is_ahead(host, now); });
    return 2 * ahead < std::ssize(hosts) ? std::optional(now) : std::nullopt;
}

FileChoice::FileChoice(const HostFiles& host, Period period, std::optional<double> now)
    : host_(&host), period_(period) {
    // Snapshots are few, so the period grows to those around it.
    const auto& all = host.snapshots;
    for (size_t i = 0; host.folder.empty() && i < all.size(); ++i) {
        if (period.touches({all.front().first, all.back().first}) &&
            (i + 1 == all.size() || all[i + 1].first > period.from) &&
            (i == 0 || all[i - 1].first < period.to))
            entries_.push_back({i, {all[i].first, all[i].first}, HasJob::kNo});
    }
    const std::vector<RecordingFile>& files = host.recordings;
    if (now && is_ahead(host, *now)) {
        // Its newest sample is taken to be of now. Before the last break in its files the clock may have been
        // right.
        clock_lead_ = last_time_of(host) - *now;
        for (first_ahead_ = files.size() - 1; first_ahead_ > 0; --first_ahead_) {
            const auto step = static_cast<double>(files[first_ahead_].start - files[first_ahead_ - 1].start);
            if (step < 0 || step > kLongestRecording + kFairSkew) break;
        }
    }
    const auto start_of = [&](size_t i) {
        return static_cast<double>(files[i].start) - (i >= first_ahead_ ? clock_lead_ : 0);
    };
    for (size_t i = 0; i < files.size(); ++i) {
        // A name has only whole seconds.
        const bool is_followed = i + 1 < files.size() && start_of(i + 1) >= start_of(i);
        if ((is_followed && start_of(i + 1) + 1 <= period.from) || start_of(i) > period.to) continue;
        // It is from a time in which the clock was ahead.
        if (now && start_of(i) > *now + kFairSkew) continue;
        const double longest = start_of(i) + kLongestRecording + 1;
        entries_.push_back(
            {i, {start_of(i), is_followed ? std::min(longest, start_of(i + 1) + 1) : longest}});
    }
}

std::optional<Period> FileChoice::span() const {
    std::optional<Period> span;
    for (const Entry& entry : entries_) {
        const Period own = host_->folder.empty() ? entry.span
                                                 : Period{std::max(entry.span.from, period_.from),
                                                          std::min(entry.span.to, period_.to)};
        if (own.seconds() >= 0) span = span.value_or(own).with(own);
    }
    return span;
}

std::optional<Period> FileChoice::look_for(const std::string& job) {
    std::optional<Period> span;
    for (Entry& entry : entries_) {
        if (entry.has_job != HasJob::kNotKnown) continue;
        const std::string path = cat(host_->folder, '/', host_->recordings[entry.number].jobs_name());
        try {
            constexpr size_t kLargestIndex = 1 << 20;
            const std::string text = exists(path) ? InputFile(path).read_all(kLargestIndex) : "";
            if (!text.ends_with('\n')) continue;
            const bool has_it = std::ranges::any_of(split(text, '\n'),
                                                    [&](std::string_view line) { return is_job(line, job); });
            entry.has_job = has_it ? HasJob::kYes : HasJob::kNo;
            if (has_it) span = span.value_or(entry.span).with(entry.span);
        } catch (const Error&) {
            // The samples will tell.
            entry.has_job = HasJob::kNotKnown;
        }
    }
    return span;
}

void FileChoice::keep_job(std::optional<Period> known) {
    bool had_job = false;
    std::vector<Entry> kept;
    for (const Entry& entry : entries_) {
        const bool has_job = entry.has_job == HasJob::kYes ||
                             (entry.has_job == HasJob::kNotKnown && (!known || known->touches(entry.span)));
        if (std::exchange(had_job, has_job) || has_job) kept.push_back(entry);
    }
    entries_ = std::move(kept);
}

std::vector<Playback::File> FileChoice::files() const {
    std::vector<Playback::File> files;
    files.reserve(entries_.size());
    for (const Entry& entry : entries_) {
        files.push_back({host_->folder.empty() ? host_->snapshots[entry.number].second
                                               : path_of(*host_, host_->recordings[entry.number]),
                         entry.number >= first_ahead_ ? clock_lead_ : 0});
    }
    return files;
}

}  // namespace rdmastat::files
