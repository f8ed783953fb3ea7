#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "fabric/topology.h"

namespace rdmastat::fabric {

// Words the commands with which an administrator takes bad links out of service. rdmastat never runs them.
class OutOfService {
public:
    explicit OutOfService(const Topology& topology) : topology_(topology) {}

    // "ibportstate -G GUID PORT disable", the same for both ends of a link. Absent if that would cut a node
    // off, as on any host's link. The links of earlier calls count as gone, so ask for the worst first.
    std::optional<std::string> command_for(End end);

private:
    enum class Way { kAny, kUpThenDown };

    std::vector<bool> reached_from(uint32_t start, Way way) const;
    bool is_gone(End end) const;

    const Topology& topology_;
    std::vector<unsigned> tiers_;
    std::map<End, std::string> commands_;  // By the lesser end.
};

// Gives that command to the findings that tell of a bad link, the worst first.
void advise_taking_out(const Topology& topology, Findings& findings);

}  // namespace rdmastat::fabric
