#pragma once

#include <optional>
#include <vector>

#include "fabric/topology.h"

namespace rdmastat::fabric {

// Who has which LID.
class Addresses {
public:
    explicit Addresses(const Topology& topology);

    // More than one is a fault.
    const std::vector<End>& owners_of(uint16_t lid) const;
    uint16_t highest() const { return static_cast<uint16_t>(owners_.size() - 1); }

    // Why a datagram to this port's LID would not reach it, or might reach another.
    std::optional<std::string> obstacle_for(End end) const;

private:
    const Topology& topology_;
    std::vector<std::vector<End>> owners_;
};

// Why a port's LID cannot be right.
std::optional<std::string> fault_of_lid(const mad::PortInfo& port);

// Whether a packet for this LID is for this port.
bool has_lid(const Topology& topology, End end, uint16_t lid);

}  // namespace rdmastat::fabric
