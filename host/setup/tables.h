#pragma once

#include <string>

#include "model/link.h"
#include "model/port_setup.h"

// A port's tables in sysfs.
namespace rdmastat::host {

// The kernel has them in memory. Those of interfaces that are in pods are left out.
void read_gids(const std::string& sysfs, const Link& link, PortSetup& setup);

// Each entry is a query to the firmware.
void read_pkeys(const std::string& sysfs, const Link& link, PortSetup& setup);

}  // namespace rdmastat::host
