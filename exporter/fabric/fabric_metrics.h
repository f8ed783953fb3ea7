#pragma once

#include "exporter/fabric/lost_links.h"
#include "exporter/metrics/metric_set.h"
#include "fabric/checks/evidence.h"
#include "fabric/congestion/congestion.h"

namespace rdmastat::exporter {

void add_fabric_outcome(bool is_complete, const Findings& findings, MetricSet& metrics);

// Its nodes and ports, also those that were lost.
void add_fabric_metrics(const fabric::Evidence& evidence, const LostLinks& losses, Nanoseconds topology_age,
                        MetricSet& metrics);

void add_congestion(const fabric::Topology& topology, const fabric::Congestion& congestion,
                    MetricSet& metrics);

}  // namespace rdmastat::exporter
