#include "files/recording/recorder.h"

#include <sys/file.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>

#include "base/error.h"
#include "base/saving.h"
#include "base/text.h"
#include "files/gzip.h"
#include "files/host/snapshot_file.h"
#include "files/recording/expiry.h"

namespace rdmastat::files {
namespace {

Descriptor open_to_append(const std::string& path, int flags) {
    Descriptor file(open(path.c_str(), O_WRONLY | O_APPEND | O_CREAT | O_NOFOLLOW | O_CLOEXEC | flags, 0644));
    if (!file) throw SystemError("cannot write " + path, errno);
    return file;
}

// On NFS, a file that another host has deleted gives an error.
bool is_deleted(const Descriptor& file) {
    struct stat status {};
    return fstat(file.get(), &status) != 0 || status.st_nlink == 0;
}

// Only this host writes to its folder, so a name that only this host knows serves as well. The kernel frees
// it when we end. Gives the error's number.
int lock_on_this_host(const Descriptor& file, Descriptor& name) {
    struct stat status {};
    sockaddr_un address{.sun_family = AF_UNIX, .sun_path = {}};
    name = Descriptor(socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0));
    if (!name || fstat(file.get(), &status) != 0) return errno;
    cat("rdmastat-record/", status.st_dev, '/', status.st_ino)
        .copy(address.sun_path + 1, sizeof address.sun_path - 1);
    return bind(name.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0 ? 0 : errno;
}

// A link may lead to a larger disk, but not to another host's history.
void require_own(const std::string& folder, const std::string& host) {
    std::error_code unknown;
    if (!std::filesystem::is_symlink(folder, unknown)) return;
    const std::vector<RecordingFile> files = recordings_in(folder);
    const auto last = files.empty() ? std::nullopt : start_of(cat(folder, '/', files.back().samples_name()));
    if (last && last->origin.host != host)
        throw Error(
            cat(folder, " is a link to the recordings of ", quote(last->origin.host), "; remove the link"));
}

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
    : shared_(std::move(folder)), settings_(settings) {
    take_folder(host);
}

void Recorder::take_folder(const std::string& host) {
    if (host.empty() || host.starts_with('.') || host.find('/') != std::string::npos)
        throw Error(cat("this host's name, ", quote(host), ", cannot be that of a folder"));
    const std::string folder = cat(shared_, '/', host);
    // A thousand nodes may make the shared folder at once, and all but one find it there.
    if (mkdir(shared_.c_str(), 0777) != 0 && !exists(shared_))
        throw SystemError("cannot make " + shared_, errno);
    make_folder(folder);
    require_own(folder, host);
    const std::string path = cat(folder, '/', kLockName);
    Descriptor lock = open_to_append(path, 0);
    int failure = flock(lock.get(), LOCK_EX | LOCK_NB) == 0 ? 0 : errno;
    if (failure == ENOSYS || failure == ENOLCK || failure == EOPNOTSUPP)
        failure = lock_on_this_host(lock, stand_in_);
    if (failure == EWOULDBLOCK || failure == EADDRINUSE)
        throw Error("another recorder is writing to " + folder);
    if (failure != 0) throw SystemError("cannot lock " + path, failure);
    lock_ = std::move(lock);
    file_ = Descriptor();
    host_ = host;
    folder_ = folder;
}

// Times never jump within a file, so its name tells what it covers.
bool Recorder::needs_new_file(double time, Nanoseconds uptime) const {
    constexpr size_t kLargestFile = 16 << 20;
    const double shift = time - in_seconds(uptime) - boot_time_;
    return is_deleted(file_) || size_ > kLargestFile || shift > 1 || shift < -1 ||
           time - static_cast<double>(name_.start) >= std::min(kLongestRecording, keep_ / 4);
}

void Recorder::open_file(const Origin& origin, Nanoseconds uptime) {
    const std::vector<RecordingFile> files = recordings_in(folder_);
    file_ = Descriptor();
    written_.reset();
    has_index_ = false;
    indexed_jobs_.clear();
    name_ = {static_cast<int64_t>(origin.time), files.empty() ? 1 : files.back().number + 1};
    size_ = 0;
    boot_time_ = origin.time - in_seconds(uptime);
    // First, since that may be what makes room.
    const Uptime now{origin, in_seconds(uptime)};
    keep_ = settle_keeping(folder_, settings_.keep, now);
    expire(folder_, keep_, now);
    file_ = open_to_append(cat(folder_, '/', name_.samples_name()), O_EXCL);
}

std::string Recorder::whole_line(const Snapshot& snapshot, Nanoseconds uptime, Written& next) const {
    Json json = Json::object();
    json.set("format", kRecordingFormat)
        .set("version", kRecordingVersion)
        .set("interval", settings_.interval)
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
    const std::string path = cat(folder_, '/', name_.jobs_name());
    try {
        write_all(open_to_append(path, 0).get(), lines, path);
    } catch (const Error&) {
        // Without an index a reader looks at the samples, while one that lacks a job hides it.
        unlink(path.c_str());
        file_ = Descriptor();
        throw;
    }
    indexed_jobs_.merge(fresh);
    has_index_ = true;
}

void Recorder::write(std::string_view lines) {
    const std::string member = Gzip().compress(lines, true);
    const std::string path = cat(folder_, '/', name_.samples_name());
    try {
        write_all(file_.get(), member, path);
        if (settings_.syncs && fdatasync(file_.get()) != 0) throw SystemError("cannot write " + path, errno);
    } catch (const Error&) {
        // Nothing may follow half a sample, and no empty file is left.
        if (size_ == 0) unlink(path.c_str());
        if (size_ == 0 || ftruncate(file_.get(), static_cast<off_t>(size_)) != 0) file_ = Descriptor();
        throw;
    }
    size_ += member.size();
}

void Recorder::append(const Snapshot& snapshot, const PortJobs& jobs, Nanoseconds uptime) {
    if (snapshot.origin.host != host_ || is_deleted(lock_)) take_folder(snapshot.origin.host);
    if (needs_new_file(snapshot.origin.time, uptime)) open_file(snapshot.origin, uptime);
    Written next = written_.value_or(Written{});
    std::string shape = shape_of(snapshot);
    const bool is_whole = shape != next.shape;
    next.shape = std::move(shape);
    std::string lines = is_whole ? whole_line(snapshot, uptime, next) : line_of_changes(snapshot, next);
    if (is_whole) next.jobs.assign(snapshot.ports.size(), {});
    if (jobs != next.jobs) lines += jobs_json(next.jobs = jobs).text() + '\n';
    write(lines);
    written_ = std::move(next);
    index_jobs(jobs);
}

}  // namespace rdmastat::files
