#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/json_writer.h"
#include "commands/options.h"
#include "host/machine.h"
#include "mad/transport.h"
#include "output/stream.h"

namespace rdmastat::commands {

// What the program is connected to. Tests connect it to scripts and files.
struct Environment {
    host::Machine& machine;
    output::Stream& out;
    output::Stream& err;
    mad::Connector fabric_connector = mad::connect_to_fabric;
    bool is_called_rdma = false;
    std::string etc = "/etc";
    std::string run = "/run";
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
    host::ReadBounds jobs() const { return {.workers = options_.jobs.value_or(host::ReadBounds().workers)}; }

    // By `link`, `exclude`, --all and --all-netns.
    LinkSelection selection(const Arguments& arguments) const;

    template <class Range, class ToJson>
    void print_json(const Range& items, ToJson to_json) {
        JsonWriter(out.sink(), format().pretty).array(items, to_json);
    }

    // Something failed, but the command goes on. It is said afterwards, so that it never lands inside JSON.
    void report(std::string problem) { problems_.push_back(std::move(problem)); }
    void report(const Link& link, std::string_view problem);

    const std::vector<std::string>& problems() const { return problems_; }
    std::vector<std::string> take_problems() { return std::exchange(problems_, {}); }

    // Now, since a signal is about to end the program.
    void say_problems();

    // For commands that run for long, and for what is no failure: says it at once, and leaves the status
    // alone.
    void notify(std::string_view message);

    // The exit status, in place of the one that problems would give.
    void set_status(int status) { status_ = status; }
    std::optional<int> status() const { return status_; }

private:
    const Options& options_;
    std::vector<std::string> problems_;
    std::optional<int> status_;
};

// "-" is standard output.
void save_or_print(Context& context, const std::string& path, std::string_view text);

}  // namespace rdmastat::commands
