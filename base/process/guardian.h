#pragma once

#include <sys/types.h>

#include <functional>

#include "base/process/pipe.h"

namespace rdmastat {

// A process that puts things in order if this one is killed, also together with its process group. It knows
// what this one knew at its start, and whatever is sent to it through notes().
class Guardian {
public:
    // `tidy_up` is to read the notes to their end, which comes when this process has died.
    explicit Guardian(const std::function<void(const Pipe& notes)>& tidy_up);
    Guardian(const Guardian&) = delete;

    // It ends without doing anything.
    ~Guardian();

    const Pipe& notes() const { return notes_; }

private:
    Pipe notes_;
    Pipe life_;
    pid_t pid_;
};

}  // namespace rdmastat
