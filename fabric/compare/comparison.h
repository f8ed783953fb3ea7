#pragma once

#include <map>
#include <optional>

#include "counters/difference.h"
#include "fabric/sweep.h"

namespace rdmastat::fabric {

// Finds the nodes of one topology in another: by GUID, by description among twins, and by description alone
// where a file gave no GUID. Some files have only the GUIDs of an adapter's ports, so those count too.
class NodeIndex {
public:
    explicit NodeIndex(const Topology& topology);

    std::optional<uint32_t> find(const Node& node) const;

    // The port of that number on the same node.
    std::optional<End> find(const Topology& other, End end) const;

private:
    // By the whole description, or else as its first word.
    std::optional<uint32_t> find_described(const std::string& description) const;
    std::optional<uint32_t> owner_of(Guid port_guid) const;
    std::optional<uint32_t> find_by_ports(const Node& node) const;

    const Topology& topology_;
    std::multimap<Guid, uint32_t> by_guid_;
    std::multimap<Guid, uint32_t> by_port_guid_;
    std::multimap<std::string, uint32_t> by_description_;
    std::multimap<std::string, uint32_t> by_first_word_;
};

// An earlier sweep, for the ports of a later one to be compared with. LIDs may have changed in between.
class Baseline {
public:
    // Throws if `before` is the later one.
    Baseline(const Sweep& before, const Sweep& after);

    // Absent if either sweep lacks the port's counters. A counter that only one has, or that changed its
    // width, is missing. A group that only one sweep has read is left out.
    std::optional<Difference> difference_of(const PortCounters& port) const;

    // The same port in the earlier topology.
    std::optional<End> same_then(End end) const { return nodes_before_.find(*after_.topology, end); }

    // From an uptime of the earlier sweep to one of the later.
    double seconds_between(Nanoseconds then, Nanoseconds now) const {
        return in_seconds(now + clock_shift_ - then);
    }

    double seconds() const { return seconds_between(before_.uptime, after_.uptime); }

    bool was_linked(End end) const;

    // Whether it had a link at the start, or has lost one since. Otherwise a port that is down is a spare.
    bool was_in_use(const PortCounters& port) const;

    // Whether its LID may have gone to another port: an error counter has another value, or any has fallen.
    bool raises_doubt(const PortCounters& port) const;

    // What its counter of that role has counted in a second, or 0. It is for ranking ports that raise no
    // doubt, and far cheaper than their differences.
    double plain_rate(const PortCounters& port, Role role) const;

    // Whether the topology may be out of date: the port has fallen silent, or its link has gone down
    // meanwhile.
    bool hints_at_change(const PortCounters& port) const;

    // Why a port that answers now cannot be compared, in the counters that matter.
    using Matters = bool (*)(const mad::CounterField&);
    std::optional<std::string> gap_of(const PortCounters& port, Matters matters) const;
    Gaps gaps(Matters matters) const;

    // The counters of the groups that only the later sweep has. It is one problem, and not one for each port.
    const std::vector<CounterKey>& unprecedented() const { return unprecedented_; }

private:
    const PortCounters* earlier(End end) const;
    bool is_compared(uint16_t field) const;

    const Sweep& before_;
    const Sweep& after_;
    NodeIndex nodes_before_;
    Nanoseconds clock_shift_{};
    unsigned common_groups_;
    std::vector<CounterKey> unprecedented_;
};

// "the first sample lacks a and 3 more counters, so they cannot be compared".
std::string unprecedented_text(const std::vector<CounterKey>& counters);

}  // namespace rdmastat::fabric
