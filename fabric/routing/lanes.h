#pragma once

#include <optional>
#include <vector>

#include "fabric/topology.h"
#include "mad/window.h"

// The SL-to-VL tables of switches.
namespace rdmastat::fabric {

inline constexpr unsigned kServiceLevels = 16;

// A service level that is mapped to this one is dropped.
inline constexpr uint8_t kManagementLane = 15;

// The virtual lane of each service level: a digit each, SL 0 the highest.
struct LaneMap {
    uint64_t digits = 0;

    uint8_t lane_of(unsigned level) const { return digits >> (60 - 4 * level) & 0xf; }
    bool operator==(const LaneMap&) const = default;
};

// By the port that packets come in by, and the one that they leave by. It has the ports with a link, and
// port 0 as a way in.
using LaneTable = std::vector<std::vector<std::optional<LaneMap>>>;

// By node. A switch need not have one, and one that was not read whole is absent too.
using LaneTables = std::vector<std::optional<LaneTable>>;

// It takes a query for each pair of ports.
LaneTables read_lane_tables(mad::Window& window, const Topology& topology);

}  // namespace rdmastat::fabric
