#include <cerrno>

#include "base/process/child.h"
#include "base/process/last_words.h"
#include "base/saving.h"
#include "commands/families.h"
#include "commands/host/sampling.h"
#include "commands/parameters.h"

namespace rdmastat::commands {
namespace {

constexpr Parameter<std::string> kOutput{{.keyword = "output",
                                          .value = "FILE",
                                          .offer = cli::kOfferFiles,
                                          .summary = "Write the report there; - is standard output."},
                                         cli::parse_file_name};
constexpr Parameter<std::string> kCommandLine{{.keyword = cli::kRest,
                                               .value = "COMMAND...",
                                               .offer = cli::kOfferFiles,
                                               .summary = "The command and its arguments."},
                                              cli::parse_text};

void report(Context& context, host::Sampler& sampler, const Snapshot& before,
            const std::optional<std::string>& output) {
    const Snapshot after = sampler.next();
    const std::string text = changes_text(compare(context, pair_ports(before, after), after.origin.time),
                                          after.origin.host, context.format());
    const auto print = [&] {
        context.err.write(text);
        context.err.flush();
    };
    if (!output) return print();
    try {
        save_or_print(context, *output, text);
    } catch (const Error&) {
        print();
        throw;
    }
}

void run(Context& context, const Arguments& arguments) {
    constexpr int kCannotExecute = 126;
    constexpr int kNotFound = 127;
    const std::optional<std::string> output = arguments.get(kOutput);
    if (output && output != "-") require_savable(*output);
    host::Sampler sampler =
        sampler_for(context, arguments, {.info = host::Scope::Info::kStatus, .known_netdev_only = true});
    const Snapshot before = sampler.first();

    std::optional<Child> child;
    try {
        context.set_status(child.emplace(arguments.all(kCommandLine)).wait());
    } catch (const SystemError& error) {
        context.report(error.what());
        return context.set_status(error.code() == ENOENT ? kNotFound : kCannotExecute);
    }
    try {
        report(context, sampler, before, output);
    } catch (const std::exception& error) {
        // A lost report is a failure, but must not hide the command's own.
        context.report(message_of(error));
        if (context.status() == 0) context.set_status(1);
    }
    context.say_problems();
}

constexpr Slot kRunSlots[] = {kLinksSlot, kExcludeSlot, {&kOutput}, {&kCommandLine, Use::kRequired}};

constexpr Command kRunCommands[] = {
    {{"run", kRunSlots, &kTraffic, "Run a command, and report on standard error what moved meanwhile.",
      "run -- mpirun -n 8 ./solver", kSamplesHost},
     run},
};

}  // namespace

std::span<const Command> run_commands() { return kRunCommands; }

}  // namespace rdmastat::commands
