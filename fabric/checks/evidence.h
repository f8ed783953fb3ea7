#pragma once

#include <memory>
#include <set>

#include "fabric/compare/topology_changes.h"
#include "fabric/managers.h"
#include "fabric/partitions.h"
#include "fabric/read/local_fault.h"
#include "fabric/repeats.h"
#include "fabric/routing/forwarding.h"
#include "fabric/routing/lanes.h"
#include "fabric/routing/multicast.h"
#include "fabric/sweep.h"
#include "health/cables/cable_rules.h"
#include "health/counter_rules.h"

namespace rdmastat::fabric {

// What a check needs besides the topology. Bits, so that they can be combined.
enum Need : unsigned {
    kCounters = 1,
    kTwoSamples = 2,
    kEarlierTopology = 4,
    kExpectedTopology = 8,
    kManagers = 16,
    kForwardingTables = 32,
    kPartitionTables = 64,
    kRepeats = 128,
    kExpectedCounts = 256,
    kSurvey = 512,
    kLaneTables = 1024,   // Where the routes have a cycle. A check does without them.
    kFilesToSave = 2048,  // What the files of `output` hold besides.

    // A live fabric always has these, but a file may not.
    kGuids = 1 << 20,
    kLids = 1 << 21,
    kStates = 1 << 22,
    kModes = 1 << 23,
};

// What a fabric was asked besides its topology, counters and survey. What was not asked is absent.
struct Tables {
    std::optional<Managers> managers;
    std::optional<ForwardingTables> forwarding;
    std::optional<PartitionTables> partitions;
    LaneTables lanes;  // Empty unless the routes have a cycle, or the files of `output` were saved.
    Gaps forwarding_gaps;
    Gaps partition_gaps;

    Management management() const {
        return {managers ? &*managers : nullptr, partitions ? &*partitions : nullptr};
    }
};

// The places where something that is needed could not be read.
struct Shortfall {
    Need need;
    std::string_view consequence;  // "its routes were not checked: "
    Gaps gaps;
};

// The least that the fabric should have.
struct ExpectedCounts {
    std::optional<uint32_t> nodes;
    std::optional<uint32_t> switches;
    std::optional<uint32_t> links;
};

// All that the checks judge. It is plain values, so they do not know whether a fabric or a file gave them.
// What no chosen check needs may be empty.
struct Evidence {
    CounterRules rules;
    BerLimits ber_limits;
    Sweep sweep;
    std::optional<Sweep> before;
    bool is_since_baseline = false;  // `before` was chosen as the start, and is not just a moment old.
    Tables tables_before;
    std::set<End> lost_ports;  // Those that lost a link, where `before` has no topology of its own to tell.
    std::optional<Topology> expected;
    ExpectedCounts counts;
    Tables tables;
    Repeats repeats;
    std::optional<LocalFault> local_fault;
    std::vector<Shortfall> shortfalls;
    SwitchInfos switches;
    MulticastTables multicast;

    const Topology& topology() const { return *sweep.topology; }
};

// Adds to the sweeps what else of `needs` a live fabric gives. The managers of an earlier call stay.
void gather(mad::Window& window, unsigned needs, Evidence& evidence);

// Its two parts that serve a file and a snapshot too.
Tables read_needed_tables(mad::Window& window, const Topology& topology, unsigned needs);
void add_tables(Tables tables, Evidence& evidence);

// The mad::Group bits that the sweeps must read for these needs.
unsigned groups_for(unsigned needs, const CounterRules& rules, bool has_two_samples);

}  // namespace rdmastat::fabric
