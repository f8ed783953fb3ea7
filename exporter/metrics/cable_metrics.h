#pragma once

#include "exporter/metrics/metric_set.h"
#include "health/cables/cable_rules.h"

namespace rdmastat::exporter {

// The families PREFIXcable_* of one end.
void add_cable_metrics(std::string_view prefix, const CableEnd& end, const Labels& port, MetricSet& metrics);

}  // namespace rdmastat::exporter
