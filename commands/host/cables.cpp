#include "output/cables.h"

#include "base/text.h"
#include "commands/families.h"
#include "commands/host/sampling.h"
#include "commands/judging.h"
#include "files/host/snapshot_file.h"
#include "health/cables/host_cables.h"

namespace rdmastat::commands {
namespace {

void report_missing_cables(Context& context, const std::vector<PortPair>& pairs,
                           const LinkSelection& selection) {
    for (const PortPair& pair : pairs) {
        if (const auto event = pair.before != nullptr ? describe_event(pair) : std::nullopt)
            context.notify(*event);
        if (pair.after == nullptr) continue;
        const PortSample& port = *pair.after;
        if (port.failure.empty() && port.cables.empty() && selection.names(port.link)) {
            context.report(port.link, cat("it has no cable of its own; its role is ",
                                          name_of(port.link.port_class.role)));
        }
    }
}

void show_host_cables(Context& context, const Arguments& arguments) {
    const std::optional<Nanoseconds> interval = arguments.get(kInterval);
    const std::optional<std::string> file = arguments.get(kSince);
    host::Sampler sampler =
        sampler_for(context, arguments, host::without_counters({.info = host::Scope::Info::kLink}));
    Snapshot before = file ? files::load_snapshot(*file) : sampler.first();
    if (!file) {
        add_cables(context, sampler, CableDepth::kCounts, before);
        Clock& clock = context.machine.clock();
        if (interval || needs_two_samples(before))
            clock.sleep_until(clock.uptime() + interval.value_or(kDefaultInterval));
    }
    Snapshot after = file ? sample_since(sampler, before, *file) : sampler.next();

    const LinkSelection selection = context.selection(arguments);
    const std::vector<PortPair> pairs = selected_pairs(before, after, selection);
    if (const std::optional<std::string> missing = missing_link(pairs, selection)) throw Error(*missing);
    const bool in_full = context.format().details || after.ports.size() == 1;
    add_cables(context, sampler, in_full ? CableDepth::kInFull : CableDepth::kModules, after);
    report_failures(context, after);
    report_missing_cables(context, pairs, selection);

    const BerPeriod period = interval || file ? BerPeriod::kBetweenSamples : BerPeriod::kLongest;
    const std::vector<Cable> cables = host_cables(pairs, period);
    if (cables.empty() && context.problems().empty()) throw Error("none of these ports is on a cable");
    output::write_cables(context.out, cables, judge_each_cable(cables, ber_limits_of(arguments)),
                         context.format(), in_full);
    // The other forms have these with each port.
    if (!in_full && !context.format().json && !context.format().csv) {
        for (const Finding& note : unread_cable_notes(cables)) context.notify(note.message);
    }
    for (const Finding& note : cable_period_notes(cables, period)) context.notify(note.message);
}

constexpr Slot kHostCablesSlots[] = {
    kBareLinksSlot,
    {&kInterval, Use::kOptional, "Count errors for so long, and not since the last clear.",
     cli::starts_like_a_number},
    {&kSince},
    {&kMaxBer, Use::kRepeatable},
    kExcludeSlot};

constexpr Command kHostCablesCommands[] = {
    {{"cables", kHostCablesSlots, &kHealth,
      "Show each cable's bit error rates, FEC and module, worst first. For one port, or with -d, also each "
      "lane's errors and light.",
      "cables interval 60", kSamplesHost | kTakesCsv, "rdmastat-cables(8)"},
     show_host_cables},
};

}  // namespace

std::span<const Command> cables_commands() { return kHostCablesCommands; }

}  // namespace rdmastat::commands
