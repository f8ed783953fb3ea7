#pragma once

#include <optional>
#include <vector>

#include "fabric/source.h"

// A switch port that is down keeps the counters of the link that it had, and may still hold its cable.
namespace rdmastat::fabric {

// Reads those of `ports` that are a switch's and down, with these topics of their cables.
Sweep read_down_ports(Source& source, std::vector<End> ports, unsigned topics);

// Since its counters were last cleared. Absent if they were not read.
std::optional<bool> has_had_link(const Sweep& sweep, End end);

// Those that once had a link, by their flaps, then those that have one, then those with a cable.
void sort_by_past(std::vector<End>& ports, const Sweep& down_ports);

}  // namespace rdmastat::fabric
