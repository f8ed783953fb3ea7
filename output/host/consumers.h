#pragma once

#include <string>
#include <vector>

#include "base/json.h"
#include "counters/usage.h"

namespace rdmastat::output {

Json consumer_json(const Consumer& consumer, Grouping grouping);

// A table with each one's counters below its row. Its first line has the titles.
std::string consumers_text(const std::vector<Consumer>& consumers, Grouping grouping);

// The commands that would give these QPs counters.
std::string binding_advice(const Consumer& consumer, bool auto_mode_is_on);

}  // namespace rdmastat::output
