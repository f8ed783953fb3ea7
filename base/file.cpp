#include "base/file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>

#include "base/error.h"
#include "base/inputs.h"
#include "base/text.h"

namespace rdmastat {

Descriptor::~Descriptor() {
    if (number_ >= 0) close(number_);
}

InputFile::InputFile(const std::string& path)
    : name_(path == "-" ? "standard input" : path),
      descriptor_(path == "-" ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                              : open(path.c_str(), O_RDONLY | O_CLOEXEC)) {
    if (!descriptor_) throw SystemError("cannot open " + name_, errno);
    if (struct stat status{}; fstat(descriptor_.get(), &status) == 0) Inputs::note(status, name_);
}

bool InputFile::read_more(std::string& text) {
    char block[65536];
    const ssize_t size = TEMP_FAILURE_RETRY(read(descriptor_.get(), block, sizeof block));
    if (size < 0) throw SystemError("cannot read " + name_, errno);
    text.append(block, static_cast<size_t>(size));
    return size > 0;
}

void InputFile::seek(size_t offset) {
    if (lseek(descriptor_.get(), static_cast<off_t>(offset), SEEK_SET) < 0)
        throw SystemError("cannot read " + name_, errno);
}

std::string InputFile::read_all(size_t most_bytes, Content content) {
    struct stat status {};
    fstat(descriptor_.get(), &status);
    const auto known_size = static_cast<size_t>(status.st_size);
    std::string text;
    while (std::max(known_size, text.size()) <= most_bytes) {
        text.reserve(known_size);
        // No text has a NUL, so there is no use in reading an endless device further.
        const size_t checked = text.size();
        if (!read_more(text) || (content == Content::kText && text.find('\0', checked) != std::string::npos))
            return text;
    }
    throw Error(cat(name_, " is larger than the limit of ", most_bytes >> 20, " MiB"));
}

void throw_if_out_of_resources(int code, const std::string& path) {
    if (code == EMFILE || code == ENFILE || code == ENOMEM) throw SystemError("cannot open " + path, code);
}

void write_all(int descriptor, std::string_view text, const std::string& name) {
    while (!text.empty()) {
        const ssize_t size = TEMP_FAILURE_RETRY(write(descriptor, text.data(), text.size()));
        if (size < 0) throw SystemError("cannot write to " + name, errno);
        text.remove_prefix(static_cast<size_t>(size));
    }
}

Descriptor open_attribute(const std::string& path, int folder) {
    // Without O_NONBLOCK a FIFO in a copied tree would block for ever.
    Descriptor file(openat(folder, path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
    if (!file) throw_if_out_of_resources(errno, path);
    return file;
}

std::optional<std::string> read_attribute(const std::string& path, int folder) {
    return read_attribute(open_attribute(path, folder));
}

std::optional<std::string> read_attribute(const Descriptor& file) {
    if (!file) return std::nullopt;
    char page[4096];
    const ssize_t size = TEMP_FAILURE_RETRY(pread(file.get(), page, sizeof page, 0));
    if (size < 0) return std::nullopt;
    std::string text(page, static_cast<size_t>(size));
    if (text.ends_with('\n')) text.pop_back();
    return text;
}

bool exists(const std::string& path) { return access(path.c_str(), F_OK) == 0; }

void occupy_standard_descriptors() {
    for (const int number : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
        // O_PATH takes the number but still fails every read and write.
        if (fcntl(number, F_GETFD) < 0) open("/", O_PATH | O_CLOEXEC);
    }
}

}  // namespace rdmastat
