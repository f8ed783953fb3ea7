#pragma once

#include <string>
#include <vector>

#include "base/json.h"
#include "counters/own_count.h"

// What `run own` adds to the report. `ports` are the whole ports in the same time.
namespace rdmastat::output {

Json own_json(const OwnCount& own, const PortChange& port);
std::string own_text(const std::vector<OwnCount>& counts, const std::vector<PortChange>& ports);

// One line for each port.
std::string own_lines(const std::vector<OwnCount>& counts, const std::vector<PortChange>& ports);

}  // namespace rdmastat::output
