#pragma once

#include "fabric/names.h"
#include "files/recording/summaries.h"
#include "health/history/fabric_summary.h"

namespace rdmastat::files {

// The fabrics' recordings in the time of those hosts' samples, and the cables that their files tell of.
history::FabricSummary fabric_summary_of(const Recordings& found, const Summaries& hosts,
                                         const HealthRules& rules, const fabric::NameMap& names);

}  // namespace rdmastat::files
