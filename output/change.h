#pragma once

#include <string>
#include <vector>

#include "base/json.h"
#include "counters/comparison.h"
#include "counters/set_change.h"

// What moved between two samples.
namespace rdmastat::output {

// The changes with tx_bytes and its like in front, which stand in for a driver's counters of those names.
std::vector<Change> with_totals(const Difference& difference);

// Sets delta, rate, saturated and reset, and missing if any counter is.
void add_difference(Json& json, const Difference& difference);

Json change_json(const PortChange& change);
Json change_json(const SetChange& change);

// That the port is not active, or has another state or rate than at the start.
std::optional<std::string> link_news(const PortChange& change);

// "mlx5_0/1 in 1.000 s", and lines for that and for what could not be read.
std::string heading_text(const PortChange& change);

// Indented lines for the traffic and for each counter that moved or cannot tell.
std::string movement_text(const Difference& difference);

// That for each port, under its name.
std::string report_text(const std::vector<PortChange>& changes);

}  // namespace rdmastat::output
