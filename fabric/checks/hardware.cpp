#include <algorithm>

#include "fabric/checks/checks.h"
#include "fabric/hardware/cables.h"
#include "fabric/hardware/hardware_rules.h"

// The checks that rest on a survey.
namespace rdmastat::fabric {
namespace {

const Sweep* earlier_of(const Evidence& evidence) { return evidence.before ? &*evidence.before : nullptr; }

void add_to_own_check(const Report& report, Finding finding) {
    Report own = report.of(finding.check);
    own.add(std::move(finding));
}

}  // namespace

void check_hardware(const Evidence& evidence, Report& report) {
    for (auto& [node, finding] : judge_hardware(evidence.sweep, earlier_of(evidence)))
        add_to_own_check(report, std::move(finding));
}

void check_signals(const Evidence& evidence, Report& report) {
    const Topology& topology = evidence.topology();
    if (evidence.sweep.survey.ports.empty()) return;
    const std::vector<Cable> cables =
        cables_of(ends_of_cables(topology, topology.linked_ports()), evidence.sweep, earlier_of(evidence));
    for (Finding& finding : judge_cables(cables, evidence.ber_limits))
        add_to_own_check(report, std::move(finding));
    // Of what a check asks for, only the light can be missing at a single port.
    const auto is_other_chosen = [&](const Check& check) {
        return check.id != CheckId::kCableLight && check.id != CheckId::kLocalPort &&
               report.of(check.id).is_chosen();
    };
    const auto has_light = [](const auto& port) {
        return port.second.signal.module && !port.second.signal.module->lanes.empty();
    };
    const bool is_blind = std::ranges::none_of(all_checks(), is_other_chosen) &&
                          std::ranges::none_of(evidence.sweep.survey.ports, has_light);
    for (Finding& note : unread_cable_notes(cables)) {
        if (is_blind) note.severity = Severity::kUnknown;
        report.of(CheckId::kCableLight).add(std::move(note));
    }
}

}  // namespace rdmastat::fabric
