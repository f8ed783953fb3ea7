#pragma once

#include <stdexcept>
#include <string>
#include <system_error>

namespace rdmastat {

// Whatever ends a command. The message is for the user: what failed, why, and what to do.
class Error : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

// A refusal by the kernel. Callers that know what a code means for their request say it better.
class SystemError : public Error {
public:
    SystemError(const std::string& what_failed, int code)
        : Error(what_failed + ": " + std::generic_category().message(code)), code_(code) {}

    int code() const { return code_; }

private:
    int code_;
};

}  // namespace rdmastat
