#include "output/host/status.h"

#include "commands/families.h"
#include "commands/host/health.h"
#include "commands/host/sampling.h"
#include "output/findings.h"
#include "output/host/setup_table.h"

namespace rdmastat::commands {
namespace {

constexpr cli::Word kSetupView{
    {.keyword = "setup",
     .summary = "Show each link's address, GID index, MTU, QoS, P_Keys and switch port."}};

void status(Context& context, const Arguments& arguments) {
    const HealthRules rules = health_rules_of(context, arguments);
    const bool shows_setup = arguments.has(kSetupView);
    // The link's own counters, where it has them: each of the others is one more query.
    const host::Scope scope{.info = shows_setup ? host::Scope::Info::kEverything : host::Scope::Info::kHealth,
                            .hw = host::Scope::Hw::kAsFallback,
                            .ethtool = false,
                            .wants =
                                [](const CounterKey& key) {
                                    return is_error(key.kind()) || key.role() == Role::kRxBytes ||
                                           key.role() == Role::kTxBytes;
                                },
                            .temperature = true};
    host::Sampler sampler =
        sampler_for(context, arguments,
                    with_setup(scope, shows_setup || context.format().json ? host::SwitchPorts::kAsked
                                                                           : host::SwitchPorts::kLeftOut));
    const Snapshot now = sampler.next();
    const Snapshot none;
    const HostEvidence evidence{selected_pairs(none, now, rules.selection)};
    Verdict verdict = verdict_on(evidence, rules, sampler.tracker());
    verdict.add(odd_histories(evidence));
    verdict.revise([&](Findings& findings) { apply_severities(arguments.joined(kSeverity), findings); });

    const output::Format& format = context.format();
    if (!format.json && (format.oneline || now.ports.empty())) return deliver(context, verdict);
    context.set_status(exit_status_of(verdict.status()));
    if (format.json) return context.out.write(output::status_json(now.ports, verdict, format.pretty));
    const bool in_colour = context.out.takes_colour();
    context.out.write(
        (shows_setup ? output::setup_table : output::status_table)(now.ports, verdict.findings()) + '\n' +
        output::details_text(verdict.findings(), in_colour, true) + output::verdict_text(verdict, in_colour));
}

constexpr auto kStatusSlots = cli::joined_slots({{&kSetupView}, kBareLinksSlot, kExcludeSlot}, kExpectSlots,
                                                {{&kSeverity, Use::kRepeatable}});

constexpr Command kStatusCommands[] = {
    {{"status", kStatusSlots, &kHealth,
      "Show each link's state, rate, PCIe link, firmware, flaps, errors and temperature, and mark the odd "
      "one. It exits as check does, but takes one sample, and so cannot see errors rise.",
      "status", kSamplesHost},
     status,
     Answer::kVerdict},
};

}  // namespace

std::span<const Command> status_commands() { return kStatusCommands; }

}  // namespace rdmastat::commands
