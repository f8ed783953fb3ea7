#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>

#include "counters/usage.h"
#include "host/machine.h"

// The kernel's list of QPs has no addresses. rdma_cm knows those of its own users, and mlx5 tells root.
namespace rdmastat::host {

// Fills in the addresses of the connected QPs, and drops PSNs that the driver does not keep up to date.
void add_peers(netlink::Client& rdma, DeviceUsage& usage, const Sources& sources);

struct DumpedPeer {
    uint32_t qp = 0;
    std::string address;
};

// From mlx5's dump of one of these QPs. Absent for any other bytes.
std::optional<DumpedPeer> peer_in_mlx5_dump(std::span<const std::byte> dump,
                                            const std::map<uint32_t, uint32_t>& remote_of_qp);

}  // namespace rdmastat::host
