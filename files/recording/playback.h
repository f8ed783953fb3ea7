#pragma once

#include <functional>
#include <utility>

#include "counters/recorded_sample.h"
#include "files/recording/sample_files.h"

namespace rdmastat::files {

// The samples of one host's recordings or plain snapshots, one after another. It takes no locks.
class Playback {
public:
    using Damage = SampleFiles::Damage;
    using File = SampleFiles::File;

    // `before_large` is called before a file or a sample that takes far more memory than a host's usually do.
    explicit Playback(
        std::vector<File> files, std::function<void()> before_large = [] {})
        : files_(std::move(files), kLargestSample, std::move(before_large)) {}

    // False after the last.
    bool next();
    const RecordedSample& sample() const { return sample_; }

    // Leaves the rest of this file out.
    void skip_file() { files_.skip_file(); }

    // For files that grow, as SampleFiles has them.
    void follow() { files_.follow(); }
    void read_on(std::vector<File> more) { files_.read_on(std::move(more)); }
    size_t file_number() const { return files_.file_number(); }

    std::vector<Damage> take_damage() { return files_.take_damage(); }

private:
    static constexpr size_t kLargestSample = 16 << 20;

    void take_plain();
    void take_sample(std::string_view text);
    void take_whole(Snapshot snapshot, double interval, double uptime);
    void take_object(std::string_view line);
    void take_changes(std::string_view line);

    SampleFiles files_;
    RecordedSample sample_;
    std::vector<int64_t> port_milliseconds_;
};

}  // namespace rdmastat::files
