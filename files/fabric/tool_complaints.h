#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "fabric/topology.h"

namespace rdmastat::files {

// What ibnetdiscover and iblinkinfo say on standard error, in a dump that was saved with 2>&1. A node that
// did not answer them leaves no other trace in most dumps.
class ToolComplaints {
public:
    // False if the line is none. Throws if it says that the tool itself broke down.
    bool take(std::string_view line);

    // Follows each failed query's route from the node that asked. Throws if the dump does not show where it
    // ends.
    void add_gaps(fabric::Topology& topology, std::optional<uint32_t> asker) const;

private:
    std::vector<mad::Route> silent_;  // Each ends at the port that, or whose peer, did not answer.
};

}  // namespace rdmastat::files
