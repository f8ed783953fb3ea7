#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/json.h"
#include "counters/usage.h"

namespace rdmastat::output {

// Sets counters, and with an interval what add_difference() sets.
void add_tally(Json& json, const SetCounters& tally);

// Counters at zero are left out, and the line for none says so.
std::string tally_text(const SetCounters& tally, std::string_view indent);

// For the end of a view in which a set misses its congestion counters.
std::string congestion_remark();

Json consumer_json(const Consumer& consumer, Grouping grouping);

// A table with each one's counters below its row. Its first line has the titles.
std::string consumers_text(const std::vector<Consumer>& consumers, Grouping grouping);

// The commands that would give these QPs counters.
std::string binding_advice(const Consumer& consumer, bool auto_mode_is_on);

}  // namespace rdmastat::output
