#pragma once

#include <string>
#include <vector>

#include "counters/snapshot.h"
#include "health/finding.h"

namespace rdmastat::output {

// A line for each port, with a mark on each setting that has a finding. A column that no port fills is left
// out.
std::string setup_table(const std::vector<PortSample>& ports, const Findings& findings);

}  // namespace rdmastat::output
