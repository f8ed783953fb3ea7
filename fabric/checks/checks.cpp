#include "fabric/checks/checks.h"

#include "fabric/checks/causes.h"

namespace rdmastat::fabric {

Judge check_managers, check_responses, check_guids, check_descriptions, check_shared_lids, check_invalid_lids,
    check_link_states, check_link_widths, check_link_speeds, check_counters, check_lost_links, check_topology,
    check_routes, check_partitions, check_local_port, check_repeats, check_changes, check_counts;

namespace {

// Findings of one severity are shown in this order, so a cause stands above what follows from it. Checks that
// share a pass over the fabric name one function, which runs once. A check that finds things at two places in
// this order has two rows.
constexpr Check kChecks[] = {
    {kLocalPort, Runs::kEvenIfSkipped, 0, check_local_port},
    {"subnet-manager", Runs::kByDefault, kManagers, check_managers},
    {kUnresponsive, Runs::kEvenIfSkipped, 0, check_responses},
    {"duplicate-guid", Runs::kByDefault, 0, check_guids},
    {"duplicate-description", Runs::kByDefault, 0, check_descriptions},
    {"duplicate-lid", Runs::kByDefault, 0, check_shared_lids},
    {"invalid-lid", Runs::kByDefault, 0, check_invalid_lids},
    {"link-state", Runs::kByDefault, 0, check_link_states},
    {"link-width", Runs::kByDefault, 0, check_link_widths},
    {"link-speed", Runs::kByDefault, 0, check_link_speeds},
    {"counter", Runs::kByDefault, kCounters, check_counters},
    {"saturated", Runs::kByDefault, kCounters, check_counters},
    {"ber", Runs::kByDefault, kCounters | kTwoSamples, check_counters},
    {"retries", Runs::kByDefault, kRepeats, check_repeats},
    {"link-state", Runs::kByDefault, kEarlierTopology, check_lost_links},
    {"change", Runs::kByDefault, kEarlierTopology | kTwoSamples, check_changes},
    {"expect", Runs::kByDefault, kExpectedCounts, check_counts},
    {"topology", Runs::kByDefault, kExpectedTopology, check_topology},
    {"routing", Runs::kOnRequest, kForwardingTables, check_routes},
    {"credit-loop", Runs::kOnRequest, kForwardingTables, check_routes},
    {"partition", Runs::kOnRequest, kPartitionTables, check_partitions},
};

}  // namespace

std::span<const Check> all_checks() { return kChecks; }

unsigned needs_of(const CheckNames& checks) {
    unsigned needs = 0;
    for (const Check& check : kChecks) needs |= checks.contains(check.name) ? check.needs : 0;
    return needs;
}

Findings run_checks(const CheckNames& chosen, const Evidence& evidence) {
    Findings findings;
    if (evidence.local_fault && evidence.local_fault->stops_everything) {
        Report report(kLocalPort, chosen, findings);
        check_local_port(evidence, report);
        return findings;
    }
    unsigned reported = 0;
    const auto report_shortfalls = [&](unsigned needs) {
        for (const auto& [need, consequence, gaps] : evidence.shortfalls) {
            if ((need & needs & ~reported) == 0) continue;
            Gaps own = gaps;
            if (evidence.local_fault) std::erase_if(own, std::mem_fn(&Gap::is_by_lid));
            Report(kUnresponsive, chosen, findings)
                .add_gaps(Severity::kUnknown, evidence.topology(), own, consequence);
        }
        reported |= needs;
    };
    std::set<Judge*> done;
    for (const Check& check : kChecks) {
        Report report(check.name, chosen, findings);
        if (!report.is_chosen() && check.runs != Runs::kEvenIfSkipped) continue;
        report_shortfalls(check.needs);
        if (done.insert(check.judge).second) check.judge(evidence, report);
    }
    // Of what was read only to be saved.
    report_shortfalls(~0U);
    assign_causes(evidence, findings);
    return findings;
}

}  // namespace rdmastat::fabric
