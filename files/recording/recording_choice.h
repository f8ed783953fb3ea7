#pragma once

#include <span>

#include "files/recording/playback.h"
#include "files/recording/recording_folder.h"

// Which of the hosts' files a question needs.
namespace rdmastat::files {

// The time of the last sample of a host or a fabric that has recordings, or else of its last file.
double last_time_of(const HostFiles& host);

// Or else all have only snapshots.
bool has_recorders(std::span<const HostFiles> hosts);

// The end of the last hour: now, or where the recordings have ended.
double end_of_recordings(std::span<const HostFiles> hosts, double now);

// Whether the recorders should be running. Recordings that were put aside long ago, without the recorder's
// lock, are an archive.
bool should_be_recording(std::span<const HostFiles> hosts, double end, double now);

// Absent if half of the hosts have files from the future, since it is then our own clock that is wrong.
std::optional<double> trusted(double now, std::span<const HostFiles> hosts);

// One host's files in order, with the times that they may cover.
class FileChoice {
public:
    // From the last file that starts before the period. With `now`, a clock that is far ahead is corrected.
    FileChoice(const HostFiles& host, Period period, std::optional<double> now);

    // Absent if it has no file in the period.
    std::optional<Period> span() const;

    // Reads the indexes, and gives the span of the files that are known to have the job.
    std::optional<Period> look_for(const std::string& job);

    // Keeps those, and the one after each, which shows the job's end. It also keeps the files without an
    // index that may have it, as they are of this time.
    void keep_job(std::optional<Period> known);

    std::vector<Playback::File> files() const;
    Period period() const { return period_; }
    double clock_lead() const { return clock_lead_; }

private:
    enum class HasJob : uint8_t { kNotKnown, kYes, kNo };
    struct Entry {
        size_t number;  // In the host's list.
        Period span;
        HasJob has_job = HasJob::kNotKnown;
    };

    const HostFiles* host_;
    Period period_;
    double clock_lead_ = 0;
    size_t first_ahead_ = SIZE_MAX;
    std::vector<Entry> entries_;
};

}  // namespace rdmastat::files
