#pragma once

#include <string>
#include <vector>

#include "base/json.h"
#include "counters/comparison.h"

namespace rdmastat::output {

// A line for each link, and what follows from them.
std::string congestion_table(const std::vector<PortChange>& changes);

// What one port has counted, with pause by priority.
std::string congestion_counts(const PortChange& change);

Json congestion_json(const PortChange& change);

}  // namespace rdmastat::output
