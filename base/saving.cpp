#include "base/saving.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <climits>
#include <cstdlib>

#include "base/error.h"
#include "base/file.h"
#include "base/signals.h"

namespace rdmastat {
namespace {

[[noreturn]] void throw_unwritable(const std::string& path, int code) {
    throw SystemError("cannot write " + path, code);
}

// The permissions that the new file should have. Absent for what is not a file and cannot be replaced.
std::optional<mode_t> permissions_for(const std::string& path) {
    struct stat status {};
    if (stat(path.c_str(), &status) == 0) {
        if (S_ISDIR(status.st_mode)) throw_unwritable(path, EISDIR);
        if (access(path.c_str(), W_OK) != 0) throw_unwritable(path, errno);
        return S_ISREG(status.st_mode) ? std::optional(status.st_mode & ACCESSPERMS) : std::nullopt;
    }
    const mode_t mask = umask(0);
    umask(mask);
    return DEFFILEMODE & ~mask;
}

// A new file beside its target, which is removed unless it takes the target's place.
class Draft {
public:
    explicit Draft(const std::string& path) : path_(path) {
        char resolved[PATH_MAX];
        target_ = realpath(path.c_str(), resolved) != nullptr ? resolved : path;
        draft_ = target_.substr(0, target_.rfind('/') + 1) + ".rdmastat-XXXXXX";
        file_ = Descriptor(mkostemp(draft_.data(), O_CLOEXEC));
        if (!file_) throw_unwritable(path_, errno);
    }
    ~Draft() {
        if (!published_) unlink(draft_.c_str());
    }

    void publish(std::string_view text, mode_t permissions) {
        write_all(file_.get(), text, path_);
        published_ = fchmod(file_.get(), permissions) == 0 && fsync(file_.get()) == 0 &&
                     rename(draft_.c_str(), target_.c_str()) == 0;
        if (!published_) throw_unwritable(path_, errno);
    }

private:
    HeldSignals signals_{SIGXFSZ};
    std::string path_;
    std::string target_;
    std::string draft_;
    Descriptor file_;
    bool published_ = false;
};

}  // namespace

void save_file(const std::string& path, std::string_view text) {
    if (const std::optional<mode_t> permissions = permissions_for(path))
        return Draft(path).publish(text, *permissions);
    const Descriptor file(open(path.c_str(), O_WRONLY | O_CLOEXEC));
    if (!file) throw_unwritable(path, errno);
    write_all(file.get(), text, path);
}

void require_savable(const std::string& path) {
    if (permissions_for(path)) const Draft trial(path);
}

void make_folder(const std::string& path) {
    if (mkdir(path.c_str(), 0777) != 0 && errno != EEXIST)
        throw SystemError("cannot make the folder " + path, errno);
    if (access((path + "/.").c_str(), W_OK) != 0) throw SystemError("cannot save files in " + path, errno);
}

}  // namespace rdmastat
