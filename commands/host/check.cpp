#include <sys/stat.h>

#include <algorithm>

#include "base/text.h"
#include "commands/families.h"
#include "commands/host/health.h"
#include "commands/host/sampling.h"
#include "counters/totals.h"
#include "files/host/snapshot_file.h"
#include "health/cables/host_cables.h"
#include "health/host/congestion.h"
#include "health/host/siblings.h"

namespace rdmastat::commands {
namespace {

constexpr Parameter<std::string> kUntil{
    {.keyword = "until",
     .value = "FILE",
     .offer = cli::kOfferFiles,
     .summary = "Judge this later snapshot, and not this host. After since, 'until' may be left out."},
    cli::parse_file_name};

// A device's name may stand in the same place, and keeps its meaning.
bool is_bare_snapshot(std::string_view word) {
    struct stat file {};
    if (word.ends_with(".json") || word.starts_with('/') || word.starts_with("./") || word == "-")
        return true;
    return stat(std::string(word).c_str(), &file) == 0 && S_ISREG(file.st_mode) &&
           stat(cat("/sys/class/infiniband/", word).c_str(), &file) != 0;
}

bool is_bare_link_here(std::string_view word) { return is_bare_link(word) && !is_bare_snapshot(word); }

bool judges_cables(const Arguments& arguments) {
    return arguments.has(kWithCables) || arguments.has(kMaxBer);
}

// It owns what it uses, since a read that hangs outlives the command.
host::Scope scope_for(const CounterRules& rules, bool compares, bool with_temperature) {
    // Only the device can tell whether a name that the catalogue lacks is a slip.
    CounterGlobs doubtful = rules.ignored;
    std::erase_if(doubtful, [](const CounterGlob& glob) { return !glob.mistake({}); });
    return {.info = host::Scope::Info::kHealth,
            .wants =
                [rules, compares, doubtful](const CounterKey& key) {
                    // Bytes tell a port that has died from one that was never used.
                    return rules.concern(key) || key.role() == Role::kTxBytes ||
                           key.role() == Role::kRxBytes ||
                           (compares && (is_traffic(key.role()) || key.role() == Role::kTxBytesOfPriority ||
                                         (is_pause(key.role()) && !rules.ignores(key)))) ||
                           std::ranges::any_of(doubtful,
                                               [&](const CounterGlob& glob) { return glob.needs(key); });
                },
            .temperature = with_temperature};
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

void add_siblings_and_host(const std::vector<PortPair>& pairs, const Snapshot& after, Verdict& verdict) {
    std::vector<PortChange> changes;
    for (const PortPair& pair : pairs) {
        if (std::optional<PortChange> change = change_of(pair, 0)) changes.push_back(std::move(*change));
    }
    verdict.add(judge_siblings(changes));
    verdict.set_host(after.origin.host);
}

void grade(const Grading& grading, const Arguments& arguments, const HealthRules& rules,
           const std::vector<PortPair>& pairs, Verdict& verdict) {
    known::HostSites sites(verdict.host());
    for (const PortPair& pair : pairs) {
        const PortFacts& info = pair.latest().info;
        sites.add_port(
            Place::of(pair.latest().link),
            info.state ? std::optional(pair.after != nullptr && info.state != "DOWN") : std::nullopt,
            info.rate_gbps);
        if (const std::optional<PortChange> change = change_of(pair, 0))
            sites.seconds = std::max(sites.seconds, change->difference.seconds);
    }
    std::erase_if(sites.checks, [&](CheckId check) {
        const bool is_of_cables = name_of(check).starts_with("cable-") || check == CheckId::kTemperature;
        return (is_of_cables && !judges_cables(arguments)) ||
               (check == CheckId::kExpectPorts && !rules.active_ports) || known::needs_many_hosts(check);
    });
    verdict.revise([&](Findings& findings) { grading.apply(&sites, rules.counters, findings); });
}

Verdict judge_this_host(Context& context, const Arguments& arguments, const Grading& grading) {
    const HealthRules rules = health_rules_of(context, arguments);
    const Nanoseconds pause = arguments.get(kPause).value_or(kDefaultInterval);
    const std::optional<std::string> file = arguments.get(kSince);
    const bool compares = file || pause.count() > 0;
    const bool with_cables = judges_cables(arguments);
    host::Sampler sampler =
        sampler_for(context, arguments,
                    with_setup(scope_for(rules.counters, compares, with_cables), host::SwitchPorts::kLeftOut),
                    PortFilter::kWithEchoes);

    // Having no ports is a finding here, not an error, so that `expect ports` can make it critical.
    Snapshot before;
    Snapshot after;
    if (file) {
        before = files::load_snapshot(*file);
        after = sample_since(sampler, before, *file);
        require_known_names(context, rules.counters, after);
    } else {
        Ticker ticker(context.machine.clock(), std::max(pause, Nanoseconds(1)));
        after = sampler.next();
        require_known_names(context, rules.counters, after);
        if (pause.count() > 0 && !after.ports.empty()) {
            if (with_cables) add_cables(context, sampler, CableDepth::kCounts, after);
            context.machine.clock().sleep_until(ticker.next());
            before = std::exchange(after, sampler.next());
        }
    }
    if (with_cables) add_cables(context, sampler, CableDepth::kModules, after);

    const std::vector<PortPair> pairs = selected_pairs(before, after, rules.selection);
    Verdict verdict = verdict_on({pairs, compares}, rules, sampler.tracker());
    add_siblings_and_host(pairs, after, verdict);
    if (with_cables) {
        const BerPeriod period =
            file || (compares && arguments.has(kPause)) ? BerPeriod::kBetweenSamples : BerPeriod::kLongest;
        verdict.add(judge_host_cables(pairs, period, ber_limits_of(arguments)));
    }
    grade(grading, arguments, rules, pairs, verdict);
    return verdict;
}

Verdict judge_snapshots(Context& context, const Arguments& arguments, const Grading& grading) {
    const std::optional<std::string> first = arguments.get(kSince);
    const std::string second = *arguments.get(kUntil);
    if (!first) throw Error(cat(second, " needs an earlier snapshot, as in: check since OLD NEW"));
    if (first == "-" && second == "-") throw Error("only one of the snapshots can come from standard input");
    const HealthRules rules = health_rules_of(context, arguments);
    const Snapshot before = files::load_snapshot(*first);
    const Snapshot after = files::load_snapshot(second);
    require_comparable(before, *first, after, second);
    require_known_names(context, rules.counters, after);

    const std::vector<PortPair> pairs = selected_pairs(before, after, rules.selection);
    Verdict verdict = verdict_on({pairs, true}, rules);
    add_siblings_and_host(pairs, after, verdict);
    const bool has_setup =
        std::ranges::any_of(after.ports, [](const PortSample& port) { return port.info.setup != nullptr; });
    verdict.add({{Severity::kNote,
                  CheckId::kNotRun,
                  {},
                  cat("not judged, since the snapshot does not hold them: ",
                      has_setup ? "" : "GIDs, MTU, QoS, ", "the slaves of bonds and uverbs devices"),
                  "'rdmastat check' on that host judges them."}});
    if (judges_cables(arguments)) {
        if (std::ranges::all_of(after.ports, [](const PortSample& port) { return port.cables.empty(); }))
            throw Error(cat(second, " holds no cables; 'snapshot FILE cables' saves them"));
        verdict.add(judge_host_cables(pairs, BerPeriod::kBetweenSamples, ber_limits_of(arguments)));
    }
    grade(grading, arguments, rules, pairs, verdict);
    return verdict;
}

void check_host(Context& context, const Arguments& arguments) {
    const Grading grading(context, arguments);
    deliver(context,
            (arguments.has(kUntil) ? judge_snapshots : judge_this_host)(context, arguments, grading));
}

constexpr auto kCheckSlots = cli::joined_slots(
    {{&kLink, Use::kRepeatable, {}, is_bare_link_here}}, kExpectSlots,
    {kPauseSlot, {&kSince}, {&kUntil, Use::kOptional, {}, is_bare_snapshot}, kExcludeSlot}, kGradingSlots,
    kCounterRuleSlots,
    {{&kWithCables, Use::kOptional, "Also judge bit error rates, modules and the adapters' temperature."},
     {&kMaxBer, Use::kRepeatable}});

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
