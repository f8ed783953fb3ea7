#pragma once

#include <functional>
#include <utility>

#include "counters/recorded_sample.h"
#include "files/gzip.h"

namespace rdmastat::files {

// The samples of one host's recordings or plain snapshots, one after another. It takes no locks.
class Playback {
public:
    // A file that could not be read to its end.
    struct Damage {
        std::string message;
        std::optional<double> time;  // Of its last good sample.
        bool is_cut_off;             // As by a kill or a power cut, so that only one sample is lost.
    };

    struct File {
        std::string path;
        double clock_lead = 0;  // Seconds that are taken off its times.
    };

    // `before_large` is called before a file or a sample that takes far more memory than a host's usually do.
    explicit Playback(
        std::vector<File> files, std::function<void()> before_large = [] {})
        : files_(std::move(files)), before_large_(std::move(before_large)) {}

    // False after the last.
    bool next();
    const RecordedSample& sample() const { return sample_; }

    // Leaves the rest of this file out.
    void skip_file() { unread_ = {}; }

    std::vector<Damage> take_damage() { return std::exchange(damage_, {}); }

private:
    bool open_next();
    bool unpack_sample();
    bool take_sample();
    const File& file() const { return files_[opened_ - 1]; }
    void take_whole(Snapshot snapshot, double interval, double uptime);
    void take_object(std::string_view line);
    void take_changes(std::string_view line);

    std::vector<File> files_;
    std::function<void()> before_large_;
    size_t opened_ = 0;
    std::string bytes_;
    std::string_view unread_;
    bool has_begun_ = false;  // In this file.
    Gunzip gunzip_;
    std::string text_;
    RecordedSample sample_;
    std::vector<int64_t> port_milliseconds_;
    std::vector<Damage> damage_;
};

}  // namespace rdmastat::files
