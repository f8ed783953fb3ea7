#include "base/process/child.h"

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>

#include "base/error.h"
#include "base/process/pipe.h"
#include "base/text.h"

namespace rdmastat {
namespace {

// Not posix_spawnp(), which refuses a script without a #! line.
pid_t start(std::vector<std::string> words, const sigset_t& mask) {
    const std::vector<char*> arguments = pointers_to(words);
    // If our parent ignored SIGCHLD, the kernel would throw the status away.
    const sighandler_t inherited = std::signal(SIGCHLD, SIG_DFL);
    Pipe failure;
    const pid_t child = fork();
    if (child == 0) {
        std::signal(SIGCHLD, inherited);
        sigprocmask(SIG_SETMASK, &mask, nullptr);
        execvp(arguments.front(), arguments.data());
        failure.send(errno);
        _exit(1);
    }
    if (child < 0) throw SystemError("cannot run " + quote(words.front()), errno);
    failure.writing = Descriptor();
    const std::optional<int> error = failure.receive<int>();
    if (!error) return child;
    waitpid(child, nullptr, 0);
    throw SystemError("cannot run " + quote(words.front()), *error);
}

}  // namespace

std::vector<char*> pointers_to(std::vector<std::string>& words) {
    std::vector<char*> pointers;
    pointers.reserve(words.size() + 1);
    for (std::string& word : words) pointers.push_back(word.data());
    pointers.push_back(nullptr);
    return pointers;
}

void become(std::vector<std::string> words) {
    execvp(words.front().c_str(), pointers_to(words).data());
    throw SystemError("cannot run " + quote(words.front()), errno);
}

Child::Child(const std::vector<std::string>& words, Orphans orphans) {
    if (orphans == Orphans::kAdopted) prctl(PR_SET_CHILD_SUBREAPER, 1);
    pid_ = start(words, signals_.previous_mask());
}

void Child::reap_orphans() const {
    for (;;) {
        siginfo_t ended{};
        waitid(P_ALL, 0, &ended, WEXITED | WNOHANG | WNOWAIT);
        if (ended.si_pid == 0 || ended.si_pid == pid_ || ended.si_pid == witness_.pid()) return;
        waitpid(ended.si_pid, nullptr, 0);
    }
}

Child::~Child() {
    // A second Ctrl-C, or the signal that timeout(1) sends to the whole group, has nothing left to interrupt.
    signals_.discard_waiting();
    prctl(PR_SET_CHILD_SUBREAPER, 0);
    if (!was_interrupted_) return;
    std::raise(SIGINT);
}

int Child::wait() {
    int status = 0;
    bool saw_interrupt = false;
    while (waitpid(pid_, &status, WNOHANG) == 0) {
        const int number = witness_.next_of(signals_);
        saw_interrupt |= number == SIGINT;
        if (number == SIGCHLD) reap_orphans();
        if (number != SIGCHLD && (!witness_.also_got(number) || getpgid(pid_) != getpgrp()))
            kill(pid_, number);
    }
    while (signals_.waiting()) saw_interrupt |= signals_.take() == SIGINT;
    was_interrupted_ = saw_interrupt && WIFSIGNALED(status) && WTERMSIG(status) == SIGINT;
    return WIFSIGNALED(status) ? status_for_signal(WTERMSIG(status)) : WEXITSTATUS(status);
}

}  // namespace rdmastat
