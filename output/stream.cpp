#include "output/stream.h"

#include <sys/stat.h>
#include <unistd.h>

#include <utility>

#include "base/file.h"
#include "base/printable.h"
#include "base/text.h"

namespace rdmastat::output {

void Stream::write(std::string_view text) {
    constexpr size_t kBufferSize = 1 << 16;
    buffer_ += text;
    if (buffer_.size() >= kBufferSize) flush();
}

// The buffer is given up first, so that one failure is reported once.
void Stream::flush() { write_all(descriptor_, as_shown_on(descriptor_, std::exchange(buffer_, {})), name_); }

bool Stream::is_terminal() const { return isatty(descriptor_) == 1; }

bool Stream::takes_colour() const {
    return is_terminal() && environment_variable("NO_COLOR").empty() &&
           environment_variable("TERM") != "dumb";
}

bool Stream::has_reader() const {
    struct stat status {};
    return fstat(descriptor_, &status) == 0 &&
           (S_ISREG(status.st_mode) || S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode));
}

}  // namespace rdmastat::output
