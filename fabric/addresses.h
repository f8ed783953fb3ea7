#pragma once

#include <optional>
#include <string_view>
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

struct Target {
    uint32_t node;
    std::optional<uint8_t> port;  // If the text named one.
};

// A LID, a node's or port's GUID, a description, or the first word of one, perhaps with /PORT. Throws unless
// it names one node.
Target find_target(const Topology& topology, std::string_view text);

// The port at which a target is reached.
End address_of(const Topology& topology, const Target& target);

}  // namespace rdmastat::fabric
