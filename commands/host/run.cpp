#include <cerrno>

#include "base/child.h"
#include "base/saving.h"
#include "commands/families.h"
#include "commands/host/sampling.h"
#include "commands/parameters.h"

namespace rdmastat::commands {
namespace {

constexpr Parameter<std::string> kOutput{{.keyword = "output", .value = "FILE", .offer = Offer::kFiles},
                                         parse_file_name};
constexpr Parameter<std::string> kCommandLine{
    {.keyword = kRest, .value = "COMMAND...", .offer = Offer::kFiles}, parse_text};

void run(Context& context, const Arguments& arguments) {
    constexpr int kCannotExecute = 126;
    constexpr int kNotFound = 127;
    const std::optional<std::string> output = arguments.get(kOutput);
    if (output && output != "-") require_savable(*output);
    host::Sampler sampler =
        sampler_for(context, arguments, {.info = host::Scope::Info::kIdentity, .known_netdev_only = true});
    const Snapshot before = sampler.first();

    HeldSignals signals{SIGCHLD, SIGUSR1, SIGUSR2};
    try {
        context.set_status(run_child(arguments.all(kCommandLine), signals));
    } catch (const SystemError& error) {
        context.report(error.what());
        return context.set_status(error.code() == ENOENT ? kNotFound : kCannotExecute);
    }

    try {
        const Snapshot after = sampler.next();
        const std::string report =
            changes_text(compare(context, pair_ports(before, after), after.origin.time), context.format());
        if (output) {
            save_or_print(context, *output, report);
        } else {
            context.err.write(report);
            context.err.flush();
        }
    } catch (const Error& error) {
        // A lost report is a failure, but must not hide the command's own.
        context.report(error.what());
        if (context.status() == 0) context.set_status(1);
    }
    // A second Ctrl-C, or the one that timeout(1) sends to the whole group, has nothing left to interrupt.
    while (signals.waiting()) signals.take();
}

constexpr Slot kRunSlots[] = {kLinksSlot, kExcludeSlot, {&kOutput}, {&kCommandLine, Use::kRequired}};

constexpr Command kRunCommands[] = {
    {"run", kRunSlots, run, "Run a command, and report on standard error what moved meanwhile.", kTakesSysfs},
};

}  // namespace

std::span<const Command> run_commands() { return kRunCommands; }

}  // namespace rdmastat::commands
