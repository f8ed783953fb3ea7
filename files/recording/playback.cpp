#include "files/recording/playback.h"

#include <algorithm>

#include "base/error.h"
#include "base/file.h"
#include "base/text.h"
#include "files/host/snapshot_file.h"
#include "files/limits.h"
#include "files/recording/recorder.h"

namespace rdmastat::files {
namespace {

// Room for a hundred ports, and for half an hour of them.
constexpr off_t kUsualSample = 512 << 10;
constexpr off_t kUsualFile = 4 << 20;

// Some thousand ports.
constexpr size_t kMostSampleValues = 1'000'000;

// A line of changes has only brackets and whole numbers. A report reads half a million of them, which a tree
// for each would make ten times as slow.
class NumberList {
public:
    explicit NumberList(std::string_view text) : rest_(text) {}

    bool take(char mark) {
        if (!rest_.starts_with(mark)) return false;
        rest_.remove_prefix(1);
        return true;
    }
    void expect(char mark) { require(take(mark)); }

    int64_t number(int64_t least, int64_t most) {
        int64_t value = 0;
        const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value);
        require(error == std::errc{} && value >= least && value <= most);
        rest_.remove_prefix(static_cast<size_t>(end - rest_.data()));
        return value;
    }

private:
    static void require(bool is_right) {
        if (!is_right) throw Error("a line of changes does not fit the sample before it");
    }

    std::string_view rest_;
};

}  // namespace

bool Playback::next() {
    while (!unread_.empty() || opened_ < files_.size()) {
        try {
            if (unread_.empty() ? open_next() : take_sample()) return true;
        } catch (const Error& error) {
            damage_.push_back({cat("cannot read ", file().path, ": ", error.what()),
                               has_begun_ ? std::optional(sample_.time()) : std::nullopt, false});
            skip_file();
        }
    }
    return false;
}

// True for a plain snapshot, which is then the sample.
bool Playback::open_next() {
    has_begun_ = false;
    const std::string& path = files_[opened_++].path;
    if (struct stat status{}; stat(path.c_str(), &status) == 0 &&
                              status.st_size > (path.ends_with(".gz") ? kUsualFile : kUsualSample))
        before_large_();
    bytes_ = InputFile(path).read_all(kMostFileBytes, InputFile::Content::kBytes);
    if (path.ends_with(".gz")) {
        if (bytes_.empty())
            damage_.push_back({path.substr(path.rfind('/') + 1) + " is empty", std::nullopt, true});
        unread_ = bytes_;
        return false;
    }
    Snapshot snapshot = parse_snapshot(bytes_, path);
    const double uptime = snapshot.ports.empty() ? 0 : in_seconds(snapshot.ports.front().uptime);
    take_whole(std::move(snapshot), 0, uptime);
    return true;
}

bool Playback::unpack_sample() {
    constexpr size_t kLargestSample = 16 << 20;
    const std::string_view start = unread_;
    if (gunzip_.unpack(unread_, text_, kUsualSample)) return true;
    if (text_.size() <= kUsualSample) return false;
    before_large_();
    unread_ = start;
    if (gunzip_.unpack(unread_, text_, kLargestSample)) return true;
    if (text_.size() > kLargestSample) throw Error("a sample is larger than the limit of 16 MiB");
    return false;
}

bool Playback::take_sample() {
    if (!unpack_sample()) {
        // After a power cut a file may end in zeros.
        const bool is_cut_off = unread_.find_first_not_of('\0') == std::string_view::npos;
        const std::string& path = file().path;
        damage_.push_back({cat(path.substr(path.rfind('/') + 1), is_cut_off ? " is cut off" : " is damaged"),
                           has_begun_ ? std::optional(sample_.time()) : std::nullopt, is_cut_off});
        skip_file();
        return false;
    }
    const size_t end = std::min(text_.find('\n'), text_.size());
    const std::string_view first = std::string_view(text_).substr(0, end);
    const std::string_view second = trim(std::string_view(text_).substr(end));
    // The jobs are read first, so that nothing is half changed if they are wrong.
    std::optional<PortJobs> jobs;
    if (!second.empty()) {
        jobs.emplace();
        for (const JsonInput& port : JsonInput::parse(second, kMostSampleValues).at("jobs").items()) {
            jobs->emplace_back();
            for (const JsonInput& job : port.items()) jobs->back().push_back(job.text());
        }
    }
    first.starts_with('[') ? take_changes(first) : take_object(first);
    if (jobs) {
        sample_.jobs = std::move(*jobs);
        sample_.has_new_jobs = true;
    }
    has_begun_ = true;
    return true;
}

void Playback::take_whole(Snapshot snapshot, double interval, double uptime) {
    snapshot.origin.time -= file().clock_lead;
    sample_ = {std::move(snapshot), {}, interval, uptime, true, true, {}};
}

void Playback::take_object(std::string_view line) {
    const JsonInput object = JsonInput::parse(line, kMostSampleValues);
    if (object.text_at("format") != kRecordingFormat) throw Error("it is no recording of rdmastat");
    if (const uint64_t version = object.at("version").whole(); version != kRecordingVersion)
        throw Error(cat("its format version is ", version, ", and this rdmastat reads ", kRecordingVersion,
                        "; upgrade rdmastat"));
    const double interval = object.at("interval").real();
    if (interval <= 0) object.at("interval").reject("is not a time");
    take_whole(snapshot_in(object.at("snapshot")), interval, object.at("uptime").real());
}

void Playback::take_changes(std::string_view line) {
    constexpr int64_t kLatest = 100'000'000'000'000;
    constexpr int64_t kLongestStep = 1'000'000'000'000;
    if (!has_begun_) throw Error("it does not start with a whole sample");
    std::vector<PortSample>& ports = sample_.snapshot.ports;
    NumberList list(line);
    list.expect('[');
    const double time = static_cast<double>(list.number(0, kLatest)) / 1000 - file().clock_lead;
    sample_.moves.resize(ports.size());
    port_milliseconds_.clear();
    for (size_t port = 0; port < ports.size(); ++port) {
        const Readings& readings = ports[port].readings;
        std::vector<CounterMove>& moves = sample_.moves[port];
        moves.clear();
        list.expect(',');
        list.expect('[');
        port_milliseconds_.push_back(list.number(-kLongestStep, kLongestStep));
        while (list.take(',')) {
            const auto position = static_cast<uint32_t>(list.number(0, std::ssize(readings) - 1));
            list.expect(',');
            moves.push_back({position, readings[position].value +
                                           static_cast<uint64_t>(list.number(INT64_MIN, INT64_MAX))});
        }
        list.expect(']');
    }
    list.expect(']');

    for (size_t port = 0; port < ports.size(); ++port) {
        constexpr Nanoseconds kOldest = std::chrono::seconds(8'000'000'000);
        for (const CounterMove& move : sample_.moves[port])
            ports[port].readings[move.position].value = move.value;
        ports[port].uptime = std::max(
            std::min(ports[port].uptime, kOldest) + std::chrono::milliseconds(port_milliseconds_[port]),
            Nanoseconds{});
    }
    sample_.uptime += time - std::exchange(sample_.snapshot.origin.time, time);
    sample_.is_whole = sample_.has_new_jobs = false;
}

}  // namespace rdmastat::files
