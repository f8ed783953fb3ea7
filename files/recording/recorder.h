#pragma once

#include <set>

#include "base/file.h"
#include "files/recording/recording_folder.h"

namespace rdmastat::files {

inline constexpr std::string_view kRecordingFormat = "rdmastat-recording";
inline constexpr uint64_t kRecordingVersion = 1;

// Appends one host's samples to its folder. Each is a gzip member of its own, so none depends on a later one.
class Recorder {
public:
    struct Settings {
        double interval;             // In seconds.
        std::optional<double> keep;  // Without it, as the folder was kept so far.
        bool syncs = true;           // Waits for each sample to be on the disk.
    };

    // Throws if another has the same host and folder.
    Recorder(std::string folder, const std::string& host, Settings settings);

    // If it throws, the files are as they were, and the next sample may succeed. A host that has got another
    // name goes on in that name's folder.
    void append(const Snapshot& snapshot, const PortJobs& jobs, Nanoseconds uptime);

private:
    // What a reader knows after the last sample.
    struct Written {
        std::string shape;  // All of the snapshot but its counters' values and its times.
        PortJobs jobs;
        struct Port {
            Nanoseconds uptime;
            std::vector<uint32_t> positions;  // For each reading, the one that it has for a reader.
            std::vector<uint64_t> values;
        };
        std::vector<Port> ports;
    };

    void take_folder(const std::string& host);
    bool needs_new_file(double time, Nanoseconds uptime) const;
    void open_file(const Origin& origin, Nanoseconds uptime);
    std::string whole_line(const Snapshot& snapshot, Nanoseconds uptime, Written& next) const;
    static std::string line_of_changes(const Snapshot& snapshot, Written& next);
    void index_jobs(const PortJobs& jobs);
    void write(std::string_view lines);

    std::string shared_;
    Settings settings_;
    std::string host_;
    std::string folder_;
    Descriptor lock_;
    Descriptor stand_in_;  // For the lock, where the file system has none.
    double keep_ = 0;

    RecordingFile name_{};
    Descriptor file_;
    size_t size_ = 0;
    double boot_time_ = 0;  // By the calendar, at the file's start.
    bool has_index_ = false;
    std::set<std::string> indexed_jobs_;
    std::optional<Written> written_;
};

}  // namespace rdmastat::files
