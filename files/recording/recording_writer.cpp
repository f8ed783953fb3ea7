#include "files/recording/recording_writer.h"

#include <sys/file.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>

#include "base/error.h"
#include "base/saving.h"
#include "base/text.h"
#include "files/recording/expiry.h"

namespace rdmastat::files {
namespace {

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

}  // namespace

Descriptor open_to_append(const std::string& path, int flags) {
    Descriptor file(open(path.c_str(), O_WRONLY | O_APPEND | O_CREAT | O_NOFOLLOW | O_CLOEXEC | flags, 0644));
    if (!file) throw SystemError("cannot write " + path, errno);
    return file;
}

RecordingWriter::RecordingWriter(std::string folder, const std::string& host, RecordingSettings settings,
                                 std::optional<std::string> fabric)
    : shared_(std::move(folder)), settings_(settings), fabric_(std::move(fabric)) {
    take_folder(host);
}

void RecordingWriter::take_folder(const std::string& host) {
    if (host.empty() || host.starts_with('.') || host.find('/') != std::string::npos)
        throw Error(cat("this host's name, ", quote(host), ", cannot be that of a folder"));
    const std::string folder = cat(shared_, '/', fabric_ ? fabric_folder_name(host, *fabric_) : host);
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
bool RecordingWriter::needs_new_file(double time, Nanoseconds uptime) const {
    // A reader holds a file in memory. Half an hour of 4,000 busy hosts is a third of a fabric's.
    const size_t largest = fabric_ ? 64 << 20 : 16 << 20;
    const double shift = time - in_seconds(uptime) - boot_time_;
    return is_deleted(file_) || size_ > largest || shift > 1 || shift < -1 ||
           time - static_cast<double>(name_.start) >= std::min(kLongestRecording, keep_ / 4);
}

void RecordingWriter::open_file(const Origin& origin, Nanoseconds uptime) {
    const std::vector<RecordingFile> files = recordings_in(folder_);
    file_ = Descriptor();
    name_ = {static_cast<int64_t>(origin.time), files.empty() ? 1 : files.back().number + 1,
             fabric_.has_value()};
    size_ = 0;
    boot_time_ = origin.time - in_seconds(uptime);
    // First, since that may be what makes room.
    const Uptime now{origin, in_seconds(uptime)};
    keep_ = settle_keeping(folder_, settings_.keep, now);
    expire(folder_, keep_, now);
    file_ = open_to_append(cat(folder_, '/', name_.samples_name()), O_EXCL);
}

bool RecordingWriter::begin_sample(const Origin& origin, Nanoseconds uptime) {
    if (origin.host != host_ || is_deleted(lock_)) take_folder(origin.host);
    if (needs_new_file(origin.time, uptime)) open_file(origin, uptime);
    return size_ == 0;
}

void RecordingWriter::end_file() {
    if (file_ && size_ == 0) unlink(cat(folder_, '/', name_.samples_name()).c_str());
    file_ = Descriptor();
}

std::string RecordingWriter::jobs_path() const { return cat(folder_, '/', name_.jobs_name()); }

void RecordingWriter::write(std::string_view member) {
    const std::string path = cat(folder_, '/', name_.samples_name());
    try {
        write_all(file_.get(), member, path);
        if (settings_.syncs && fdatasync(file_.get()) != 0) throw SystemError("cannot write " + path, errno);
    } catch (const Error&) {
        // Nothing may follow half a sample.
        if (size_ == 0 || ftruncate(file_.get(), static_cast<off_t>(size_)) != 0) end_file();
        throw;
    }
    size_ += member.size();
}

}  // namespace rdmastat::files
