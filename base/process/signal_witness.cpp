#include "base/process/signal_witness.h"

#include <poll.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include <cstring>

namespace rdmastat {
namespace {

// A sender that goes through a list of processes reaches them all within this time.
constexpr int kSpreadMilliseconds = 100;

// Linux hands out ordinary signals before real-time ones, so the report of this one follows all that came
// first.
int roll_call() { return SIGRTMIN; }

[[noreturn]] void bear_witness(const Pipe& reports, pid_t parent) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    // A pkill that is aimed at this program's name is meant for the parent alone.
    prctl(PR_SET_NAME, "signal-witness");
    std::memset(program_invocation_name, '-', std::strlen(program_invocation_name));
    sigset_t all;
    sigfillset(&all);
    while (getppid() == parent) {
        if (const int number = sigwaitinfo(&all, nullptr); number > 0) reports.send(number);
    }
    _exit(0);
}

}  // namespace

SignalWitness::SignalWitness() {
    const AllSignalsBlocked inherited;
    const pid_t parent = getpid();
    pid_ = fork();
    if (pid_ < 0) throw SystemError("cannot start a process", errno);
    if (pid_ == 0) bear_witness(reports_, parent);
    reports_.writing = Descriptor();
}

SignalWitness::~SignalWitness() {
    kill(pid_, SIGKILL);
    waitpid(pid_, nullptr, 0);
}

int SignalWitness::next_of(HeldSignals& signals) {
    for (;;) {
        pollfd watched[] = {{signals.descriptor(), POLLIN, 0}, {reports_.reading.get(), POLLIN, 0}};
        // A report is forgotten not by its age, but once we have looked and no signal goes with it.
        if (poll(watched, std::size(watched), seen_.empty() ? -1 : kSpreadMilliseconds) == 0) seen_.clear();
        if (watched[0].revents != 0) return signals.take();
        if (watched[1].revents != 0) take_report();
    }
}

bool SignalWitness::also_got(int number) {
    catch_up();
    if (seen_.contains(number)) return true;
    poll(nullptr, 0, kSpreadMilliseconds);
    catch_up();
    return seen_.contains(number);
}

// False for the answer to a roll call, and once the witness is dead.
bool SignalWitness::take_report() {
    const std::optional<int> number = reports_.receive<int>();
    if (!number) reports_.reading = Descriptor();
    if (!number || number == roll_call()) return false;
    seen_.insert(*number);
    return true;
}

void SignalWitness::catch_up() {
    kill(pid_, SIGCONT);
    if (kill(pid_, roll_call()) != 0) return;
    while (take_report()) {
    }
}

}  // namespace rdmastat
