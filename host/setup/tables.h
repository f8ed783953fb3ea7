#pragma once

#include <string>

#include "model/link.h"
#include "model/port_setup.h"

// A port's tables in sysfs.
namespace rdmastat::host {

// Planes and representors are parts of another port.
inline bool has_own_setup(const PortClass& port_class) {
    return port_class.is_link() || port_class.role == PortRole::kVf;
}

// It runs on TCP, so its GID is no IP address, and its MTU has no steps.
bool is_iwarp(const std::string& sysfs, const Link& link);

// The kernel has them in memory. Those of interfaces that are in pods are left out.
void read_gids(const std::string& sysfs, const Link& link, PortSetup& setup);

// Each entry is a query to the firmware.
void read_pkeys(const std::string& sysfs, const Link& link, PortSetup& setup);

}  // namespace rdmastat::host
