#pragma once

#include <vector>

#include "counters/usage.h"
#include "host/machine.h"

namespace rdmastat::host {

// For some ports of one device.
DeviceUsage read_usage(netlink::Client& rdma, const std::vector<Link>& links, const Sources& sources);

}  // namespace rdmastat::host
