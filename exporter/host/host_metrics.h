#pragma once

#include "exporter/host/scraper.h"
#include "exporter/metrics/metric_set.h"

namespace rdmastat::exporter {

Labels host_labels(const Place& place);

// rdmastat-exporter(8) lists them.
void add_host_metrics(const Scrape& scrape, const Settings& settings, MetricSet& metrics);

}  // namespace rdmastat::exporter
