#pragma once

#include <optional>
#include <vector>

#include "fabric/topology.h"
#include "mad/window.h"

// The unicast forwarding tables of switches.
namespace rdmastat::fabric {

inline constexpr uint8_t kNoPort = 255;

// The way out for each LID.
struct ForwardingTable {
    std::vector<uint8_t> ports;

    uint8_t port_for(uint16_t lid) const { return lid < ports.size() ? ports[lid] : kNoPort; }
};

// By node. One that was not read whole is absent, and has a gap.
using ForwardingTables = std::vector<std::optional<ForwardingTable>>;

// With `only_lids`, a table is right for those LIDs alone.
ForwardingTables read_tables(mad::Window& window, const Topology& topology,
                             const std::vector<uint32_t>& switches, Gaps& gaps,
                             const std::vector<uint16_t>& only_lids = {});

// The same from a fabric or a file.
using TableSource = std::function<ForwardingTables(const std::vector<uint32_t>& switches, Gaps& gaps,
                                                   const std::vector<uint16_t>& only_lids)>;

// What becomes of a packet that a switch sends out by some port.
struct Step {
    enum Outcome : uint8_t { kArrives, kGoesOn, kNoEntry, kDeadPort, kWrongNode, kUnseen } outcome;
    End next = {};
};

Step step_from(const Topology& topology, End out, End destination);

// "has no entry", for an outcome that loses the packet.
std::string_view describe(Step::Outcome outcome);

// A node on a packet's way. The first has no way in, and the last none out.
struct Hop {
    uint32_t node;
    std::optional<uint8_t> in;
    std::optional<uint8_t> out = std::nullopt;
};

struct Trace {
    std::vector<Hop> hops;
    std::string failure;  // If it does not arrive.
};

// `reveal` is told each port before the way goes on through it, and may add to the topology what is behind
// it.
Trace trace(const TableSource& tables_of, const Topology& topology, End source, uint16_t lid,
            const std::function<void(End)>& reveal);

}  // namespace rdmastat::fabric
