#pragma once

#include <string>
#include <string_view>

#include "counters/set_change.h"
#include "host/machine.h"
#include "model/link.h"
#include "model/queue_pair.h"
#include "netlink/client.h"

namespace rdmastat::host {

inline constexpr std::string_view kCounterSetTooLarge =
    "a counter set is too large for the kernel to send (over about 2,600 QPs), which also hides the sets "
    "after it; "
    "'qp show link DEV/PORT cntn N' asks for one of those, and 'qp unbind link DEV/PORT cntn N' frees a set "
    "of any size";

// The port's sets that pass the filter, with their owners' names.
netlink::CounterSets read_counter_sets(netlink::Client& rdma, const Link& link,
                                       const CounterSetFilter& filter, const std::string& procfs);

struct SetSamples {
    std::vector<SetSample> samples;
    bool cut_short = false;
};

// The same for our own views: with the time of the reading, and only the counters that a set fills.
SetSamples sample_counter_sets(netlink::Client& rdma, const Link& link, const CounterSetFilter& filter,
                               const Sources& sources);

}  // namespace rdmastat::host
