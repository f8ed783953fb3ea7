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
    size_t file_number() const { return opened_ - 1; }
    const File& file() const { return files_[file_number()]; }

    // The file is no recording, and all of it is the text.
    bool is_plain() const { return !file().path.ends_with(".gz"); }

    // What the reader made of the text. Nothing of a file follows a sample that was rejected.
    void accept(double time) { accepted_ = time; }
    void reject(std::string_view reason);

    // Whether a sample of this file was accepted.
    bool has_begun() const { return accepted_.has_value(); }

    // Leaves the rest of this file out.
    void skip_file() {
        unread_ = {};
        offset_.reset();
    }

    // The last file may still grow, so half a sample at its end is no damage.
    void follow() { follows_ = true; }

    // After this, next() goes on with what was appended to the open file, and then with these.
    void read_on(std::vector<File> more);

    std::vector<Damage> take_damage() { return std::exchange(damage_, {}); }

private:
    bool may_grow() const { return follows_ && opened_ == files_.size(); }
    bool open_next();
    bool unpack_sample();
    bool take_sample();

    std::vector<File> files_;
    size_t largest_sample_;
    std::function<void()> before_large_;
    size_t opened_ = 0;
    std::string bytes_;
    std::string_view unread_;
    std::optional<size_t> offset_;  // Of the file's next sample. Absent if none may follow.
    bool follows_ = false;
    std::optional<double> accepted_;
    Gunzip gunzip_;
    std::string text_;
    std::vector<Damage> damage_;
};

// The recorder's, from the object that starts a recording. Throws if that is of another version.
double interval_in(const JsonInput& start, uint64_t version);

}  // namespace rdmastat::files
