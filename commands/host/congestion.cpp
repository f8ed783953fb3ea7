#include "health/host/congestion.h"

#include "base/process/signals.h"
#include "base/text.h"
#include "commands/families.h"
#include "commands/host/sampling.h"
#include "commands/parameters.h"
#include "commands/statistic/optional_counter.h"
#include "counters/optional_edit.h"
#include "counters/totals.h"
#include "host/hw_counters.h"
#include "output/host/congestion.h"

namespace rdmastat::commands {
namespace {

constexpr Word kEnable{{.keyword = "enable",
                        .summary = "Turn the cc_* optional counters on meanwhile. Needs root.",
                        .company = {.excludes = "--sysfs", .reason = "it needs netlink"}}};

// Puts the former lists of optional counters back when it goes.
class BorrowedCounters {
public:
    BorrowedCounters(Context& context, const host::ReadBounds& limits) : context_(context), limits_(limits) {}
    BorrowedCounters(const BorrowedCounters&) = delete;
    ~BorrowedCounters() {
        for (const auto& [link, former] : borrowed_) give_back(link, former);
    }

    void enable_on(const Link& link) {
        const OptionalCounters former = read(link);
        OptionalCounters wanted = former;
        for (OptionalCounter& counter : wanted)
            counter.enabled = counter.enabled || counter.name.starts_with("cc_");
        if (wanted == former) return;
        // Noted first, since a change that fails may have done part of its work.
        borrowed_.emplace_back(link, former);
        write(link, wanted);
    }

private:
    OptionalCounters read(const Link& link) {
        return context_.machine.ask(
            link, limits_, [sysfs = context_.machine.sysfs()](netlink::Client& rdma, const Link& port) {
                return host::read_optional_counters(rdma, port, sysfs).value_or(OptionalCounters{});
            });
    }

    void write(const Link& link, const OptionalCounters& counters) {
        context_.machine.ask(link, limits_, [counters](netlink::Client& rdma, const Link& port) {
            write_optional_counters(rdma, port, counters);
            return true;
        });
    }

    void give_back(const Link& link, const OptionalCounters& former) {
        try {
            if (read(link) != former) write(link, former);
        } catch (const Error& error) {
            const std::string names = join(names_of(only_enabled(former)), ",");
            context_.report(link, cat("the optional counters were not put back to ",
                                      names.empty() ? "none" : names, ": ", error.what()));
        }
    }

    Context& context_;
    host::ReadBounds limits_;
    std::vector<std::pair<Link, OptionalCounters>> borrowed_;
};

std::vector<PortChange> measure(Context& context, const Arguments& arguments, const HeldSignals& signals) {
    host::LinkTracker tracker = tracker_for(context, arguments);
    BorrowedCounters borrowed(context, tracker.limits());
    if (arguments.has(kEnable)) {
        for (const Link& link : tracker.first()) {
            try {
                borrowed.enable_on(link);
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

constexpr Slot kCongestionSlots[] = {{&kEnable}, kBareLinksSlot, kExcludeSlot, kBareIntervalSlot};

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
