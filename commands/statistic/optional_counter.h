#pragma once

#include "model/counter.h"
#include "model/link.h"
#include "netlink/client.h"

namespace rdmastat::commands {

// Makes the port's optional counters as `wanted`. A failure says what state they were left in.
void write_optional_counters(netlink::Client& rdma, const Link& link, const OptionalCounters& wanted);

}  // namespace rdmastat::commands
