#pragma once

#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "fabric/compare/matching.h"
#include "fabric/managers.h"
#include "fabric/partitions.h"

// The one list of what has changed in a fabric. `fabric diff`, `check`, `watch`, `counters` and the exporter
// each tell their part of it.
namespace rdmastat::fabric {

// In the order in which `fabric diff` shows them. It adds serials, firmware and counters, which no topology
// has.
enum class Aspect : uint8_t {
    kManager,
    kStandby,
    kNode,
    kDescription,
    kCable,
    kSerial,
    kState,
    kSpeed,
    kLid,
    kPartition,
    kFirmware,
    kCounter
};

// A node or link that has gone has only `then`, and a new one only `now`. A node that has both was replaced,
// and a cable that has both has moved: they are then the port at which it stayed.
struct TopologyChange {
    Aspect aspect;
    std::optional<End> then;
    std::optional<End> now;
    std::optional<std::string> before = std::nullopt;
    std::optional<std::string> after = std::nullopt;
};

// Of a link that has lost its far end, from those of its ports that are still found. Down, or else that of a
// port whose neighbour does not answer. Absent if the link is out of sight.
std::optional<mad::PortState> state_of_lost_link(const Topology& now,
                                                 std::span<const std::optional<End>> ends);

// What one side tells besides its topology. Null where that was not read.
struct Management {
    const Managers* managers = nullptr;
    const PartitionTables* partitions = nullptr;
};

// The nodes. Without managers, the one that the local port takes for the master, if it was found.
std::optional<std::vector<uint32_t>> masters_in(const Topology& topology, const Managers* managers);

class TopologyChanges {
public:
    // Without managers, the master is the node that the local port takes for it.
    TopologyChanges(const Topology& then, const Topology& now, Management management_then = {},
                    Management management_now = {});

    const std::vector<TopologyChange>& list() const { return list_; }

    // The links of `then` that are known to be down now.
    std::vector<End> lost_links() const;

    // Whether both sides tell that of anything.
    bool has_compared(Aspect aspect) const { return compared_.contains(aspect); }

    // What stands for it on the other side.
    std::optional<uint32_t> earlier(uint32_t now) const { return across(now, is_reversed_); }
    std::optional<uint32_t> later(uint32_t then) const { return across(then, !is_reversed_); }
    std::optional<End> earlier(End now) const { return across(now, is_reversed_); }
    std::optional<End> later(End then) const { return across(then, !is_reversed_); }

    // Whether another device stands in that node's place, so that nothing of its own can be compared.
    bool is_replacement(uint32_t now) const;

private:
    std::optional<uint32_t> across(uint32_t node, bool is_planned) const;
    std::optional<End> across(End end, bool is_planned) const;

    void compare(TopologyChange change);
    void compare_masters(const Managers* managers_then, const Managers* managers_now);
    void compare_standbys(const Managers& managers_then, const Managers& managers_now);
    void compare_partitions(const PartitionTables& tables_then, const PartitionTables& tables_now);
    void compare_nodes();
    void compare_links();
    bool add_move(End end, std::set<End>& told, bool even_if_told);

    const Topology& then_;
    const Topology& now_;
    bool is_reversed_;  // A file without GUIDs is the plan, whichever is older.
    Matching matching_;
    std::map<End, End>
        respelled_;  // The ports that the plan has under a node's second name, by the found ones.
    std::vector<TopologyChange> list_;
    std::set<Aspect> compared_;
};

}  // namespace rdmastat::fabric
