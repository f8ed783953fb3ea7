
#include "commands/families.h"
#include "commands/host/sampling.h"
#include "commands/parameters.h"
#include "files/host/snapshot_file.h"

namespace rdmastat::commands {
namespace {

constexpr Parameter<std::string> kSecondFile{{.value = "FILE2",
                                              .offer = cli::kOfferFiles,
                                              .summary = "A later snapshot, in place of this machine now."},
                                             cli::parse_file_name};

void snapshot(Context& context, const Arguments& arguments) {
    host::Sampler sampler = sampler_for(
        context, arguments,
        host::with_setup({.info = host::Scope::Info::kEverything, .temperature = arguments.has(kWithCables)},
                         host::SwitchPorts::kAsked),
        PortFilter::kWithEchoes);
    Snapshot now = sampler.first();
    if (arguments.has(kWithCables)) add_cables(context, sampler, CableDepth::kModules, now);
    save_or_print(context, *arguments.get(kFile), files::snapshot_text(now, context.format().pretty));
    report_failures(context, now);
}

void diff(Context& context, const Arguments& arguments) {
    const std::string first = *arguments.get(kFile);
    const std::optional<std::string> second = arguments.get(kSecondFile);
    if (first == "-" && second == "-") throw Error("only one of the snapshots can come from standard input");

    const Snapshot before = files::load_snapshot(first);
    host::Sampler sampler = sampler_for(context, arguments, {.info = host::Scope::Info::kStatus});
    const Snapshot after = second ? files::load_snapshot(*second) : sample_since(sampler, before, first);
    if (second) require_comparable(before, first, after, *second);
    const LinkSelection selection = context.selection(arguments);
    std::vector<PortPair> pairs = selected_pairs(before, after, selection);
    if (const std::optional<std::string> missing = missing_link(pairs, selection)) throw Error(*missing);
    // A snapshot keeps these for `check`.
    std::erase_if(pairs, [&](const PortPair& pair) {
        const Link& link = pair.latest().link;
        return link.port_class.role == PortRole::kRepresentor && link.port_class.parent &&
               !context.options().all && !selection.names(link);
    });
    if (pairs.empty()) throw Error("there are no ports to compare");
    context.out.write(
        changes_text(compare(context, pairs, after.origin.time), after.origin.host, context.format()));
}

constexpr Slot kSnapshotSlots[] = {
    {&kFile, Use::kRequired},
    kLinksSlot,
    kExcludeSlot,
    {&kWithCables, Use::kOptional, "Also save each cable's bit errors and module."}};
constexpr Slot kDiffSlots[] = {
    {&kFile, Use::kRequired, "The snapshot; - is standard input."}, {&kSecondFile}, kLinksSlot, kExcludeSlot};

constexpr Command kSnapshotCommands[] = {
    {{"snapshot", kSnapshotSlots, &kTraffic, "Save every counter, for 'diff' and 'check since'.",
      "snapshot before.json", kSamplesHost},
     snapshot},
    {{"diff", kDiffSlots, &kTraffic, "Show what moved since a snapshot, or between two.", "diff before.json",
      kSamplesHost},
     diff},
};

}  // namespace

std::span<const Command> snapshot_commands() { return kSnapshotCommands; }

}  // namespace rdmastat::commands
