#pragma once

#include <vector>

#include "base/folder.h"
#include "counters/snapshot.h"
#include "host/scope.h"

// What sysfs says about an adapter's PCI function.
namespace rdmastat::host {

// From the adapter upwards, as far as they are shown. A VF has none.
std::vector<PcieLink> read_pcie_links(const Folder& function);

// From its first sensor, which is the chip's. Each value is a command to the firmware.
void read_temperature(const Folder& function, PortFacts& info);

// Empty where the firmware keeps error reporting to itself.
Counters read_aer_counters(const Folder& function, const Scope& scope);

}  // namespace rdmastat::host
