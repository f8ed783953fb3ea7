#include <cerrno>

#include "base/process/child.h"
#include "base/process/last_words.h"
#include "base/saving.h"
#include "base/text.h"
#include "commands/families.h"
#include "commands/host/own_counting.h"
#include "commands/host/sampling.h"
#include "commands/parameters.h"
#include "commands/qp_filter.h"
#include "output/host/own_count.h"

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
constexpr cli::Company kNeedsNetlink{.excludes = "--sysfs --all-netns",
                                     .reason = "it binds QPs through netlink"};
constexpr Word kOwn{{.keyword = "own",
                     .summary = "Also count the command's QPs apart from all others. Needs root.",
                     .company = kNeedsNetlink}};

void report(Context& context, host::Sampler& sampler, const Snapshot& before,
            std::optional<OwnCounting>& counting, const std::optional<std::string>& output) {
    const std::vector<OwnCount> own = counting ? counting->finish() : std::vector<OwnCount>{};
    const Snapshot after = sampler.next();
    const std::vector<PortChange> changes = compare(context, pair_ports(before, after), after.origin.time);
    const output::Format& format = context.format();
    std::string text = counting && format.oneline && !format.json
                           ? output::own_lines(own, changes)
                           : changes_text(changes, after.origin.host, format, own);
    if (counting && own.empty() && !format.json)
        text += cat(format.oneline ? "" : "\n", counting->why_none(), '\n');
    // Before the report, so that whoever waits for that finds all as it was.
    counting.reset();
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
    std::optional<OwnCounting> counting;
    if (arguments.has(kOwn) || arguments.has(kOfJob))
        counting.emplace(context, tracker_for(context, arguments), arguments.get(kOfJob));
    const Snapshot before = sampler.first();

    std::optional<Child> child;
    try {
        child.emplace(arguments.all(kCommandLine),
                      counting ? Child::Orphans::kAdopted : Child::Orphans::kLeft);
    } catch (const SystemError& error) {
        context.report(error.what());
        return context.set_status(error.code() == ENOENT ? kNotFound : kCannotExecute);
    }
    if (counting) counting->start();
    context.set_status(child->wait());
    try {
        report(context, sampler, before, counting, output);
    } catch (const std::exception& error) {
        // A lost report is a failure, but must not hide the command's own.
        context.report(message_of(error));
        if (context.status() == 0) context.set_status(1);
    }
    counting.reset();
    context.say_problems();
}

constexpr Slot kRunSlots[] = {
    {&kOwn},
    {&kOfJob, Use::kOptional, "Like own, but count the QPs of this job while the command runs.", nullptr,
     kNeedsNetlink},
    kLinksSlot,
    kExcludeSlot,
    {&kOutput},
    {&kCommandLine, Use::kRequired}};

constexpr Command kRunCommands[] = {
    {{"run", kRunSlots, &kTraffic, "Run a command, and report on standard error what moved meanwhile.",
      "run -- mpirun -n 8 ./solver", kSamplesHost},
     run},
};

}  // namespace

std::span<const Command> run_commands() { return kRunCommands; }

}  // namespace rdmastat::commands
