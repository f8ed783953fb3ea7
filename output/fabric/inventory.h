#pragma once

#include <map>

#include "fabric/sweep.h"
#include "output/format.h"
#include "output/stream.h"

namespace rdmastat::output {

// A row for each model, or with `in_full` for each node, and then the findings, which are by node.
void write_inventory(Stream& out, const fabric::Sweep& sweep, const std::vector<uint32_t>& nodes,
                     std::multimap<uint32_t, Finding> findings, const Format& format, bool in_full);

}  // namespace rdmastat::output
