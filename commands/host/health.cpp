#include "commands/host/health.h"

#include "base/text.h"
#include "health/history/grading.h"

namespace rdmastat::commands {
namespace {

// "8 of 8 ports active, and 6 of 8 VFs".
std::string scope_text(const std::vector<PortPair>& pairs) {
    struct Count {
        size_t active = 0;
        size_t all = 0;
    };
    Count links;
    Count vfs;
    for (const PortPair& pair : pairs) {
        const PortClass& port_class = pair.latest().link.port_class;
        if (!port_class.is_link() && port_class.role != PortRole::kVf) continue;
        Count& tally = port_class.is_link() ? links : vfs;
        ++tally.all;
        if (pair.after != nullptr && pair.after->info.is_active()) ++tally.active;
    }
    return cat(links.active, " of ", plural(links.all, "port"), " active",
               vfs.all > 0 ? cat(", and ", vfs.active, " of ", plural(vfs.all, "VF")) : "");
}

}  // namespace

HealthRules health_rules_of(Context& context, const Arguments& arguments) {
    CounterRules counters = counter_rules_of(context, arguments);
    return with_expectations(std::move(counters), context.selection(arguments), arguments);
}

Verdict verdict_on(HostEvidence evidence, const HealthRules& rules, const host::LinkTracker& tracker) {
    evidence.moved = tracker.whereabouts(evidence.ports);
    evidence.has_hidden_namespaces = tracker.has_hidden_namespaces();
    return verdict_on(evidence, rules);
}

Verdict verdict_on(const HostEvidence& evidence, const HealthRules& rules) {
    return {judge_host(evidence, rules), scope_text(evidence.ports)};
}

void grade(history::Report& report, const Grading& grading, const HealthRules& rules) {
    if (grading.is_empty()) return;
    history::grade(report, [&](const known::Sites& sites, Findings& findings) {
        grading.apply(&sites, rules.counters, findings);
    });
}

}  // namespace rdmastat::commands
