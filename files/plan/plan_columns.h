#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "files/plan/planned_mode.h"

// What the columns of a cabling plan mean, by their titles.
namespace rdmastat::files {

struct PlanColumns {
    // Of one end of the cable. In a title with several of these words, the last in this order decides.
    enum Field : size_t { kName, kAdapter, kPort, kType, kLid, kGuid, kPortGuid, kFieldCount };
    using OfEnd = std::array<std::optional<size_t>, kFieldCount>;

    std::array<OfEnd, 2> ends;
    std::vector<std::pair<size_t, PlannedMode::Source>> modes;
    std::optional<size_t> state;

    // Why the titles could be read in more than one way.
    std::optional<std::string> doubt;
};

// Absent unless the cells of this row name both ends of a cable.
std::optional<PlanColumns> plan_columns(const std::vector<std::string>& texts);

}  // namespace rdmastat::files
