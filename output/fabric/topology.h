#pragma once

#include <string>
#include <vector>

#include "base/json.h"
#include "fabric/aliases.h"
#include "fabric/managers.h"
#include "fabric/sweep.h"

// The nodes, links and subnet managers of a fabric.
namespace rdmastat::output {

// node, guid, lid, port, and the same of the peer. Every record about a port starts so.
Json end_json(const fabric::Topology& topology, fabric::End end);

// "leaf0/3", or "-" if there is none.
std::string peer_text(const fabric::Topology& topology, fabric::End end);

// "4xHDR", "down", or why neither can be said.
std::string mode_text(const fabric::Topology& topology, fabric::End end);
std::string lid_text(const fabric::Topology& topology, fabric::End end);

Json node_json(const fabric::Topology& topology, uint32_t index,
               const std::optional<fabric::AliasGuids>& aliases);
std::string nodes_text(const fabric::Topology& topology, const std::vector<uint32_t>& nodes,
                       const std::optional<fabric::AliasGuids>& aliases);

Json link_json(const fabric::Topology& topology, fabric::End end);
Json down_link_json(const fabric::Sweep& past, fabric::End end);

// `past` is a sweep of the ports that are down.
std::string links_text(const fabric::Topology& topology, const std::vector<fabric::End>& ends,
                       const std::optional<fabric::Sweep>& past = std::nullopt);

// It serves as a cabling plan.
std::string links_csv(const fabric::Topology& topology, const std::vector<fabric::End>& ends);

// One port, as ibportstate shows it.
Json fabric_port_json(const fabric::Topology& topology, fabric::End end);
std::string fabric_port_text(const fabric::Topology& topology, fabric::End end);

Json manager_json(const fabric::Topology& topology, const fabric::Manager& manager);
std::string managers_text(const fabric::Topology& topology, const std::vector<fabric::Manager>& managers);

}  // namespace rdmastat::output
