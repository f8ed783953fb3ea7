#include "fabric/routing/multicast.h"

#include <algorithm>

namespace rdmastat::fabric {
namespace {

// A reply has the bits of 16 ports for each of 32 LIDs.
class MulticastReader {
public:
    MulticastReader(mad::Window& window, const Topology& topology)
        : window_(window), topology_(topology), tables_(topology.nodes.size()) {}

    MulticastTables read(const SwitchInfos& switches) {
        for (uint32_t node = 0; node < switches.size(); ++node) {
            if (!switches[node]) continue;
            tables_[node].emplace();
            read_part(node, lids_in_use(*switches[node]), 0);
        }
        window_.run();
        return std::move(tables_);
    }

private:
    static constexpr uint32_t kFirstLid = mad::kHighestUnicastLid + 1;
    static constexpr uint32_t kLidsInReply = 32;
    static constexpr uint32_t kPortsInReply = 16;

    static uint32_t lids_in_use(const mad::SwitchInfo& info) {
        const uint32_t past = info.highest_multicast_lid == 0 ? UINT16_MAX : info.highest_multicast_lid + 1U;
        return std::min<uint32_t>(std::max(past, kFirstLid) - kFirstLid, info.multicast_capacity);
    }

    void read_part(uint32_t node, uint32_t lids, uint32_t part) {
        const uint32_t ports = topology_.nodes[node].info.ports;
        const uint32_t block = part / (ports / kPortsInReply + 1);
        const uint32_t position = part % (ports / kPortsInReply + 1);
        if (block * kLidsInReply >= lids) return;
        const auto take = [this, node, lids, part, ports, block, position](const mad::Reply& reply) {
            if (!reply) return tables_[node].reset();
            for (uint32_t i = block * kLidsInReply; i < std::min(lids, (block + 1) * kLidsInReply); ++i) {
                for (uint32_t bit = 0; bit < kPortsInReply; ++bit) {
                    const uint32_t port = position * kPortsInReply + bit;
                    if (port <= ports && (reply.word(i % kLidsInReply) >> bit & 1) != 0)
                        (*tables_[node])[static_cast<uint16_t>(kFirstLid + i)].push_back(
                            static_cast<uint8_t>(port));
                }
            }
            read_part(node, lids, part + 1);
        };
        window_.submit(topology_.query({node}, mad::kMulticastForwardingTable, position << 28 | block), take);
    }

    mad::Window& window_;
    const Topology& topology_;
    MulticastTables tables_;
};

}  // namespace

MulticastTables read_multicast_tables(mad::Window& window, const Topology& topology,
                                      const SwitchInfos& switches) {
    return MulticastReader(window, topology).read(switches);
}

}  // namespace rdmastat::fabric
