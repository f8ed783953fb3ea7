#pragma once

#include <functional>

#include "health/history/report.h"
#include "health/known/sites.h"

namespace rdmastat::history {

// Hands over the findings that make up the causes. A cause takes the worst severity of its own, and is known
// once all of them are. A finding that is added becomes an entry.
void grade(Report& report, const std::function<void(const known::Sites&, Findings&)>& apply);

}  // namespace rdmastat::history
