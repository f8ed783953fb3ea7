#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/json.h"
#include "fabric/routing/forwarding.h"
#include "fabric/sweep.h"

// Forwarding tables, traces and round trips.
namespace rdmastat::output {

inline constexpr std::string_view kStaticRoutesOnly =
    "These are the static routes. With adaptive routing, packets may go other ways.\n";

struct RouteEntry {
    uint16_t lid;
    std::optional<fabric::End> owner;
    fabric::End out;  // With fabric::kNoPort if there is no way.
};

Json route_json(const fabric::Topology& topology, const RouteEntry& entry);
std::string routes_text(const fabric::Topology& topology, const std::vector<RouteEntry>& entries);

// `ports` has the counters of every port on the way.
Json hop_json(const fabric::Topology& topology, const fabric::Hop& hop,
              const std::vector<fabric::PortCounters>& ports);
std::string trace_text(const fabric::Topology& topology, const std::vector<fabric::Hop>& hops,
                       const std::vector<fabric::PortCounters>& ports);

// In milliseconds; absent for a query that was lost.
using RoundTrips = std::vector<std::optional<double>>;

Json ping_json(const fabric::Topology& topology, fabric::End end, const RoundTrips& trips);
std::string ping_summary(const RoundTrips& trips);

}  // namespace rdmastat::output
