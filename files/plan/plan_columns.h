#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "files/plan/planned_mode.h"

// What the columns of a cabling plan mean, by their titles.
namespace rdmastat::files {

struct PlanColumns {
    // Of one end of the cable. In a title with several of these words, the last in this order decides.
    enum Field : size_t { kName, kAdapter, kPort, kType, kLid, kLabel, kGuid, kPortGuid, kFieldCount };
    using OfEnd = std::array<std::optional<size_t>, kFieldCount>;

    std::array<OfEnd, 2> ends;
    std::vector<std::pair<size_t, PlannedMode::Source>> modes;
    std::optional<size_t> state;
    std::vector<size_t> extras;  // Those with a title that means nothing here.

    // Why the titles could be read in more than one way.
    std::optional<std::string> doubt;
};

// Absent unless the cells of this row name both ends of a cable.
std::optional<PlanColumns> plan_columns(const std::vector<std::string>& texts);

// For a title that was not understood.
bool may_title_ports(std::string_view title);

}  // namespace rdmastat::files
