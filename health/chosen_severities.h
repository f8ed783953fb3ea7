#pragma once

#include <string_view>
#include <utility>
#include <vector>

#include "health/finding.h"

// The severities that an operator gives to findings by their names.
namespace rdmastat {

// The last for a name holds.
using ChosenSeverities = std::vector<std::pair<CheckId, Severity>>;

// "NAME=note|warning|critical,...".
ChosenSeverities parse_severities(std::string_view text);

void apply_severities(const ChosenSeverities& chosen, Findings& findings);

}  // namespace rdmastat
