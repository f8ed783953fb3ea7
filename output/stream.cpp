#include "output/stream.h"

#include <unistd.h>

#include <utility>

#include "base/file.h"

namespace rdmastat::output {

void Stream::write(std::string_view text) {
    constexpr size_t kBufferSize = 1 << 16;
    buffer_ += text;
    if (buffer_.size() >= kBufferSize) flush();
}

// The buffer is given up first, so that one failure is reported once.
void Stream::flush() { write_all(descriptor_, std::exchange(buffer_, {}), name_); }

bool Stream::is_terminal() const { return isatty(descriptor_) == 1; }

}  // namespace rdmastat::output
