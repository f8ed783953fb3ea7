#include "base/own_process.h"

#include <sched.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <memory>

namespace rdmastat {
namespace {

int enter_own_process(void* work) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    prctl(PR_SET_NAME, "device-reader");
    (*static_cast<std::function<void()>*>(work))();
    return 0;
}

}  // namespace

void run_in_own_process(std::function<void()> work) {
    constexpr size_t kStackSize = 1 << 20;
    const std::unique_ptr<char, decltype(&std::free)> stack(static_cast<char*>(std::malloc(kStackSize)),
                                                            std::free);
    // No signal is sent at its end, so nobody who waits for ordinary children meets it.
    const pid_t child =
        stack ? clone(enter_own_process, stack.get() + kStackSize, CLONE_VM | CLONE_FILES | CLONE_FS, &work)
              : -1;
    if (child < 0) return work();

    // Not waitpid(), which notes in thread-local storage that it may be cancelled.
    int status = 0;
    syscall(SYS_wait4, child, &status, __WCLONE, nullptr);
    // It may have died with a lock in its hand, so its fate is ours, as a thread's would be.
    if (WIFSIGNALED(status)) kill(getpid(), SIGKILL);
    if (WEXITSTATUS(status) != 0) _exit(WEXITSTATUS(status));
}

}  // namespace rdmastat
