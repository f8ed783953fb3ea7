#pragma once

#include <string>
#include <string_view>

#include "base/json.h"
#include "health/finding.h"

namespace rdmastat::output {

// One summary line that ends with `scope`, then each finding with what to do next, the worst first.
std::string findings_text(Findings findings, std::string_view scope);

std::string findings_json(Findings findings, bool pretty);

}  // namespace rdmastat::output
