#include "fabric/checks/checks.h"

#include <algorithm>

#include "fabric/checks/causes.h"

namespace rdmastat::fabric {

Judge check_managers, check_responses, check_guids, check_descriptions, check_shared_lids, check_invalid_lids,
    check_link_states, check_link_widths, check_link_speeds, check_counters, check_lost_links, check_topology,
    check_routes, check_partitions, check_local_port, check_repeats, check_changes, check_counts,
    check_hardware, check_signals, check_rails, check_uplinks, check_credit_loops;

namespace {

// Findings of one severity are shown in this order, so a cause stands above what follows from it. Checks that
// share a pass over the fabric name one function, which runs once. A check that finds things at two places in
// this order has two rows.
constexpr Check kChecks[] = {
    {CheckId::kLocalPort, Runs::kEvenIfSkipped, 0, check_local_port},
    {CheckId::kSubnetManager, Runs::kByDefault, kManagers, check_managers},
    {CheckId::kUnresponsive, Runs::kEvenIfSkipped, 0, check_responses},
    {CheckId::kDuplicateGuid, Runs::kByDefault, kGuids, check_guids},
    {CheckId::kDuplicateDescription, Runs::kByDefault, 0, check_descriptions},
    {CheckId::kDuplicateLid, Runs::kByDefault, kLids, check_shared_lids},
    {CheckId::kInvalidLid, Runs::kByDefault, kLids, check_invalid_lids},
    {CheckId::kLinkState, Runs::kByDefault, kStates, check_link_states},
    {CheckId::kLinkWidth, Runs::kByDefault, kModes, check_link_widths},
    {CheckId::kLinkSpeed, Runs::kByDefault, kModes, check_link_speeds},
    {CheckId::kCounter, Runs::kByDefault, kCounters, check_counters},
    {CheckId::kSaturated, Runs::kByDefault, kCounters, check_counters},
    {CheckId::kBer, Runs::kByDefault, kCounters | kTwoSamples, check_counters},
    {CheckId::kRetries, Runs::kByDefault, kRepeats, check_repeats},
    {CheckId::kLinkState, Runs::kByDefault, kEarlierTopology, check_lost_links},
    {CheckId::kChange, Runs::kByDefault, kEarlierTopology | kTwoSamples, check_changes},
    {CheckId::kExpect, Runs::kByDefault, kExpectedCounts, check_counts},
    {CheckId::kTopology, Runs::kByDefault, kExpectedTopology, check_topology},
    {CheckId::kRouting, Runs::kOnRequest, kForwardingTables, check_routes},
    {CheckId::kCreditLoop, Runs::kOnRequest, kForwardingTables | kLaneTables, check_credit_loops},
    {CheckId::kPartition, Runs::kOnRequest, kPartitionTables, check_partitions},
    {CheckId::kFirmware, Runs::kByDefault, kSurvey, check_hardware, kFirmware},
    {CheckId::kTemperature, Runs::kByDefault, kSurvey, check_hardware, kTemperatures},
    {CheckId::kFan, Runs::kOnRequest, kSurvey, check_hardware, kFans},
    {CheckId::kReboot, Runs::kOnRequest, kSurvey, check_hardware, kFirmware},
    // Every finding gives the cable's serial.
    {CheckId::kCableBer, Runs::kOnRequest, kSurvey, check_signals, kCableTopics},
    {CheckId::kCableOutlier, Runs::kOnRequest, kSurvey, check_signals, kCableTopics},
    {CheckId::kCableLane, Runs::kOnRequest, kSurvey, check_signals, kCableTopics},
    {CheckId::kCableLight, Runs::kOnRequest, kSurvey, check_signals, kModules},
    {CheckId::kCableTemperature, Runs::kOnRequest, kSurvey, check_signals, kModules},
    {CheckId::kCableChanged, Runs::kOnRequest, kSurvey, check_signals, kModules},
    {CheckId::kRail, Runs::kOnRequest, 0, check_rails},
    {CheckId::kUplinks, Runs::kOnRequest, 0, check_uplinks},
};

// A fabric that does not give these is not unwell. But if nothing else was asked, or a limit was set that
// nothing could be held to, an OK would mean nothing.
void report_skipped(const CheckSet& chosen, const Evidence& evidence, Findings& findings) {
    const Survey& survey = evidence.sweep.survey;
    if (survey.remark_on_modules)
        findings.push_back({Severity::kNote,
                            CheckId::kUnread,
                            {},
                            *survey.remark_on_modules,
                            "Compare a serial with the cable before you pull it. 'ibdiagnet "
                            "--get_cable_info' reads them anew."});
    const unsigned topics = topics_of(chosen);
    const std::optional<std::string> text = survey.skipped_text(evidence.topology(), topics);
    if (!text) return;
    const auto is_surveying = [](CheckId check) { return topics_of({check}) != 0; };
    const bool is_blind = (std::ranges::all_of(chosen, is_surveying) && !survey.has_any(topics)) ||
                          (chosen.contains(CheckId::kCableBer) && evidence.ber_limits[Stage::kRaw] &&
                           !survey.has_any(kBitErrors));
    findings.push_back({is_blind ? Severity::kUnknown : Severity::kNote,
                        CheckId::kUnread,
                        {},
                        *text,
                        "That is no fault of the fabric. rdmastat-cables(8) says what a node must offer."});
}

}  // namespace

std::span<const Check> all_checks() { return kChecks; }

unsigned needs_of(const CheckSet& checks) {
    unsigned needs = 0;
    for (const Check& check : kChecks) needs |= checks.contains(check.id) ? check.needs : 0;
    return needs;
}

unsigned needs_of(const CheckSet& checks, const Tables& earlier) {
    const unsigned comparable =
        (earlier.managers ? kManagers : 0U) | (earlier.partitions ? kPartitionTables : 0U);
    return needs_of(checks) | (checks.contains(CheckId::kChange) ? comparable : 0U);
}

unsigned topics_of(const CheckSet& checks) {
    unsigned topics = 0;
    for (const Check& check : kChecks) topics |= checks.contains(check.id) ? check.topics : 0;
    return topics;
}

Findings run_checks(const CheckSet& chosen, const Evidence& evidence) {
    Findings findings;
    if (evidence.local_fault && evidence.local_fault->stops_everything) {
        Report report(CheckId::kLocalPort, chosen, findings);
        check_local_port(evidence, report);
        return findings;
    }
    unsigned reported = 0;
    const auto report_shortfalls = [&](unsigned needs) {
        for (const auto& [need, consequence, gaps] : evidence.shortfalls) {
            if ((need & needs & ~reported) == 0) continue;
            Gaps own = gaps;
            if (evidence.local_fault) std::erase_if(own, std::mem_fn(&Gap::is_by_lid));
            Report(CheckId::kUnresponsive, chosen, findings).add_gaps(evidence.topology(), own, consequence);
        }
        reported |= needs;
    };
    std::set<Judge*> done;
    for (const Check& check : kChecks) {
        Report report(check.id, chosen, findings);
        if (!report.is_chosen() && check.runs != Runs::kEvenIfSkipped) continue;
        report_shortfalls(check.needs);
        if (done.insert(check.judge).second) check.judge(evidence, report);
    }
    report_skipped(chosen, evidence, findings);
    // Of what was read only to be saved.
    report_shortfalls(~0U);
    assign_causes(evidence, findings);
    return findings;
}

}  // namespace rdmastat::fabric
