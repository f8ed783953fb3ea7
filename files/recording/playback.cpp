#include "files/recording/playback.h"

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "files/host/snapshot_file.h"
#include "files/recording/number_list.h"
#include "files/recording/recorder.h"

namespace rdmastat::files {
namespace {

// Some thousand ports.
constexpr size_t kMostSampleValues = 1'000'000;

}  // namespace

bool Playback::next() {
    while (files_.next()) {
        try {
            files_.is_plain() ? take_plain() : take_sample(files_.text());
            files_.accept(sample_.time());
            return true;
        } catch (const Error& error) {
            files_.reject(error.what());
        }
    }
    return false;
}

void Playback::take_plain() {
    Snapshot snapshot = parse_snapshot(files_.text(), files_.file().path);
    const double uptime = snapshot.ports.empty() ? 0 : in_seconds(snapshot.ports.front().uptime);
    take_whole(std::move(snapshot), 0, uptime);
}

void Playback::take_sample(std::string_view text) {
    const size_t end = std::min(text.find('\n'), text.size());
    const std::string_view first = text.substr(0, end);
    const std::string_view second = trim(text.substr(end));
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
}

void Playback::take_whole(Snapshot snapshot, double interval, double uptime) {
    snapshot.origin.time -= files_.file().clock_lead;
    sample_ = {std::move(snapshot), {}, interval, uptime, true, true, {}};
}

void Playback::take_object(std::string_view line) {
    const JsonInput object = JsonInput::parse(line, kMostSampleValues);
    if (object.text_at("format") != kRecordingFormat) throw Error("it is no recording of rdmastat");
    const double interval = interval_in(object, kRecordingVersion);
    take_whole(snapshot_in(object.at("snapshot")), interval, object.at("uptime").real());
}

void Playback::take_changes(std::string_view line) {
    constexpr int64_t kLongestStep = 1'000'000'000'000;
    if (!files_.has_begun()) throw Error("it does not start with a whole sample");
    std::vector<PortSample>& ports = sample_.snapshot.ports;
    NumberList list(line);
    list.expect('[');
    const double time =
        static_cast<double>(list.number(0, kLatestSampleTime)) / 1000 - files_.file().clock_lead;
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
