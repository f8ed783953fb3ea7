#pragma once

#include <functional>
#include <vector>

#include "counters/set_change.h"
#include "host/jobs/process_table.h"
#include "netlink/client.h"

// From the threads that the kernel names to their processes.
namespace rdmastat::host {

// The QPs of the link's device, each with its process for a pid. One whose thread has ended belongs to the
// process that uses its verbs context, and has no pid unless exactly one is seen to.
std::vector<QueuePair> read_owned_qps(netlink::Client& rdma, const Link& link, ProcessTable& processes);

// Whether it is one that `run own` has made, only to keep a counter set alive. It carries nothing.
bool is_anchor(const QueuePair& qp, const ProcessTable& processes);

// Puts the process and its name in each of one port's sets, except those of auto mode by type alone. Where
// the kernel names no thread, `qps` is called for the result of read_owned_qps(), unless `earlier` has the
// set.
void name_set_owners(netlink::Client& rdma, std::vector<SetSample>& sets, ProcessTable& processes,
                     const std::function<std::vector<QueuePair>()>& qps,
                     const std::vector<SetSample>& earlier = {});

}  // namespace rdmastat::host
