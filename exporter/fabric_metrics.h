#pragma once

#include "exporter/fabric_scraper.h"
#include "exporter/metric_set.h"

namespace rdmastat::exporter {

void add_fabric_metrics(const FabricScrape& scrape, MetricSet& metrics);

}  // namespace rdmastat::exporter
