#include "base/process/own_process.h"

#include <sched.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "base/process/signals.h"

// glibc's other name for clone(). The sanitizers take that for a fork, and would reset the state that we
// share.
extern "C" int clone_unobserved(int (*)(void*), void* stack, int flags, void* argument,
                                ...) __asm__("__clone");

namespace rdmastat {
namespace {

// The process goes on below the frames of the thread that waits for it, as after vfork(). So it has that
// thread's room and guard page. This much lies between them, for the calls that the thread still makes.
constexpr size_t kWaitingRoom = 32 << 10;

struct Start {
    const std::function<void()>& work;
    pid_t parent;
};

int enter_own_process(void* argument) {
    const Start& start = *static_cast<Start*>(argument);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    prctl(PR_SET_NAME, "device-reader");
    if (getppid() == start.parent) start.work();
    return 0;
}

// It may have died with a lock in its hand, so its fate is ours, as a thread's would be.
[[noreturn]] void share_fate(int status) {
    if (WIFEXITED(status)) _exit(WEXITSTATUS(status));
    // Its core dump shows the crash, and ours would replace it.
    prctl(PR_SET_DUMPABLE, 0);
    sigset_t fatal;
    sigemptyset(&fatal);
    sigaddset(&fatal, WTERMSIG(status));
    std::signal(WTERMSIG(status), SIG_DFL);
    pthread_sigmask(SIG_UNBLOCK, &fatal, nullptr);
    std::raise(WTERMSIG(status));
    _exit(status_for_signal(WTERMSIG(status)));
}

}  // namespace

void run_in_own_process(const std::function<void()>& work) {
    // A handler would run on the stack and the thread-local storage that are lent.
    const AllSignalsBlocked quiet;
    Start start{work, getpid()};
    char* stack = static_cast<char*>(__builtin_frame_address(0)) - kWaitingRoom;
    // No signal is sent at its end, so nobody who waits for ordinary children meets it.
    const pid_t child = clone_unobserved(enter_own_process, stack, CLONE_VM | CLONE_FILES | CLONE_FS, &start);
    if (child < 0) return work();

    // Not waitpid(), which notes in thread-local storage that it may be cancelled.
    int status = 0;
    syscall(SYS_wait4, child, &status, __WCLONE, nullptr);
    if (status != 0) share_fate(status);
}

}  // namespace rdmastat
