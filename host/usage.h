#pragma once

#include <vector>

#include "counters/usage.h"
#include "host/machine.h"

namespace rdmastat::host {

// The links, with those of one device together.
std::vector<std::vector<Link>> by_device(const std::vector<Link>& links);

// For some ports of one device.
DeviceUsage read_usage(netlink::Client& rdma, const std::vector<Link>& links, const Sources& sources);

}  // namespace rdmastat::host
