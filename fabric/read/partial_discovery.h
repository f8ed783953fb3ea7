#pragma once

#include <functional>
#include <optional>

#include "fabric/topology.h"
#include "mad/window.h"

namespace rdmastat::fabric {

// Learns only the part of the fabric that one question is about. Nodes keep their positions.
class PartialDiscovery {
public:
    PartialDiscovery(mad::Window& window, Topology& topology) : window_(window), topology_(topology) {
        topology.is_partial = true;
    }

    // The port that has the address of the node there. Absent if it does not answer.
    std::optional<End> visit(const mad::Route& route);

    // The same by following the forwarding tables from here, which gives it a directed route.
    std::optional<End> walk_to(uint16_t lid);

    // Adds the nodes that answer at these LIDs.
    void visit_all(const std::vector<uint16_t>& lids);

    // Reads these ports and, where a directed route leads to them, the nodes at their other ends.
    void open(const std::vector<End>& ends);

private:
    using Then = std::function<void(std::optional<End> entry, const mad::Reply&)>;

    void arrive(const mad::Route& route, Then then);
    void look_through(End end);

    mad::Window& window_;
    Topology& topology_;
    std::unordered_map<Guid, uint32_t> by_guid_;
};

}  // namespace rdmastat::fabric
