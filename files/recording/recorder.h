#pragma once

#include <set>

#include "files/recording/recording_writer.h"

namespace rdmastat::files {

inline constexpr std::string_view kRecordingFormat = "rdmastat-recording";
inline constexpr uint64_t kRecordingVersion = 1;

// Appends one host's samples to its folder.
class Recorder {
public:
    using Settings = RecordingSettings;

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

    std::string whole_line(const Snapshot& snapshot, Nanoseconds uptime, Written& next) const;
    static std::string line_of_changes(const Snapshot& snapshot, Written& next);
    void index_jobs(const PortJobs& jobs);

    double interval_;
    RecordingWriter writer_;
    bool has_index_ = false;
    std::set<std::string> indexed_jobs_;
    std::optional<Written> written_;
};

}  // namespace rdmastat::files
