#pragma once

#include <string>
#include <vector>

#include "model/link.h"

namespace rdmastat::host {

// The one place that decides what a port is, from facts in sysfs and never from a name. It takes all ports of
// one device, with the classes that they had so far, and gives them their present ones.
void classify(std::vector<Link>& ports, const std::string& sysfs);

}  // namespace rdmastat::host
