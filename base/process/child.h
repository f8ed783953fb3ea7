#pragma once

#include <sys/types.h>

#include <string>
#include <vector>

#include "base/process/signal_witness.h"
#include "base/process/signals.h"

namespace rdmastat {

// As exec() takes them.
std::vector<char*> pointers_to(std::vector<std::string>& words);

// Replaces this program with a command, which is found as a shell would find it. Throws SystemError if it
// cannot.
[[noreturn]] void become(std::vector<std::string> words);

// A command that runs with our streams and environment. No signal ends this program while the object lives.
class Child {
public:
    // Adopted, all of its processes stay our descendants, also when their parents end.
    enum class Orphans { kLeft, kAdopted };

    // Throws SystemError if it cannot start.
    explicit Child(const std::vector<std::string>& words, Orphans orphans = Orphans::kLeft);
    Child(const Child&) = delete;

    // If Ctrl-C ended the command, it now ends this program too: a shell goes on with its script after a
    // command that exits by itself, whatever its status.
    ~Child();

    // Returns its status as a shell would. A signal that is sent to us alone meanwhile is passed on.
    int wait();

private:
    void reap_orphans() const;

    HeldSignals signals_{SIGCHLD, SIGUSR1, SIGUSR2, SIGALRM, SIGXCPU};
    SignalWitness witness_;
    pid_t pid_ = 0;
    bool was_interrupted_ = false;
};

}  // namespace rdmastat
