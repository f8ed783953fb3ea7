#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/file.h"
#include "files/recording/recording_folder.h"

namespace rdmastat::files {

struct RecordingSettings {
    double interval;             // In seconds.
    std::optional<double> keep;  // Without it, as the folder was kept so far.
    bool syncs = true;           // Waits for each sample to be on the disk.
};

// A recorder's folder, with its lock, its files and their expiry, whatever the samples are of. Each sample is
// a gzip member of its own, so none depends on a later one.
class RecordingWriter {
public:
    // With `fabric`, it is the folder for the fabric at that local port, or if that is empty at the usual
    // one. Throws if another has the same folder.
    RecordingWriter(std::string folder, const std::string& host, RecordingSettings settings,
                    std::optional<std::string> fabric = std::nullopt);

    // True if the sample is the first of its file. A host that has got another name goes on in that name's
    // folder.
    bool begin_sample(const Origin& origin, Nanoseconds uptime);

    // If it throws, the files are as they were, and the next sample may succeed.
    void write(std::string_view member);

    // The next sample starts another. No empty file is left.
    void end_file();
    std::string jobs_path() const;

private:
    void take_folder(const std::string& host);
    bool needs_new_file(double time, Nanoseconds uptime) const;
    void open_file(const Origin& origin, Nanoseconds uptime);

    std::string shared_;
    RecordingSettings settings_;
    std::optional<std::string> fabric_;
    std::string host_;
    std::string folder_;
    Descriptor lock_;
    Descriptor stand_in_;  // For the lock, where the file system has none.
    double keep_ = 0;

    RecordingFile name_{};
    Descriptor file_;
    size_t size_ = 0;
    double boot_time_ = 0;  // By the calendar, at the file's start.
};

Descriptor open_to_append(const std::string& path, int flags);

}  // namespace rdmastat::files
