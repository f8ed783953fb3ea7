#include "files/recording/playback.h"

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "files/host/snapshot_file.h"
#include "files/limits.h"
#include "files/recording/recorder.h"

namespace rdmastat::files {
namespace {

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
    while (!unread_.empty() || opened_ < paths_.size()) {
        try {
            if (unread_.empty()) {
                has_begun_ = false;
                const std::string& path = paths_[opened_++];
                bytes_ = InputFile(path).read_all(kMostFileBytes, InputFile::Content::kBytes);
                if (!path.ends_with(".gz")) {
                    Snapshot snapshot = parse_snapshot(bytes_, path);
                    const double uptime =
                        snapshot.ports.empty() ? 0 : in_seconds(snapshot.ports.front().uptime);
                    take_whole(std::move(snapshot), 0, uptime);
                    return true;
                }
                unread_ = bytes_;
            } else if (take_sample()) {
                return true;
            }
        } catch (const Error& error) {
            damage_.push_back({cat("cannot read ", paths_[opened_ - 1], ": ", error.what()),
                               has_begun_ ? std::optional(moment_.time()) : std::nullopt, false});
            skip_file();
        }
    }
    return false;
}

bool Playback::take_sample() {
    constexpr size_t kLargestSample = 16 << 20;
    if (!gunzip_.unpack(unread_, text_, kLargestSample)) {
        // After a power cut a file may end in zeros.
        const bool is_cut_off = unread_.find_first_not_of('\0') == std::string_view::npos;
        const std::string& path = paths_[opened_ - 1];
        damage_.push_back({cat(path.substr(path.rfind('/') + 1), is_cut_off ? " is cut off" : " is damaged"),
                           has_begun_ ? std::optional(moment_.time()) : std::nullopt, is_cut_off});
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
        for (const JsonInput& port : JsonInput::parse(second).at("jobs").items()) {
            jobs->emplace_back();
            for (const JsonInput& job : port.items()) jobs->back().push_back(job.text());
        }
    }
    first.starts_with('[') ? take_changes(first) : take_object(first);
    if (jobs) moment_.jobs = std::move(*jobs);
    has_begun_ = true;
    return true;
}

void Playback::take_whole(Snapshot snapshot, double interval, double uptime) {
    moment_.replaced = std::exchange(moment_.snapshot, std::move(snapshot));
    moment_.moves.clear();
    moment_.jobs.clear();
    moment_.interval = interval;
    moment_.uptime = uptime;
}

void Playback::take_object(std::string_view line) {
    const JsonInput object = JsonInput::parse(line);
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
    std::vector<PortSample>& ports = moment_.snapshot.ports;
    NumberList list(line);
    list.expect('[');
    const double time = static_cast<double>(list.number(0, kLatest)) / 1000;
    moment_.moves.clear();
    moment_.port_seconds.clear();
    rises_.clear();
    for (uint32_t port = 0; port < ports.size(); ++port) {
        list.expect(',');
        list.expect('[');
        moment_.port_seconds.push_back(static_cast<double>(list.number(-kLongestStep, kLongestStep)) / 1000);
        while (list.take(',')) {
            const auto reading = static_cast<uint32_t>(list.number(0, std::ssize(ports[port].readings) - 1));
            list.expect(',');
            moment_.moves.push_back({port, reading, ports[port].readings[reading].value});
            rises_.push_back(list.number(INT64_MIN, INT64_MAX));
        }
        list.expect(']');
    }
    list.expect(']');

    for (size_t i = 0; i < rises_.size(); ++i) {
        const Moment::Move& move = moment_.moves[i];
        ports[move.port].readings[move.reading].value = move.former + static_cast<uint64_t>(rises_[i]);
    }
    for (size_t port = 0; port < ports.size(); ++port) {
        constexpr double kOldest = 9e9;
        const double uptime =
            std::clamp(in_seconds(ports[port].uptime) + moment_.port_seconds[port], 0.0, kOldest);
        ports[port].uptime = std::chrono::round<Nanoseconds>(std::chrono::duration<double>(uptime));
    }
    moment_.uptime += time - std::exchange(moment_.snapshot.origin.time, time);
    moment_.replaced.reset();
}

}  // namespace rdmastat::files
