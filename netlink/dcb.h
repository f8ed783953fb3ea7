#pragma once

#include <optional>
#include <string>

#include "model/port_setup.h"
#include "netlink/channel.h"

namespace rdmastat::netlink {

struct DcbState {
    std::optional<Priorities> pfc;
    bool maps_dscp = false;  // To priorities.
};

// On a channel of routing netlink. It needs no privilege. A driver without DCB refuses with EOPNOTSUPP.
DcbState read_dcb(Channel& channel, const std::string& interface);

}  // namespace rdmastat::netlink
