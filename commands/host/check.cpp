#include <algorithm>

#include "base/text.h"
#include "commands/families.h"
#include "commands/host/sampling.h"
#include "commands/judging.h"
#include "files/snapshot_file.h"
#include "health/host_rules.h"

namespace rdmastat::commands {
namespace {

double parse_gbps(std::string_view text) {
    const double rate = cli::to_quantity(text, {{"|g|gb|gb/s|gb/sec|gbps|gbit|gbit/s|gbe", 1},
                                                {"t|tb|tb/s|tbps|tbit|tbit/s", 1000}})
                            .value_or(0);
    if (rate <= 0) throw Error(quote(text) + " is not a number of Gb/s, such as 200 or 400G");
    return rate;
}

constexpr Parameter<uint32_t> kExpectPorts{
    {.keyword = "expect ports", .value = "N", .summary = "Fewer active ports are critical."},
    cli::parse_number<0>};
constexpr Parameter<double> kExpectRate{
    {.keyword = "expect rate", .value = "GBPS", .summary = "A slower port is critical: 400 or 400G."},
    parse_gbps};

// It owns what it uses, since a read that hangs outlives the command.
host::Scope scope_for(const CounterRules& rules, bool compares) {
    // Only the device can tell whether a name that the catalogue lacks is a slip.
    CounterGlobs doubtful = rules.ignored;
    std::erase_if(doubtful, [](const CounterGlob& glob) { return !glob.mistake({}); });
    return {.wants = [rules, compares, doubtful](const CounterKey& key) {
        return rules.concern(key) || (compares && witnesses_resets(key)) ||
               std::ranges::any_of(doubtful, [&](const CounterGlob& glob) { return glob.needs(key); });
    }};
}

void require_known_names(Context& context, const CounterRules& rules, const Snapshot& snapshot) {
    std::vector<CounterKey> seen;
    for (const PortSample& port : snapshot.ports) {
        // A port that failed may well have a counter that the others lack.
        if (!port.failure.empty()) return;
        add_distinct_keys(port.readings, seen);
    }
    for (const PortSample& port : snapshot.ports) {
        for (const std::string& name : port.unreadable) seen.push_back({name});
    }
    rules.require_known(seen);
    warn_of_idle_ignores(context, rules, seen);
}

std::string scope_text(const std::vector<PortPair>& pairs) {
    const auto active = std::ranges::count_if(
        pairs, [](const PortPair& pair) { return pair.after != nullptr && is_active(*pair.after); });
    return cat(active, " of ", plural(pairs.size(), "port"), " active");
}

Verdict judge_this_host(Context& context, const Arguments& arguments) {
    const HealthRules rules{counter_rules_of(context, arguments), arguments.get(kExpectPorts),
                            arguments.get(kExpectRate)};
    const Nanoseconds pause = arguments.get(kPause).value_or(kDefaultInterval);
    const std::optional<std::string> file = arguments.get(kSince);
    const bool compares = file || pause.count() > 0;
    const host::Scope scope = scope_for(rules.counters, compares);

    // Having no ports is a finding here, not an error, so that `expect ports` can make it critical.
    Snapshot before;
    Snapshot after;
    if (file) {
        before = files::load_snapshot(*file);
        after = sample_since(context, arguments, scope, before, *file);
        require_known_names(context, rules.counters, after);
    } else {
        Ticker ticker(context.machine.clock(), std::max(pause, Nanoseconds(1)));
        host::Sampler sampler = sampler_for(context, arguments, scope);
        after = sampler.next();
        require_known_names(context, rules.counters, after);
        if (pause.count() > 0 && !after.ports.empty()) {
            context.machine.clock().sleep_until(ticker.next());
            before = std::exchange(after, sampler.next());
        }
    }

    const LinkSelection selection = selection_of(arguments);
    const std::vector<PortPair> pairs = selected_pairs(before, after, selection);
    Findings findings = judge_host(pairs, compares, rules);
    if (const std::optional<std::string> missing = missing_link(pairs, selection)) {
        findings.push_back(
            {Severity::kUnknown, "no-ports", {}, *missing, "Check the name, and that the driver is loaded."});
    }
    return {std::move(findings), scope_text(pairs)};
}

void check_host(Context& context, const Arguments& arguments) {
    deliver(context, judge_this_host(context, arguments));
}

constexpr auto kCheckSlots =
    with_judging_slots({kBareLinksSlot, kExcludeSlot}, {{&kExpectPorts}, {&kExpectRate}});

constexpr Command kCheckCommands[] = {
    {{"check", kCheckSlots, &kHealth,
      "Judge this node. Exits with 0 for ok, 1 for a warning, 2 for critical and 3 for unknown. -o prints "
      "one line, fit for a drain reason.",
      "check expect ports 8 expect rate 400G", kSamplesHost},
     check_host,
     Answer::kVerdict},
};

}  // namespace

std::span<const Command> check_commands() { return kCheckCommands; }

}  // namespace rdmastat::commands
