#include "base/process/last_words.h"

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <new>

namespace rdmastat {
namespace {

std::atomic<const char*> program_name;
std::atomic<int> failure_status;

// It may not allocate.
[[noreturn]] void say_last_words() {
    // The runtime also comes here when it has no memory for an exception.
    const char* message = "out of memory";
    try {
        if (std::current_exception()) throw;
    } catch (const std::exception& error) {
        message = message_of(error);
    } catch (...) {
        message = "an unknown failure";
    }
    std::fprintf(stderr, "%s: %s\n", program_name.load(), message);
    std::_Exit(failure_status);
}

}  // namespace

const char* message_of(const std::exception& error) {
    return dynamic_cast<const std::bad_alloc*>(&error) != nullptr ? "out of memory" : error.what();
}

void fail_instead_of_aborting(const char* program, int status) {
    program_name = program;
    failure_status = status;
    std::set_terminate(say_last_words);
}

}  // namespace rdmastat
