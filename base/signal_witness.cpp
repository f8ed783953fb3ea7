#include "base/signal_witness.h"

#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>

#include <cstring>

namespace rdmastat {
namespace {

// A sender that goes through a list of processes reaches them all within this time.
constexpr Nanoseconds kSpread = std::chrono::milliseconds(100);

struct Sighting {
    int64_t number;
    Nanoseconds uptime;
};

[[noreturn]] void bear_witness(const HeldSignals& signals, const Pipe& reports, pid_t parent) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    // A pkill that is aimed at this program's name is meant for the parent alone.
    prctl(PR_SET_NAME, "signal-witness");
    std::memset(program_invocation_name, '-', std::strlen(program_invocation_name));
    for (signalfd_siginfo info{};
         getppid() == parent && TEMP_FAILURE_RETRY(read(signals.descriptor(), &info, sizeof info)) > 0;)
        reports.send(Sighting{info.ssi_signo, Clock().uptime()});
    _exit(0);
}

}  // namespace

SignalWitness::SignalWitness(const HeldSignals& signals) {
    const pid_t parent = getpid();
    pid_ = fork();
    if (pid_ < 0) throw SystemError("cannot start a process", errno);
    if (pid_ == 0) bear_witness(signals, reports_, parent);
    reports_.writing = Descriptor();
}

SignalWitness::~SignalWitness() {
    kill(pid_, SIGKILL);
    waitpid(pid_, nullptr, 0);
}

bool SignalWitness::also_got(int number) {
    Clock clock;
    const Nanoseconds start = clock.uptime();
    while (last_seen_[number] < start - kSpread) {
        if (clock.sleep_until(start + kSpread, reports_.reading.get())) return false;
        const std::optional<Sighting> sighting = reports_.receive<Sighting>();
        if (!sighting) return false;
        last_seen_[static_cast<int>(sighting->number)] = sighting->uptime;
    }
    return true;
}

}  // namespace rdmastat
