#include "base/process/guardian.h"

#include <poll.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include <csignal>
#include <cstring>
#include <exception>

#include "base/process/signals.h"

namespace rdmastat {

Guardian::Guardian(const std::function<void(const Pipe& notes)>& tidy_up) {
    const AllSignalsBlocked inherited;
    pid_ = fork();
    if (pid_ < 0) throw SystemError("cannot start a process", errno);
    if (pid_ > 0) {
        life_.writing = Descriptor();
        return;
    }
    setsid();
    // A pkill that is aimed at this program's name is meant for the parent alone.
    prctl(PR_SET_NAME, "guardian");
    std::memset(program_invocation_name, '-', std::strlen(program_invocation_name));
    notes_.writing = Descriptor();
    try {
        tidy_up(notes_);
    } catch (const std::exception&) {
        _exit(1);
    }
    _exit(0);
}

Guardian::~Guardian() {
    // If somebody has killed it, its pid may be another's by now.
    pollfd ended{life_.reading.get(), POLLIN, 0};
    if (poll(&ended, 1, 0) != 0) return;
    kill(pid_, SIGKILL);
    waitpid(pid_, nullptr, 0);
}

}  // namespace rdmastat
