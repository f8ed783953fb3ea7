#include "commands/host/health.h"

#include "base/text.h"

namespace rdmastat::commands {
namespace {

// "8 of 8 ports active, and 6 of 8 VFs".
std::string scope_text(const std::vector<PortPair>& pairs) {
    struct Tally {
        size_t active = 0;
        size_t all = 0;
    };
    Tally links;
    Tally vfs;
    for (const PortPair& pair : pairs) {
        const Nature& nature = pair.latest().link.nature;
        if (!nature.is_link() && nature.role != PortRole::kVf) continue;
        Tally& tally = nature.is_link() ? links : vfs;
        ++tally.all;
        if (pair.after != nullptr && pair.after->info.is_active()) ++tally.active;
    }
    return cat(links.active, " of ", plural(links.all, "port"), " active",
               vfs.all > 0 ? cat(", and ", vfs.active, " of ", plural(vfs.all, "VF")) : "");
}

}  // namespace

double parse_gbps(std::string_view text) {
    const double rate = cli::to_quantity(text, {{"|g|gb|gb/s|gb/sec|gbps|gbit|gbit/s|gbe", 1},
                                                {"t|tb|tb/s|tbps|tbit|tbit/s", 1000}})
                            .value_or(0);
    if (rate <= 0) throw Error(quote(text) + " is not a number of Gb/s, such as 200 or 400G");
    return rate;
}

HealthRules health_rules_of(Context& context, const Arguments& arguments) {
    return {counter_rules_of(context, arguments), arguments.get(kExpectPorts), arguments.get(kExpectRate),
            context.selection(arguments)};
}

Verdict verdict_on(HostEvidence evidence, const HealthRules& rules, const host::LinkTracker& tracker) {
    for (const PortPair& pair : evidence.ports) {
        if (pair.after != nullptr || !pair.before->link.nature.is_link()) continue;
        if (auto place = tracker.whereabouts(pair.before->link))
            evidence.moved[pair.before->link.device] = std::move(*place);
    }
    Findings findings = judge_host(evidence, rules);
    if (const std::optional<std::string> missing = missing_link(evidence.ports, rules.selection))
        findings.push_back(
            {Severity::kUnknown, "no-ports", {}, *missing, "Check the name, and that the driver is loaded."});
    if (!rules.selection.in_all_namespaces && rules.selection.wanted.empty() &&
        host::is_netns_mode_exclusive(tracker.sources().sysfs)) {
        findings.push_back(
            {Severity::kNote,
             "other-netns",
             {},
             "devices in other network namespaces were not judged",
             "The kernel gives each device to one namespace. As root, --all-netns covers them all."});
    }
    return {std::move(findings), scope_text(evidence.ports)};
}

}  // namespace rdmastat::commands
