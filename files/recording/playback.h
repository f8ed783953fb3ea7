#pragma once

#include <utility>

#include "counters/moment.h"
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

    explicit Playback(std::vector<std::string> paths) : paths_(std::move(paths)) {}

    // False after the last.
    bool next();
    const Moment& moment() const { return moment_; }

    // Leaves the rest of this file out.
    void skip_file() { unread_ = {}; }

    std::vector<Damage> take_damage() { return std::exchange(damage_, {}); }

private:
    bool take_sample();
    void take_whole(Snapshot snapshot, double interval, double uptime);
    void take_object(std::string_view line);
    void take_changes(std::string_view line);

    std::vector<std::string> paths_;
    size_t opened_ = 0;
    std::string bytes_;
    std::string_view unread_;
    bool has_begun_ = false;  // In this file.
    Gunzip gunzip_;
    std::string text_;
    Moment moment_;
    std::vector<int64_t> rises_;
    std::vector<Damage> damage_;
};

}  // namespace rdmastat::files
