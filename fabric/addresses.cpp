#include "fabric/addresses.h"

#include <algorithm>

#include "base/text.h"

namespace rdmastat::fabric {

Addresses::Addresses(const Topology& topology) : topology_(topology), owners_(1) {
    for (const End end : topology.addressed_ports()) {
        const std::optional<mad::PortInfo>& info = topology.port(end).info;
        if (!info || info->lid == 0 || info->lid > mad::kHighestUnicastLid) continue;
        const size_t past = std::min<size_t>(info->lid + (1U << info->lmc), mad::kHighestUnicastLid + 1);
        owners_.resize(std::max(owners_.size(), past));
        for (size_t lid = info->lid; lid < past; ++lid) owners_[lid].push_back(end);
    }
}

const std::vector<End>& Addresses::owners_of(uint16_t lid) const {
    return owners_[lid < owners_.size() ? lid : 0];
}

std::optional<std::string> Addresses::obstacle_for(End end) const {
    const End own = topology_.addressed(end);
    const std::optional<mad::PortInfo>& info = topology_.port(own).info;
    if (!info) return "its LID is not known";
    if (std::optional<std::string> fault = fault_of_lid(*info)) return fault;
    for (const End owner : owners_of(info->lid)) {
        if (owner != own)
            return cat("its LID ", info->lid, " is also that of ", topology_.node(owner).label());
    }
    return std::nullopt;
}

std::optional<std::string> fault_of_lid(const mad::PortInfo& port) {
    if (port.lid == 0) return "it has no LID";
    if (port.lid > mad::kHighestUnicastLid) return cat("its LID ", port.lid, " is not a unicast LID");
    if (port.lid % (1U << port.lmc) != 0)
        return cat("its LID ", port.lid, " does not fit its LMC of ", port.lmc);
    return std::nullopt;
}

bool has_lid(const Topology& topology, End end, uint16_t lid) {
    const std::optional<mad::PortInfo>& info = topology.port(topology.addressed(end)).info;
    return info && info->lid != 0 && lid >= info->lid && lid < info->lid + (1 << info->lmc);
}

}  // namespace rdmastat::fabric
