#pragma once

#include <functional>

#include "exporter/metrics/metric_set.h"
#include "health/finding.h"

namespace rdmastat::exporter {

// PREFIXstatus, and PREFIXfindings for each check, severity, place and counter that has any.
void add_findings(std::string_view prefix, const Findings& findings,
                  const std::function<Labels(const Place&)>& labels_of, MetricSet& metrics);

}  // namespace rdmastat::exporter
