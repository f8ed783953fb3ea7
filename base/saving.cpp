#include "base/saving.h"

#include <fcntl.h>
#include <linux/limits.h>
#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>

#include "base/error.h"
#include "base/file.h"
#include "base/inputs.h"
#include "base/process/signals.h"
#include "base/text.h"

namespace rdmastat {
namespace {

[[noreturn]] void throw_unwritable(const std::string& path, int code) {
    throw SystemError("cannot write " + path, code);
}

// With its slash, or empty.
std::string folder_part(const std::string& path) { return path.substr(0, path.rfind('/') + 1); }

bool writes_to(int descriptor, const struct stat& file) {
    struct stat status {};
    return fstat(descriptor, &status) == 0 && is_same_file(status, file) &&
           (fcntl(descriptor, F_GETFL) & O_ACCMODE) != O_RDONLY;
}

// What a path leads to.
struct Target {
    explicit Target(const std::string& given) : name(given), path(given) {
        // This also lets the kernel refuse a loop, and a stranger's link in /tmp.
        if (struct stat status{}; stat(name.c_str(), &status) == 0) {
            old = status;
        } else if (errno != ENOENT) {
            throw_unwritable(name, errno);
        }
        if (old && S_ISDIR(old->st_mode)) throw_unwritable(name, EISDIR);
        require_unread(name);
        follow_links();
        // Not any other of our descriptors: the caller may hold the file open only to lock it.
        for (const int number : {linked_descriptor.value_or(-1), STDOUT_FILENO, STDERR_FILENO}) {
            if (old && !descriptor && writes_to(number, *old)) descriptor = number;
        }
        if (old && !descriptor && access(name.c_str(), W_OK) != 0) throw_unwritable(name, errno);
    }

    // Not realpath(), which fails on a link whose file is yet to be made.
    void follow_links() {
        char text[PATH_MAX];
        for (ssize_t size = 0; (size = readlink(path.c_str(), text, sizeof text)) > 0;) {
            const std::string folder = folder_part(path);
            if (struct statfs system{};
                statfs((folder + '.').c_str(), &system) == 0 && system.f_type == PROC_SUPER_MAGIC)
                linked_descriptor = to_number<uint32_t>(path.substr(folder.size()));
            if (linked_descriptor) return;
            path = cat(text[0] == '/' ? "" : folder, std::string_view(text, static_cast<size_t>(size)));
        }
    }

    bool is_stream() const { return descriptor || linked_descriptor || (old && !S_ISREG(old->st_mode)); }

    std::string name;
    std::string path;
    std::optional<struct stat> old;
    std::optional<int> linked_descriptor;  // The path went through /proc/PID/fd, of this or another process.
    std::optional<int> descriptor;         // One of ours that writes to it.
};

// They hold the access control list and the SELinux label, without which a reader may be locked out.
bool copy_attributes(const std::string& from, int to) {
    std::string names(XATTR_LIST_MAX, '\0');
    std::string value(XATTR_SIZE_MAX, '\0');
    names.resize(
        static_cast<size_t>(std::max<ssize_t>(listxattr(from.c_str(), names.data(), names.size()), 0)));
    for (const std::string_view name : split(names, '\0')) {
        if (name.empty()) continue;
        const ssize_t size = getxattr(from.c_str(), name.data(), value.data(), value.size());
        if (size < 0 || fsetxattr(to, name.data(), value.data(), static_cast<size_t>(size), 0) != 0)
            return false;
    }
    return true;
}

void write_pieces(int descriptor, const TextInPieces& text, const std::string& name) {
    text([&](std::string_view piece) { write_all(descriptor, piece, name); });
}

// A new file beside its target, which is removed unless it takes the target's place.
class Draft {
public:
    explicit Draft(const Target& target)
        : target_(target),
          path_(folder_part(target.path) + ".rdmastat-XXXXXX"),
          file_(mkostemp(path_.data(), O_CLOEXEC)) {
        if (!file_ && !target.old) throw_unwritable(target.name, errno);
    }
    Draft(const Draft&) = delete;
    ~Draft() {
        if (file_) unlink(path_.c_str());
    }

    // False if it cannot be what the old file was.
    bool publish(const TextInPieces& text) {
        if (!file_ || !take_on_looks()) return false;
        write_pieces(file_.get(), text, target_.name);
        if (fsync(file_.get()) != 0) throw_unwritable(target_.name, errno);
        if (rename(path_.c_str(), target_.path.c_str()) != 0) {
            if (!target_.old) throw_unwritable(target_.name, errno);
            return false;
        }
        file_ = Descriptor();
        return true;
    }

private:
    bool take_on_looks() const {
        if (const std::optional<struct stat>& old = target_.old) {
            return old->st_nlink == 1 && fchown(file_.get(), old->st_uid, old->st_gid) == 0 &&
                   fchmod(file_.get(), old->st_mode & ACCESSPERMS) == 0 &&
                   copy_attributes(target_.path, file_.get());
        }
        const mode_t mask = umask(0);
        umask(mask);
        if (fchmod(file_.get(), DEFFILEMODE & ~mask) != 0) throw_unwritable(target_.name, errno);
        return true;
    }

    const Target& target_;
    std::string path_;
    Descriptor file_;
};

Descriptor open_for_writing(const Target& target, int flags) {
    Descriptor file(open(target.name.c_str(), O_WRONLY | O_CLOEXEC | flags));
    if (!file) throw_unwritable(target.name, errno);
    return file;
}

// What makes the file longer is written first, so that a full disk leaves the old text whole.
void overwrite(const Target& target, const TextInPieces& pieces) {
    std::string whole;
    pieces([&](std::string_view piece) { whole += piece; });
    const std::string_view text = whole;
    const Descriptor file = open_for_writing(target, 0);
    const off_t old_size = lseek(file.get(), 0, SEEK_END);
    const size_t overlap = std::min(text.size(), static_cast<size_t>(old_size));
    try {
        write_all(file.get(), text.substr(overlap), target.name);
    } catch (const SystemError&) {
        if (ftruncate(file.get(), old_size) != 0) throw_unwritable(target.name, errno);
        throw;
    }
    lseek(file.get(), 0, SEEK_SET);
    write_all(file.get(), text.substr(0, overlap), target.name);
    if (ftruncate(file.get(), static_cast<off_t>(text.size())) != 0 || fsync(file.get()) != 0)
        throw_unwritable(target.name, errno);
}

}  // namespace

void save_file(const std::string& path, std::string_view text) {
    save_file(path, [text](const auto& take) { take(text); });
}

void save_file(const std::string& path, const TextInPieces& text) {
    const Target target(path);
    if (target.descriptor) return write_pieces(*target.descriptor, text, path);
    if (target.is_stream()) return write_pieces(open_for_writing(target, O_APPEND).get(), text, path);

    HeldSignals signals{SIGXFSZ};
    try {
        if (!Draft(target).publish(text)) overwrite(target, text);
    } catch (const SystemError& error) {
        // A limit on the size of files is to be an error like a full disk, and not the end of the program.
        if (error.code() == EFBIG) signals.discard_waiting();
        throw;
    }
}

void require_unread(const std::string& path) {
    struct stat status {};
    if (stat(path.c_str(), &status) != 0) return;
    if (const std::optional<std::string> input = Inputs::name_of(status))
        throw Error(cat("will not write over ", path, ", which this command reads",
                        input == path ? "" : " as " + *input));
}

void require_savable(const std::string& path) {
    const Target target(path);
    if (!target.is_stream()) const Draft trial(target);
}

void make_folder(const std::string& path) {
    if (mkdir(path.c_str(), 0777) != 0 && errno != EEXIST)
        throw SystemError("cannot make the folder " + path, errno);
    if (access((path + "/.").c_str(), W_OK) != 0) throw SystemError("cannot save files in " + path, errno);
}

}  // namespace rdmastat
