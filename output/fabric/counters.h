#pragma once

#include <string>
#include <vector>

#include "base/json.h"
#include "fabric/compare/comparison.h"
#include "output/stream.h"
#include "output/table.h"

// The counters of ports in the fabric, and what moved.
namespace rdmastat::output {

Json fabric_counters_json(const fabric::Topology& topology, const fabric::PortCounters& port);
struct FabricChanges {
    const fabric::Sweep& sweep;
    const fabric::Baseline* baseline;
    bool by_link;  // A port stands for its link, so its peer's counters belong with it.
};

Json fabric_change_json(const FabricChanges& changes, const fabric::PortCounters& port);

// "symbol_error=17 link_downed=255+" for those that are not 0, or "none", or why they are not known.
std::string errors_text(const fabric::PortCounters& port);

// The same for what rose.
std::string errors_text(const std::optional<Difference>& difference, std::string_view none = "none");

// The percentage of the time in which that port waited.
std::string wait_text(const fabric::Sweep& sweep, std::optional<fabric::End> end,
                      const std::optional<Difference>& difference);

// What moved at a port, and as `at_peer` at the other end.
void add_load(Json& json, const fabric::Sweep& sweep, fabric::End end, const std::optional<Difference>& here,
              const std::optional<Difference>& at_peer);

// The port, its peer, Gb/s out and in, and the percentage of the line rate.
Row load_cells(const fabric::Topology& topology, fabric::End end, const Difference& difference);

using FabricPorts = std::vector<const fabric::PortCounters*>;

// A line for each port or, `in_full`, for each counter.
void write_fabric_counters(Stream& stream, const fabric::Topology& topology, const FabricPorts& ports,
                           bool in_full);
void write_fabric_changes(Stream& stream, const FabricChanges& changes, const FabricPorts& ports,
                          bool in_full);

}  // namespace rdmastat::output
