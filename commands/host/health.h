#pragma once

#include "commands/judging.h"
#include "health/history/report.h"
#include "health/host/host_rules.h"
#include "host/link_tracker.h"

// What the commands that judge hosts have in common.
namespace rdmastat::commands {

HealthRules health_rules_of(Context& context, const Arguments& arguments);

Verdict verdict_on(HostEvidence evidence, const HealthRules& rules, const host::LinkTracker& tracker);

// On saved snapshots, of which no machine can tell more.
Verdict verdict_on(const HostEvidence& evidence, const HealthRules& rules);

// Applies the chosen severities and the list of known faults.
void grade(history::Report& report, const Grading& grading, const HealthRules& rules);

}  // namespace rdmastat::commands
