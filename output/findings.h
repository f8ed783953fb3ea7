#pragma once

#include <string>
#include <string_view>

#include "base/json.h"
#include "health/finding.h"

namespace rdmastat::output {

// One summary line that ends with `scope`, then the findings, the worst first. Those with the same severity
// and advice stand together, and have it once.
std::string findings_text(Findings findings, std::string_view scope, bool in_colour = false);

// The verdict and the worst findings in one short line.
std::string findings_line(Findings findings, std::string_view scope);

std::string findings_json(Findings findings, bool pretty);

}  // namespace rdmastat::output
