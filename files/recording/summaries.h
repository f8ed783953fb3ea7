#pragma once

#include <span>

#include "files/recording/recording_folder.h"
#include "health/history/summary_builder.h"

namespace rdmastat::files {

struct Summaries {
    history::Grid grid;
    std::vector<history::HostSummary> hosts;
};

// Plays each host's samples of the period, so many hosts at a time. What cannot be read is an event of its
// host. Throws if the summaries outgrow their budget.
Summaries summaries_of(std::span<const HostFiles> hosts, Period period, const std::optional<std::string>& job,
                       const HealthRules& rules, double now, size_t workers);

}  // namespace rdmastat::files
