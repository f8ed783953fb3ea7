#pragma once

#include <csignal>
#include <initializer_list>
#include <optional>

#include "base/file.h"

namespace rdmastat {

// Holds back the signals that end a program, so that it can put things in order first. One that has arrived
// and was not taken has its usual effect when this object goes.
class HeldSignals {
public:
    HeldSignals() : HeldSignals(std::initializer_list<int>{}) {}
    explicit HeldSignals(std::initializer_list<int> also);
    HeldSignals(const HeldSignals&) = delete;
    ~HeldSignals();

    // Readable while a signal is waiting.
    int descriptor() const { return descriptor_.get(); }
    std::optional<int> waiting() const;

    // Blocks until there is one.
    int take();
    void discard_waiting();

    const sigset_t& previous_mask() const { return previous_; }

private:
    sigset_t held_{};
    sigset_t previous_{};
    Descriptor descriptor_;
};

// A thread or process that starts meanwhile inherits this.
class AllSignalsBlocked {
public:
    AllSignalsBlocked() {
        sigset_t all;
        sigfillset(&all);
        pthread_sigmask(SIG_SETMASK, &all, &previous_);
    }
    AllSignalsBlocked(const AllSignalsBlocked&) = delete;
    ~AllSignalsBlocked() { pthread_sigmask(SIG_SETMASK, &previous_, nullptr); }

private:
    sigset_t previous_{};
};

// What a shell reports for a process that this signal ended.
constexpr int status_for_signal(int number) { return 128 + number; }

}  // namespace rdmastat
