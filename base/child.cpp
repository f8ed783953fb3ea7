#include "base/child.h"

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/error.h"
#include "base/text.h"

namespace rdmastat {
namespace {

pid_t start(std::vector<std::string> words, const sigset_t& mask) {
    std::vector<char*> arguments;
    arguments.reserve(words.size() + 1);
    for (std::string& word : words) arguments.push_back(word.data());
    arguments.push_back(nullptr);

    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &mask);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    pid_t child = 0;
    const int error =
        posix_spawnp(&child, arguments.front(), nullptr, &attributes, arguments.data(), environ);
    posix_spawnattr_destroy(&attributes);
    if (error != 0) throw SystemError("cannot run " + quote(words.front()), error);
    return child;
}

}  // namespace

int run_child(const std::vector<std::string>& words, HeldSignals& signals) {
    // If our parent ignored SIGCHLD, the kernel would throw the status away.
    std::signal(SIGCHLD, SIG_DFL);
    const pid_t child = start(words, signals.previous_mask());
    int status = 0;
    while (waitpid(child, &status, WNOHANG) == 0) {
        const HeldSignals::Arrival signal = signals.take();
        const bool reached_child = signal.from_terminal && signal.number != SIGHUP;
        if (signal.number != SIGCHLD && !reached_child) kill(child, signal.number);
    }
    // Whatever came with the child's end must not end us before the report.
    while (signals.waiting()) signals.take();
    return WIFSIGNALED(status) ? status_for_signal(WTERMSIG(status)) : WEXITSTATUS(status);
}

}  // namespace rdmastat
