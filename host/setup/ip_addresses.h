#pragma once

#include <string>
#include <vector>

#include "model/link.h"
#include "model/port_setup.h"

namespace rdmastat::host {

// Of all interfaces in this thread's network namespace, without the link-local ones of IPv6.
std::vector<InterfaceAddress> read_ip_addresses();

// The port's own interface, its bond or a slave of that, a VLAN that has GIDs there, or a child of IPoIB.
bool runs_on(const std::string& netdev, const Link& link, const PortSetup& setup, const std::string& sysfs);

// Whether an interface answers ARP requests for the addresses of the host's other interfaces, as Linux does
// by default. Absent if its settings cannot be read.
std::optional<bool> answers_arp_for_others(const std::string& netdev, const std::string& sysfs,
                                           const std::string& procfs);

}  // namespace rdmastat::host
