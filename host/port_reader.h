#pragma once

#include <string>

#include "counters/snapshot.h"
#include "host/machine.h"
#include "host/scope.h"
#include "host/sysfs.h"
#include "netlink/client.h"

namespace rdmastat::host {

// Gathers one port from all sources. What fails is noted in the sample, and hides nothing else.
PortSample read_port(netlink::Client& rdma, const Link& link, const Sources& sources, const Scope& scope,
                     const SysfsPort* open_files = nullptr);

// For a port that gave nothing.
PortSample failed_sample(const Link& link, const Sources& sources, std::string failure);

}  // namespace rdmastat::host
