#pragma once

#include <optional>

#include "counters/snapshot.h"
#include "model/counter.h"
#include "netlink/ethtool.h"

// What ethtool tells of one interface's cable.
namespace rdmastat::host {

// Whether bit_counts_in() has a use for this statistic.
bool counts_bits(const std::string& statistic);

// From mlx5's statistics. `last` is the stage of the errors that reach the link's user. They list four lanes,
// however few the link has.
BitCounts bit_counts_in(const Counters& statistics, Stage last, std::optional<uint8_t> lanes);

// Adds the FEC mode, the counts that the statistics did not give, why the link is down, and if asked the
// module. What cannot be read hides nothing else.
void read_ethernet_signal(netlink::EthtoolClient& ethtool, bool with_module, CableSample& cable);

}  // namespace rdmastat::host
