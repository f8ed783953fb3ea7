#pragma once

#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/json_input.h"
#include "files/gzip.h"

namespace rdmastat::files {

// The texts of the samples in some files, whether of a host or a fabric. It takes no locks.
class SampleFiles {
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
    SampleFiles(
        std::vector<File> files, size_t largest_sample, std::function<void()> before_large = [] {})
        : files_(std::move(files)), largest_sample_(largest_sample), before_large_(std::move(before_large)) {}

    // False after the last.
    bool next();
    std::string_view text() const { return is_plain() ? bytes_ : text_; }
    const File& file() const { return files_[opened_ - 1]; }

    // The file is no recording, and all of it is the text.
    bool is_plain() const { return !file().path.ends_with(".gz"); }

    // What the reader made of the text. Nothing of a file follows a sample that was rejected.
    void accept(double time) { accepted_ = time; }
    void reject(std::string_view reason);

    // Whether a sample of this file was accepted.
    bool has_begun() const { return accepted_.has_value(); }

    // Leaves the rest of this file out.
    void skip_file() { unread_ = {}; }

    std::vector<Damage> take_damage() { return std::exchange(damage_, {}); }

private:
    bool open_next();
    bool unpack_sample();
    bool take_sample();

    std::vector<File> files_;
    size_t largest_sample_;
    std::function<void()> before_large_;
    size_t opened_ = 0;
    std::string bytes_;
    std::string_view unread_;
    std::optional<double> accepted_;
    Gunzip gunzip_;
    std::string text_;
    std::vector<Damage> damage_;
};

// The recorder's, from the object that starts a recording. Throws if that is of another version.
double interval_in(const JsonInput& start, uint64_t version);

}  // namespace rdmastat::files
