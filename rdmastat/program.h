#pragma once

#include <span>
#include <string>

#include "commands/context.h"

namespace rdmastat {

// Runs one command line, without the program's name, and returns the exit status.
int run_program(std::span<const std::string> words, commands::Environment environment);

}  // namespace rdmastat
