#include "base/process/signals.h"

#include <sys/signalfd.h>
#include <unistd.h>

#include <cerrno>

#include "base/error.h"

namespace rdmastat {

HeldSignals::HeldSignals(std::initializer_list<int> also) {
    sigemptyset(&held_);
    for (const int number : {SIGINT, SIGTERM, SIGQUIT, SIGPIPE}) sigaddset(&held_, number);
    for (const int number : also) sigaddset(&held_, number);
    // A blocked signal arrives even if it is ignored, which would undo nohup.
    struct sigaction hangup {};
    sigaction(SIGHUP, nullptr, &hangup);
    if (hangup.sa_handler != SIG_IGN) sigaddset(&held_, SIGHUP);

    descriptor_ = Descriptor(signalfd(-1, &held_, SFD_CLOEXEC));
    if (!descriptor_) throw SystemError("cannot watch for signals", errno);
    pthread_sigmask(SIG_BLOCK, &held_, &previous_);
}

HeldSignals::~HeldSignals() { pthread_sigmask(SIG_SETMASK, &previous_, nullptr); }

std::optional<int> HeldSignals::waiting() const {
    sigset_t pending;
    sigpending(&pending);
    for (int number = 1; number < SIGRTMIN; ++number) {
        if (sigismember(&pending, number) == 1 && sigismember(&held_, number) == 1) return number;
    }
    return std::nullopt;
}

int HeldSignals::take() {
    signalfd_siginfo info{};
    if (TEMP_FAILURE_RETRY(read(descriptor_.get(), &info, sizeof info)) < 0)
        throw SystemError("cannot wait for a signal", errno);
    return static_cast<int>(info.ssi_signo);
}

void HeldSignals::discard_waiting() {
    const timespec at_once{};
    while (sigtimedwait(&held_, nullptr, &at_once) > 0) {
    }
}

}  // namespace rdmastat
