#pragma once

#include <sys/types.h>

#include <map>

#include "base/clock.h"
#include "base/pipe.h"
#include "base/signals.h"

namespace rdmastat {

// Nothing in a signal says whether it was sent to us alone, or to our whole process group or cgroup as by a
// terminal, timeout(1), systemd or Slurm. So an idle process stands beside us, and tells what reaches it too.
class SignalWitness {
public:
    explicit SignalWitness(const HeldSignals& signals);
    SignalWitness(const SignalWitness&) = delete;
    ~SignalWitness();

    // For a signal that has just come. Saying no takes a tenth of a second.
    bool also_got(int number);

private:
    Pipe reports_;
    pid_t pid_;
    std::map<int, Nanoseconds> last_seen_;
};

}  // namespace rdmastat
