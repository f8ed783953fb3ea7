#pragma once

#include <map>
#include <optional>

#include "counters/difference.h"
#include "fabric/sweep.h"

namespace rdmastat::fabric {

// Finds the nodes of one topology in another: by GUID, by description among twins, and by description alone
// where a file gave no GUID.
class NodeIndex {
public:
    explicit NodeIndex(const Topology& topology);

    std::optional<uint32_t> find(const Node& node) const;
    // By the whole description, or else as its first word.
    std::optional<uint32_t> find_described(const std::string& description) const;

    // The port of that number on the same node.
    std::optional<End> find(const Topology& other, End end) const;

private:
    const Topology& topology_;
    std::multimap<Guid, uint32_t> by_guid_;
    std::multimap<std::string, uint32_t> by_description_;
    std::multimap<std::string, uint32_t> by_first_word_;
};

// An earlier sweep, for the ports of a later one to be compared with. LIDs may have changed in between.
class Baseline {
public:
    // Throws if `before` is the later one.
    Baseline(const Sweep& before, const Sweep& after);

    // Absent if either sweep lacks the port's counters. A counter that changed its width is left out.
    std::optional<Difference> difference_of(const PortCounters& port) const;

    bool was_linked(End end) const;

    // Why ports that answer now cannot be compared.
    Gaps gaps() const;

private:
    const PortCounters* earlier(End end) const;

    const Sweep& before_;
    const Sweep& after_;
    NodeIndex nodes_before_;
    Nanoseconds clock_shift_{};
};

// The links of `then` that are known to be down `now`.
std::vector<End> lost_links(const Topology& then, const Topology& now);

}  // namespace rdmastat::fabric
