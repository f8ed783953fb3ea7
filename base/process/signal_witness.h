#pragma once

#include <sys/types.h>

#include <set>

#include "base/process/pipe.h"
#include "base/process/signals.h"

namespace rdmastat {

// Nothing in a signal says whether it was sent to us alone, or to our whole process group or cgroup as by a
// terminal, timeout(1), systemd or Slurm. So an idle process stands beside us, and tells what reaches it too.
// Either of the two may be stopped or starved for any time.
class SignalWitness {
public:
    SignalWitness();
    SignalWitness(const SignalWitness&) = delete;
    ~SignalWitness();

    pid_t pid() const { return pid_; }

    // Waits for the next of `signals`, and takes it.
    int next_of(HeldSignals& signals);

    // For the signal that has just been taken. Saying no takes a tenth of a second.
    bool also_got(int number);

private:
    bool take_report();
    void catch_up();

    Pipe reports_;
    pid_t pid_;
    std::set<int> seen_;
};

}  // namespace rdmastat
