#pragma once

#include "fabric/checks/work_list.h"
#include "output/fabric/counters.h"
#include "output/stream.h"

// The CSV of `fabric check` and `fabric counters`. A cell is empty for what is not known.
namespace rdmastat::output {

void write_work_list(Stream& out, const fabric::WorkList& list);

// A row for each port and a column for each counter: its value, or with a baseline its rise.
void write_counters_csv(Stream& out, const FabricChanges& changes, const FabricPorts& ports);

}  // namespace rdmastat::output
