#pragma once

#include <string>

#include "base/clock.h"
#include "counters/snapshot.h"
#include "host/scope.h"
#include "host/sysfs.h"
#include "netlink/client.h"

namespace rdmastat::host {

// Where a machine's devices and counters come from.
struct Sources {
    std::string sysfs;
    bool sysfs_only = false;  // No netlink and no ioctl: the tree may be another machine's.
};

// Gathers one port from all sources. What fails is noted in the sample, and hides nothing else.
PortSample read_port(netlink::Client& rdma, const Link& link, const Sources& sources, const Scope& scope,
                     const Clock& clock, const SysfsPort* open_files = nullptr);

}  // namespace rdmastat::host
