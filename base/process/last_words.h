#pragma once

#include <exception>

namespace rdmastat {

// What to tell the user about any exception.
const char* message_of(const std::exception& error);

// From now on, an exception that nothing can catch ends the program with a message and this status, and not
// with an abort. One that leaves a destructor is such: nlohmann/json needs memory to free a document.
void fail_instead_of_aborting(const char* program, int status);

}  // namespace rdmastat
