#include "health/host/congestion.h"

#include "base/process/signals.h"
#include "base/text.h"
#include "commands/families.h"
#include "commands/host/borrowed_counters.h"
#include "commands/host/sampling.h"
#include "commands/parameters.h"
#include "counters/totals.h"
#include "output/host/congestion.h"

namespace rdmastat::commands {
namespace {

constexpr Word kEnable{{.keyword = "enable",
                        .summary = "Turn the cc_* optional counters on meanwhile. Needs root.",
                        .company = {.excludes = "--sysfs", .reason = "it needs netlink"}}};

std::vector<PortChange> measure(Context& context, const Arguments& arguments, const HeldSignals& signals) {
    host::LinkTracker tracker = tracker_for(context, arguments);
    BorrowedCounters borrowed(context, context.machine, tracker.limits());
    if (arguments.has(kEnable)) {
        for (const Link& link : tracker.first()) {
            try {
                borrowed.enable_on(link, {"cc_"});
            } catch (const Error& error) {
                context.report(link, error.what());
            }
        }
    }
    Clock& clock = context.machine.clock();
    Ticker ticker(clock, arguments.get(kInterval).value_or(kDefaultInterval));
    host::Sampler sampler = sampler_for(
        context, arguments, {.info = host::Scope::Info::kLink, .wants = [](const CounterKey& key) {
                                 return is_congestion_signal(key.role()) || is_traffic(key.role());
                             }});
    const Snapshot before = sampler.first();
    clock.sleep_until(ticker.next(), signals.descriptor());
    const Snapshot after = sampler.next();
    return compare(context, pair_ports(before, after), after.origin.time);
}

void congestion(Context& context, const Arguments& arguments) {
    // A signal cuts the interval short, and has its effect once the counters are back and the result is out.
    const HeldSignals signals;
    const std::vector<PortChange> changes = measure(context, arguments, signals);
    if (context.format().json) {
        context.print_json(changes, output::congestion_json);
    } else {
        if (context.format().details)
            context.out.write(join(changes, "\n", output::congestion_counts) + '\n');
        context.out.write(output::congestion_table(changes));
    }
    context.out.flush();
    if (const std::optional<int> number = signals.waiting()) {
        context.say_problems();
        context.set_status(status_for_signal(*number));
    }
}

constexpr Slot kCongestionSlots[] = {kBareLinksSlot, kBareIntervalSlot, {&kEnable}, kExcludeSlot};

constexpr Command kCongestionCommands[] = {
    {{"congestion", kCongestionSlots, &kBlame,
      "Measure marks, pause, waiting and retransmissions as shares, and say what matters. -d adds the "
      "counts.",
      "congestion mlx5_0 10", kSamplesHost},
     congestion},
};

}  // namespace

std::span<const Command> congestion_commands() { return kCongestionCommands; }

}  // namespace rdmastat::commands
