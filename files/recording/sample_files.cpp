#include "files/recording/sample_files.h"

#include <algorithm>

#include "base/error.h"
#include "base/file.h"
#include "base/text.h"
#include "files/limits.h"

namespace rdmastat::files {
namespace {

// Room for a hundred ports, and for half an hour of them.
constexpr off_t kUsualSample = 512 << 10;
constexpr off_t kUsualFile = 4 << 20;

}  // namespace

bool SampleFiles::next() {
    while (!unread_.empty() || opened_ < files_.size()) {
        try {
            if (unread_.empty() ? open_next() : take_sample()) return true;
        } catch (const Error& error) {
            reject(error.what());
        }
    }
    // A thousand hosts may wait here for their next samples.
    std::string().swap(bytes_);
    std::string().swap(text_);
    return false;
}

void SampleFiles::read_on(std::vector<File> more) {
    std::ranges::move(more, std::back_inserter(files_));
    if (!offset_) return;
    try {
        InputFile input(file().path);
        input.seek(*offset_);
        bytes_ = input.read_all(kMostFileBytes, InputFile::Content::kBytes);
        unread_ = bytes_;
    } catch (const Error&) {
        // A shared file system may be back at the next try. Until then the samples are missed.
        return;
    }
}

void SampleFiles::reject(std::string_view reason) {
    damage_.push_back({cat("cannot read ", file().path, ": ", reason), accepted_, false});
    skip_file();
}

// True for a plain file, which is then the sample.
bool SampleFiles::open_next() {
    accepted_.reset();
    offset_.reset();
    const std::string& path = files_[opened_++].path;
    if (struct stat status{};
        stat(path.c_str(), &status) == 0 && status.st_size > (is_plain() ? kUsualSample : kUsualFile))
        before_large_();
    // Or else two files would be in memory at once.
    std::string().swap(bytes_);
    bytes_ = InputFile(path).read_all(kMostFileBytes, InputFile::Content::kBytes);
    if (is_plain()) return true;
    offset_ = 0;
    if (bytes_.empty() && !may_grow())
        damage_.push_back({path.substr(path.rfind('/') + 1) + " is empty", std::nullopt, true});
    unread_ = bytes_;
    return false;
}

bool SampleFiles::unpack_sample() {
    const std::string_view start = unread_;
    if (gunzip_.unpack(unread_, text_, kUsualSample)) return true;
    if (text_.size() <= kUsualSample) return false;
    before_large_();
    unread_ = start;
    if (gunzip_.unpack(unread_, text_, largest_sample_)) return true;
    if (text_.size() > largest_sample_)
        throw Error(cat("a sample is larger than the limit of ", largest_sample_ >> 20, " MiB"));
    return false;
}

bool SampleFiles::take_sample() {
    const size_t size = unread_.size();
    if (unpack_sample()) {
        offset_ = offset_.value_or(0) + size - unread_.size();
        return true;
    }
    // After a power cut a file may end in zeros.
    const bool is_cut_off = unread_.find_first_not_of('\0') == std::string_view::npos;
    if (is_cut_off && may_grow()) {
        unread_ = {};
        return false;
    }
    const std::string& path = file().path;
    damage_.push_back({cat(path.substr(path.rfind('/') + 1), is_cut_off ? " is cut off" : " is damaged"),
                       accepted_, is_cut_off});
    skip_file();
    return false;
}

double interval_in(const JsonInput& start, uint64_t version) {
    if (const uint64_t its = start.at("version").whole(); its != version)
        throw Error(
            cat("its format version is ", its, ", and this rdmastat reads ", version, "; upgrade rdmastat"));
    const double interval = start.at("interval").real();
    if (interval <= 0) start.at("interval").reject("is not a time");
    return interval;
}

}  // namespace rdmastat::files
