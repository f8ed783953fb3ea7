#include "host/jobs/peers.h"

#include <algorithm>

#include "base/folder.h"
#include "base/text.h"
#include "host/hw_counters.h"
#include "host/setup/tables.h"
#include "host/sysfs.h"

namespace rdmastat::host {
namespace {

using netlink::Bytes;

uint32_t big_endian(Bytes bytes, size_t offset, size_t size) {
    uint32_t number = 0;
    for (const std::byte byte : bytes.subspan(offset, size))
        number = number << 8 | std::to_integer<uint32_t>(byte);
    return number;
}

// The offsets are those of the kernel's mlx5_ifc_qpc_bits.
std::optional<std::string> peer_in_context(Bytes context, uint32_t remote_qp) {
    constexpr size_t kRemoteQp = 0x15;
    constexpr size_t kRemoteLid = 0x1e;
    constexpr size_t kRemoteGid = 0x28;
    if (context.size() < kRemoteGid + 16 || big_endian(context, kRemoteQp, 3) != remote_qp)
        return std::nullopt;
    const Address gid = Address::of_ipv6(&context[kRemoteGid]);
    if (gid != Address{}) return gid.text();
    const uint32_t lid = big_endian(context, kRemoteLid, 2);
    return lid != 0 ? std::optional(cat("lid ", lid)) : std::nullopt;
}

std::vector<std::string> addresses_of_port(const Link& link, const Sources& sources) {
    constexpr uint32_t kLargestLmc = 7;
    const Folder port(path_of_port(sysfs_of(link, sources.sysfs), link));
    std::vector<std::string> addresses;
    const uint32_t lid = port.number("lid").value_or(0);
    const uint32_t lids = 1U << std::min(port.number("lid_mask_count").value_or(0), kLargestLmc);
    for (uint32_t i = 0; lid != 0 && i < lids; ++i) addresses.push_back(cat("lid ", lid + i));
    PortSetup setup;
    read_gids(sysfs_of(link, sources.sysfs), link, setup);
    for (const GidEntry& entry : setup.gids.value_or(std::vector<GidEntry>{}))
        addresses.push_back(entry.gid.text());
    sort_unique(addresses);
    return addresses;
}

// irdma gives the PSNs with which a QP began, for ever.
bool has_frozen_psns(netlink::Client& rdma, const Link& link) {
    const auto names = unless_invalid_or_too_large([&] { return rdma.hw_counter_names(link); });
    return names && std::ranges::count(*names, "cnpHandled") > 0;
}

// Most users and most drivers are refused, each with a code of its own.
std::vector<std::vector<std::byte>> dumps_if_allowed(netlink::Client& rdma, const Link& link) {
    try {
        return rdma.raw_queue_pairs(link);
    } catch (const netlink::Refusal&) {
        return {};
    }
}

}  // namespace

std::optional<DumpedPeer> peer_in_mlx5_dump(Bytes dump, const std::map<uint32_t, uint32_t>& remote_of_qp) {
    // Segments follow each other, each headed by its length in words of four bytes.
    constexpr size_t kQpNumber = 8;
    constexpr size_t kPayload = 16;
    // No public text says whether the context has the head of a QUERY_QP answer in front.
    constexpr size_t kContextStarts[] = {kPayload, kPayload + 24};
    while (dump.size() >= 4) {
        const size_t length = size_t{big_endian(dump, 0, 2)} * 4;
        if (length == 0 || length > dump.size()) break;
        const Bytes segment = dump.first(length);
        dump = dump.subspan(length);
        if (length <= kPayload) continue;
        const auto qp = remote_of_qp.find(big_endian(segment, kQpNumber, 4));
        if (qp == remote_of_qp.end()) continue;
        for (const size_t start : kContextStarts) {
            if (auto address = peer_in_context(segment.subspan(std::min(start, length)), qp->second))
                return DumpedPeer{qp->first, std::move(*address)};
        }
    }
    return std::nullopt;
}

void add_peers(netlink::Client& rdma, DeviceUsage& usage, const Sources& sources) {
    if (usage.qps.empty()) return;
    const Link& device = usage.links.front();
    const bool is_frozen = has_frozen_psns(rdma, device);
    std::map<uint32_t, uint32_t> unknown;  // From QP to remote QP.
    for (QueuePair& qp : usage.qps) {
        if (is_frozen) qp.send_psn = qp.receive_psn = std::nullopt;
        if (qp.remote_number.value_or(0) != 0) unknown[qp.number] = *qp.remote_number;
    }
    if (unknown.empty()) return;
    for (const auto& [qp, source, destination] : rdma.cm_connections(device)) {
        if (qp && source && destination && unknown.erase(*qp) > 0)
            usage.addresses[*qp] = {{source->text()}, destination->text()};
    }
    if (unknown.empty()) return;
    for (const Link& link : usage.links) {
        const std::vector<std::string> own = addresses_of_port(link, sources);
        for (const QueuePair& qp : usage.qps) {
            if (qp.port == link.port && unknown.contains(qp.number)) usage.addresses[qp.number].own = own;
        }
    }
    for (const std::vector<std::byte>& dump : dumps_if_allowed(rdma, device)) {
        if (auto peer = peer_in_mlx5_dump(dump, unknown))
            usage.addresses[peer->qp].peer = std::move(peer->address);
    }
}

}  // namespace rdmastat::host
