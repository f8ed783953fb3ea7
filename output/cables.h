#pragma once

#include "health/cables/cable_rules.h"
#include "output/format.h"
#include "output/stream.h"

// `cables` and `fabric cables`.
namespace rdmastat::output {

// The worst first: by their findings, and then by their symbol, effective and raw BER. `in_full` adds lanes,
// limits, the histogram and the reasons for a link's fall.
void write_cables(Stream& out, const std::vector<Cable>& cables, std::vector<Findings> findings,
                  const Format& format, bool in_full);

}  // namespace rdmastat::output
