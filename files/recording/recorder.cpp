#include "files/recording/recorder.h"

#include <unistd.h>

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "files/gzip.h"
#include "files/host/snapshot_file.h"

namespace rdmastat::files {
namespace {

std::string shape_of(const Snapshot& snapshot) {
    Snapshot bare{{snapshot.origin.host, snapshot.origin.boot_id}, {}, snapshot.passed_over};
    std::string names;
    for (const PortSample& port : snapshot.ports) {
        bare.ports.push_back({port.link,
                              port.ifindex,
                              port.info,
                              {},
                              {},
                              port.unreadable,
                              port.port_counters_hidden,
                              port.failure});
        bare.ports.back().hw_period = port.hw_period;
        for (const Reading& reading : port.readings)
            append(names, reading.name, reading.bits == 64 ? ' ' : ',');
        names += '\n';
    }
    return snapshot_json(bare).text() + names;
}

Json jobs_json(const PortJobs& jobs) {
    Json json = Json::object();
    json.set("jobs", jobs);
    return json;
}

}  // namespace

Recorder::Recorder(std::string folder, const std::string& host, Settings settings)
    : interval_(settings.interval), writer_(std::move(folder), host, settings) {}

std::string Recorder::whole_line(const Snapshot& snapshot, Nanoseconds uptime, Written& next) const {
    Json json = Json::object();
    json.set("format", kRecordingFormat)
        .set("version", kRecordingVersion)
        .set("interval", interval_)
        .set("uptime", in_seconds(uptime))
        .set("snapshot", snapshot_json(snapshot));
    std::string line = json.text() + '\n';
    // The changes that follow name a counter by its place, which only reading it back makes sure of.
    const Snapshot read = snapshot_in(JsonInput::parse(line).at("snapshot"));
    next.ports.clear();
    for (size_t i = 0; i < snapshot.ports.size(); ++i) {
        Written::Port& port = next.ports.emplace_back();
        port.uptime = snapshot.ports[i].uptime;
        const Readings& theirs = read.ports[i].readings;
        for (const Reading& reading : snapshot.ports[i].readings) {
            const auto found = std::ranges::find(theirs, reading.name, &Reading::name);
            if (found == theirs.end()) next.shape.clear();
            port.positions.push_back(static_cast<uint32_t>(found - theirs.begin()));
            port.values.push_back(reading.value);
        }
    }
    return line;
}

std::string Recorder::line_of_changes(const Snapshot& snapshot, Written& next) {
    using std::chrono::milliseconds;
    std::string line = cat('[', static_cast<int64_t>(snapshot.origin.time * 1000));
    for (size_t i = 0; i < snapshot.ports.size(); ++i) {
        Written::Port& port = next.ports[i];
        const Readings& readings = snapshot.ports[i].readings;
        const auto step = std::chrono::round<milliseconds>(snapshot.ports[i].uptime - port.uptime);
        port.uptime += step;
        rdmastat::append(line, ",[", step.count());
        for (size_t n = 0; n < readings.size(); ++n) {
            const auto rise =
                static_cast<int64_t>(readings[n].value - std::exchange(port.values[n], readings[n].value));
            if (rise != 0) rdmastat::append(line, ',', port.positions[n], ',', rise);
        }
        line += ']';
    }
    return line + "]\n";
}

// So that a search for a job need not unpack two weeks of samples. One blank line says that there was none.
void Recorder::index_jobs(const PortJobs& jobs) {
    std::set<std::string> fresh;
    // A line that a full disk has cut off must not swallow the next.
    std::string lines = "\n";
    for (const std::vector<std::string>& of_port : jobs) {
        for (const std::string& job : of_port) {
            if (!indexed_jobs_.contains(job) && fresh.insert(job).second) rdmastat::append(lines, job, '\n');
        }
    }
    if (fresh.empty() && has_index_) return;
    const std::string path = writer_.jobs_path();
    try {
        write_all(open_to_append(path, 0).get(), lines, path);
    } catch (const Error&) {
        // Without an index a reader looks at the samples, while one that lacks a job hides it.
        unlink(path.c_str());
        writer_.end_file();
        throw;
    }
    indexed_jobs_.merge(fresh);
    has_index_ = true;
}

void Recorder::append(const Snapshot& snapshot, const PortJobs& jobs, Nanoseconds uptime) {
    if (writer_.begin_sample(snapshot.origin, uptime)) {
        written_.reset();
        has_index_ = false;
        indexed_jobs_.clear();
    }
    Written next = written_.value_or(Written{});
    std::string shape = shape_of(snapshot);
    const bool is_whole = shape != next.shape;
    next.shape = std::move(shape);
    std::string lines = is_whole ? whole_line(snapshot, uptime, next) : line_of_changes(snapshot, next);
    if (is_whole) next.jobs.assign(snapshot.ports.size(), {});
    if (jobs != next.jobs) lines += jobs_json(next.jobs = jobs).text() + '\n';
    writer_.write(Gzip().compress(lines, true));
    written_ = std::move(next);
    index_jobs(jobs);
}

}  // namespace rdmastat::files
