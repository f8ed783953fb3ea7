#pragma once

#include <string>
#include <vector>

#include "counters/snapshot.h"
#include "health/verdict.h"

namespace rdmastat::output {

// A line for each port within 80 columns. A mark follows each value that a finding is about.
std::string status_table(const std::vector<PortSample>& ports, const Findings& findings);

// That of a check, with the array `links`.
std::string status_json(const std::vector<PortSample>& ports, const Verdict& verdict, bool pretty);

}  // namespace rdmastat::output
