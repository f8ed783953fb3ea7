#include "output/host/watch.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>

#include "base/text.h"
#include "base/time_budget.h"
#include "commands/families.h"
#include "commands/host/replay.h"
#include "commands/host/sampling.h"
#include "commands/host/set_sampling.h"
#include "commands/parameters.h"
#include "commands/qp_filter.h"
#include "counters/catalogue/sections.h"
#include "counters/counter_globs.h"
#include "counters/port_tracker.h"

namespace rdmastat::commands {
namespace {

using host::Scope;
using output::WatchPrinter;

constexpr Parameter<CounterGlobs> kCounters{
    {.keyword = "counters",
     .value = "GLOB,...",
     .offer = kOfferCounters,
     .list_may_span_words = true,
     .summary = "A line for each of these counters, such as tx_bytes,port_rcv_*."},
    parse_counter_globs};

bool is_needed(const CounterGlobs& globs, const CounterKey& key) {
    return std::ranges::any_of(globs, [&](const CounterGlob& glob) { return glob.needs(key); });
}

template <class Sample, class ReadingsOf>
void require_known(const CounterGlobs& globs, const std::vector<Sample>& samples, ReadingsOf readings) {
    std::vector<CounterKey> seen;
    for (const Sample& sample : samples) add_distinct_keys(readings(sample), seen);
    for (const CounterGlob& glob : globs) glob.require_known(seen);
}

Scope scope_for(const CounterGlobs& globs, const output::Format& format) {
    if (!globs.empty()) {
        return {.info = Scope::Info::kLink,
                .hw = Scope::Hw::kIfWanted,
                .netdev = std::ranges::any_of(
                    globs, [](const CounterGlob& glob) { return glob.may_need(Source::kNetdev); }),
                .wants = [globs](const CounterKey& key) { return is_needed(globs, key); }};
    }
    if (format.json) return {.info = Scope::Info::kLink, .known_netdev_only = true};
    return {.info = Scope::Info::kLink,
            .wants = [](const CounterKey& key) { return key.role() != Role::kNone || is_error(key.kind()); }};
}

WatchPrinter printer_for(Context& context, const Arguments& arguments, WatchPrinter::Layout layout,
                         const std::vector<PortSample>& ports = {}) {
    WatchPrinter::Style style{
        layout, (arguments.get(kInterval).value_or(kDefaultInterval) % std::chrono::seconds(1)).count() != 0};
    for (const PortSample& port : ports)
        style.link_width = std::max(style.link_width, port.link.name().size());
    if (arguments.has(kCounters)) {
        style.shows = [globs = arguments.joined(kCounters)](std::string_view name) {
            return std::ranges::any_of(globs, [&](const CounterGlob& glob) { return glob.matches(name); });
        };
    }
    return {context.out, context.format(), std::move(style)};
}

// After their first sample. Throws if a counter that was asked for is unknown.
WatchPrinter printer_for_ports(Context& context, const Arguments& arguments, const PortTracker& tracker) {
    const std::vector<PortSample>& ports = tracker.latest().ports;
    // A port that failed may well have a counter that the others lack.
    if (!tracker.saw_failure() && !ports.empty())
        require_known(arguments.joined(kCounters), ports, std::mem_fn(&PortSample::readings));
    return printer_for(
        context, arguments,
        arguments.has(kCounters) ? WatchPrinter::Layout::kCounters : WatchPrinter::Layout::kTraffic, ports);
}

// Starts with the first sample, so that each later one begins a whole number of intervals after it.
class Schedule {
public:
    Schedule(Clock& clock, const Arguments& arguments)
        : clock_(clock),
          ticker_(clock, arguments.get(kInterval).value_or(kDefaultInterval)),
          left_(arguments.get(kCount)) {}

    bool wait_for_next() { return (!left_ || (*left_)-- > 0) && let_a_beat_pass(); }
    bool let_a_beat_pass() { return clock_.sleep_until(ticker_.next()); }

private:
    Clock& clock_;
    Ticker ticker_;
    std::optional<uint32_t> left_;
};

void replay_ports(Context& context, const Arguments& arguments) {
    Replay replay(context, ReplayRequest(context, arguments), context.selection(arguments), false);
    replay.first();
    PortTracker& ports = replay.ports();

    WatchPrinter printer = printer_for_ports(context, arguments, ports);
    for (std::optional<uint32_t> left = arguments.get(kCount); !left || (*left)-- > 0;) {
        const std::optional<Replay::Interval> interval = replay.next();
        if (!interval) break;
        for (const std::string& interruption : interval->interruptions) context.notify(interruption);
        for (const PortChange& change : interval->of_gone_ports) printer.add(change);
        for (const PortTracker::Step& step : interval->steps) {
            if (step.change) printer.add(*step.change);
        }
        printer.end_interval();
        for (const std::string& news : ports.take_news()) context.notify(news);
    }
}

void watch_ports(Context& context, const Arguments& arguments) {
    if (is_replay(arguments)) return replay_ports(context, arguments);
    const CounterGlobs globs = arguments.joined(kCounters);
    Schedule schedule(context.machine.clock(), arguments);
    host::Sampler sampler = sampler_for(context, arguments, scope_for(globs, context.format()));
    sampler.spare_the_firmware();
    PortTracker ports;
    ports.advance(sampler.first());

    WatchPrinter printer = printer_for_ports(context, arguments, ports);
    for (;;) {
        printer.end_interval();
        for (const std::string& news : ports.take_news()) context.notify(news);
        if (!schedule.wait_for_next()) break;
        for (const PortTracker::Step& step : ports.advance(sampler.next())) {
            if (step.change) printer.add(*step.change);
        }
    }
    if (ports.saw_failure()) context.set_status(1);
}

void watch_sets(Context& context, const Arguments& arguments) {
    const CounterGlobs globs = arguments.joined(kCounters);
    SetWatch watch(filter_of(arguments));
    host::LinkTracker links = tracker_for(context, arguments);
    Clock& clock = context.machine.clock();
    Nanoseconds cost{};
    std::vector<std::string> known_problems;
    const auto sample = [&](const std::vector<Link>& present) {
        std::vector<std::string> problems;
        const Nanoseconds start = clock.uptime();
        std::vector<SetSample> sets = watch.sample(links, present, problems);
        cost = clock.uptime() - start;
        for (const std::string& problem : problems) {
            if (std::ranges::count(known_problems, problem) == 0) context.notify(problem);
            context.set_status(1);
        }
        known_problems = std::move(problems);
        for (SetSample& found : sets) {
            std::erase_if(found.set.counters, [&](const Counter& counter) {
                return !globs.empty() && !is_needed(globs, CounterKey::of(counter.name, Source::kHw));
            });
        }
        return sets;
    };

    Schedule schedule(context.machine.clock(), arguments);
    std::vector<SetSample> before = sample(links.first());
    if (before.empty() && known_problems.empty()) {
        context.notify(
            "no counter set to watch yet; 'rdmastat qp bind' or 'rdmastat qp set link DEV auto pid on' makes "
            "them");
    } else if (known_problems.empty()) {
        const auto is_asked_in_vain = [&](const CatalogueRow& row) {
            return row.is_for_whole_port &&
                   is_needed(globs, CounterKey::of(std::string(row.name), Source::kHw));
        };
        if (std::ranges::any_of(mlx5_rows(), is_asked_in_vain) &&
            std::ranges::any_of(before, &SetSample::misses_congestion))
            context.notify(kSetsMissCongestion);
        require_known(globs, before,
                      [](const SetSample& found) { return readings_of({.hw = found.set.counters}); });
    }
    WatchPrinter printer = printer_for(context, arguments, WatchPrinter::Layout::kSets);
    // Each set costs a firmware query.
    constexpr double kShare = 0.04;
    TimeBudget budget(kShare, {});
    bool was_slowed = false;
    for (printer.end_interval(); schedule.wait_for_next(); printer.end_interval()) {
        if (!arguments.has(kInterval)) {
            while (!budget.allows(cost, clock.uptime()) && schedule.let_a_beat_pass()) {
                if (!std::exchange(was_slowed, true))
                    context.notify(cat("so many sets are read only every ",
                                       duration_text(std::ceil(budget.period_of(cost))),
                                       ", to spare the firmware; 'interval' overrides that"));
            }
            budget.spend(cost);
        }
        std::vector<SetSample> after = sample(links.current());
        for (const SetChange& change : set_changes(before, after, context.machine.clock().calendar_time()))
            printer.add(change);
        before = std::move(after);
    }
}

constexpr Slot kWatchPortSlots[] = {
    kBareLinksSlot, kBareIntervalSlot, kBareCountSlot,   {&kCounters, Use::kRepeatable},
    kExcludeSlot,   {&kReplayed},      kReplayStartSlot, {&kToTime}};
constexpr Slot kWatchSetSlots[] = {
    kBareLinksSlot,
    kBareIntervalSlot,
    kBareCountSlot,
    {&kPids, Use::kRepeatable},
    {&kQpNumbers, Use::kRepeatable},
    {&kSetIds, Use::kRepeatable},
    {&kQpTypes, Use::kRepeatable},
    {&kCounters, Use::kRepeatable},
    kExcludeSlot,
};

constexpr Command kWatchCommands[] = {
    {{"watch", kWatchPortSlots, &kTraffic,
      "Print each port's traffic, errors and congestion at every interval.", "watch mlx5_0 500ms 10",
      kSamplesHost | kTakesCsv},
     watch_ports},
    {{"watch qp", kWatchSetSlots, &kTraffic,
      "Print what the counter sets of bound QPs count at every interval.", "watch qp pid 4242",
      kReadsHost | kTakesCsv},
     watch_sets},
};

}  // namespace

std::span<const Command> watch_commands() { return kWatchCommands; }

}  // namespace rdmastat::commands
