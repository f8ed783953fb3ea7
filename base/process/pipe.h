#pragma once

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <optional>

#include "base/error.h"
#include "base/file.h"

namespace rdmastat {

// Carries small plain values from one thread or process to another.
struct Pipe {
    Pipe() {
        int ends[2];
        if (pipe2(ends, O_CLOEXEC) != 0) throw SystemError("cannot make a pipe", errno);
        reading = Descriptor(ends[0]);
        writing = Descriptor(ends[1]);
    }

    template <class Value>
    bool send(Value value) const {
        return write(writing.get(), &value, sizeof value) == sizeof value;
    }

    // Absent once no process has the writing end.
    template <class Value>
    std::optional<Value> receive() const {
        Value value{};
        const bool is_whole = TEMP_FAILURE_RETRY(read(reading.get(), &value, sizeof value)) == sizeof value;
        return is_whole ? std::optional(value) : std::nullopt;
    }

    Descriptor reading;
    Descriptor writing;
};

}  // namespace rdmastat
