#pragma once

#include <map>
#include <optional>
#include <string>

#include "fabric/topology.h"

// The names that people use for nodes.
namespace rdmastat::fabric {

using NameMap = std::map<Guid, std::string>;

// Lines of a GUID and a name in quotes. Without a path, the file that infiniband-diags would read, if any.
NameMap load_name_map(const std::optional<std::string>& path, const std::string& etc);

void name_nodes(Topology& topology, const NameMap& names);

// Each once. An adapter whose name tells no host stands for one.
std::vector<std::string> hosts_of(const Topology& topology, const std::vector<uint32_t>& adapters);

// "32 hosts, gpu[193-224]".
std::string hosts_text(const std::vector<std::string>& hosts);

}  // namespace rdmastat::fabric
