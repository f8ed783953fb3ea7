#include "base/file.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>

#include "base/error.h"

namespace rdmastat {

Descriptor::~Descriptor() {
    if (number_ >= 0) close(number_);
}

InputFile::InputFile(const std::string& path)
    : name_(path == "-" ? "standard input" : path),
      descriptor_(path == "-" ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                              : open(path.c_str(), O_RDONLY | O_CLOEXEC)) {
    if (!descriptor_) throw SystemError("cannot open " + name_, errno);
}

bool InputFile::read_more(std::string& text) {
    char block[65536];
    const ssize_t size = TEMP_FAILURE_RETRY(read(descriptor_.get(), block, sizeof block));
    if (size < 0) throw SystemError("cannot read " + name_, errno);
    text.append(block, static_cast<size_t>(size));
    return size > 0;
}

void write_all(int descriptor, std::string_view text, const std::string& name) {
    while (!text.empty()) {
        const ssize_t size = TEMP_FAILURE_RETRY(write(descriptor, text.data(), text.size()));
        if (size < 0) throw SystemError("cannot write to " + name, errno);
        text.remove_prefix(static_cast<size_t>(size));
    }
}

std::optional<std::string> read_attribute(const std::string& path) {
    // Without O_NONBLOCK a FIFO in a copied tree would block for ever.
    const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
    if (!file) return std::nullopt;
    char page[4096];
    const ssize_t size = TEMP_FAILURE_RETRY(read(file.get(), page, sizeof page));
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
