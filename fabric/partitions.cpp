#include "fabric/partitions.h"

#include <algorithm>

#include "base/text.h"
#include "fabric/switches.h"

namespace rdmastat::fabric {
namespace {

using mad::Reply;

constexpr uint32_t kKeysPerBlock = 32;

class KeyReader {
public:
    KeyReader(mad::Window& window, const Topology& topology, Gaps& gaps)
        : window_(window), topology_(topology), gaps_(gaps) {}

    PartitionTables read() {
        const SwitchInfos infos = read_switches(window_, topology_, topology_.switches(), gaps_);
        for (const End end : topology_.links()) {
            const Port& port = topology_.port(end);
            // Without room for keys a switch lets all of them pass.
            if (!infos[end.node] || infos[end.node]->partition_capacity == 0) continue;
            if (!port.info || !port.peer || topology_.node(*port.peer).is_switch()) continue;
            read_block(end, 0, infos[end.node]->partition_capacity);
            read_block(*port.peer, 0, topology_.node(*port.peer).info.partition_capacity);
        }
        window_.run();
        return std::move(tables_);
    }

    PartitionTables read(const std::vector<End>& ports) {
        for (const End end : ports) {
            if (const uint16_t capacity = topology_.node(end).info.partition_capacity; capacity > 0)
                read_block(end, 0, capacity);
        }
        window_.run();
        return std::move(tables_);
    }

private:
    void read_block(End end, uint32_t block, uint32_t capacity) {
        const uint32_t port_part = topology_.node(end).is_switch() ? uint32_t{end.port} << 16 : 0;
        window_.submit(topology_.query(end, mad::kPKeyTable, port_part | block), [this, end, block, capacity](
                                                                                     const Reply& reply) {
            if (!reply) {
                tables_.erase(end);
                return gaps_.push_back(topology_.gap(end, mad::failure_of(mad::kPKeyTable, reply)));
            }
            PartitionKeys& keys = tables_[end];
            for (uint32_t i = 0; i < kKeysPerBlock && block * kKeysPerBlock + i < capacity; ++i) {
                if ((reply.word(i) & ~kFullMember) != 0) keys.insert(reply.word(i));
            }
            if ((block + 1) * kKeysPerBlock < capacity) read_block(end, block + 1, capacity);
        });
    }

    mad::Window& window_;
    const Topology& topology_;
    Gaps& gaps_;
    PartitionTables tables_;
};

}  // namespace

PartitionTables read_partitions(mad::Window& window, const Topology& topology, Gaps& gaps) {
    return KeyReader(window, topology, gaps).read();
}

PartitionTables read_partitions(mad::Window& window, const Topology& topology, const std::vector<End>& ports,
                                Gaps& gaps) {
    return KeyReader(window, topology, gaps).read(ports);
}

bool share_a_partition(const PartitionKeys& one, const PartitionKeys& other) {
    return std::ranges::any_of(one, [&](uint16_t key) {
        return other.contains(key | kFullMember) || other.contains(key ^ kFullMember);
    });
}

std::string partitions_text(const PartitionKeys& keys) {
    std::vector<std::string> names;
    for (const uint16_t key : keys)
        names.push_back(cat(partition_text(key), (key & kFullMember) != 0 ? "" : " (limited)"));
    std::ranges::sort(names);
    return names.empty() ? "none" : join(names, ", ");
}

}  // namespace rdmastat::fabric
