#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "commands/options.h"
#include "host/machine.h"
#include "output/stream.h"

namespace rdmastat::commands {

// What the program is connected to. Tests connect it to scripts and files.
struct Environment {
    host::Machine& machine;
    output::Stream& out;
    output::Stream& err;
};

// Writes one line to standard error.
void complain(Environment& environment, std::string_view message);

// What one command works with, and what it leaves behind.
class Context : public Environment {
public:
    Context(const Environment& environment, const Options& options)
        : Environment(environment), options_(options) {}

    const Options& options() const { return options_; }
    const output::Format& format() const { return options_.format; }
    size_t jobs() const { return options_.jobs.value_or(host::Machine::kDefaultJobs); }

    // Something failed, but the command goes on. It is said afterwards, so that it never lands inside JSON.
    void report(std::string problem) { problems_.push_back(std::move(problem)); }
    void report(const Link& link, std::string_view problem);

    const std::vector<std::string>& problems() const { return problems_; }

private:
    const Options& options_;
    std::vector<std::string> problems_;
};

}  // namespace rdmastat::commands
