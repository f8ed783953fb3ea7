#pragma once

#include "base/lines.h"
#include "fabric/topology.h"

// The output of `ibnetdiscover -p` and of iblinkinfo, which have a line for each port.
namespace rdmastat::files {

bool is_port_list_line(std::string_view line);

// These give an adapter no GUID but those of its ports, so the first stands in for the node's.
fabric::Topology read_port_list(LineReader& lines, const std::string& name);

}  // namespace rdmastat::files
