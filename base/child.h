#pragma once

#include <string>
#include <vector>

#include "base/signals.h"

namespace rdmastat {

// Runs a command with our streams and environment, and returns its status as a shell would. A signal that is
// sent to us meanwhile goes to it. `signals` must also hold SIGCHLD. Throws SystemError if it cannot start.
int run_child(const std::vector<std::string>& words, HeldSignals& signals);

}  // namespace rdmastat
