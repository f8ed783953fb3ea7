#include <algorithm>
#include <map>
#include <set>

#include "base/text.h"
#include "fabric/checks/checks.h"
#include "fabric/switches.h"

namespace rdmastat::fabric {
namespace {

using mad::Reply;
using Keys = std::set<uint16_t>;

constexpr uint16_t kFullMember = 0x8000;
constexpr uint32_t kKeysPerBlock = 32;

// Reads the P_Key tables at both ends of each cable between a switch and an adapter.
class KeyReader {
public:
    KeyReader(mad::Window& window, const Topology& topology) : window_(window), topology_(topology) {}

    void read() {
        const SwitchInfos infos = read_switches(window_, topology_, topology_.switches(), gaps);
        for (const End end : topology_.links()) {
            const Port& port = topology_.port(end);
            // Without room for keys a switch lets all of them pass.
            if (!infos[end.node] || infos[end.node]->partition_capacity == 0) continue;
            if (!port.info || !port.peer || topology_.node(*port.peer).is_switch()) continue;
            read_block(end, 0, infos[end.node]->partition_capacity);
            read_block(*port.peer, 0, topology_.node(*port.peer).info.partition_capacity);
        }
        window_.run();
    }

    std::map<End, Keys> tables;  // Only those that were read whole.
    Gaps gaps;

private:
    void read_block(End end, uint32_t block, uint32_t capacity) {
        const uint32_t port_part = topology_.node(end).is_switch() ? uint32_t{end.port} << 16 : 0;
        window_.submit(
            topology_.query(end, IB_ATTR_PKEY_TBL, port_part | block),
            [this, end, block, capacity](const Reply& reply) {
                if (!reply) {
                    tables.erase(end);
                    return gaps.push_back(topology_.gap(end, mad::failure_of("P_KeyTable", reply)));
                }
                Keys& keys = tables[end];
                for (uint32_t i = 0; i < kKeysPerBlock && block * kKeysPerBlock + i < capacity; ++i) {
                    if ((reply.word(i) & ~kFullMember) != 0) keys.insert(reply.word(i));
                }
                if ((block + 1) * kKeysPerBlock < capacity) read_block(end, block + 1, capacity);
            });
    }

    mad::Window& window_;
    const Topology& topology_;
};

// A full member's key does all that the limited one does.
std::string keys_only_in(const Keys& these, const Keys& others) {
    std::vector<std::string> names;
    for (const uint16_t key : these) {
        if (!others.contains(key) && !others.contains(key | kFullMember)) names.push_back("0x" + hex(key, 4));
    }
    return join(names, ", ");
}

}  // namespace

void check_partitions(mad::Window& window, const Topology& topology, Report& report) {
    KeyReader reader(window, topology);
    reader.read();
    report.add_gaps(Severity::kUnknown, topology, reader.gaps, "its partitions were not checked: ");

    // A subnet manager that does not enforce partitions leaves all switch ports with the default key. That is
    // one finding.
    Findings untouched;
    for (const auto& [end, switch_keys] : reader.tables) {
        const auto adapter = reader.tables.find(*topology.port(end).peer);
        if (!topology.node(end).is_switch() || adapter == reader.tables.end()) continue;
        const std::string blocked = keys_only_in(adapter->second, switch_keys);
        const std::string surplus = keys_only_in(switch_keys, adapter->second);
        if (blocked.empty() && surplus.empty()) continue;
        const bool is_enforced = topology.port(end).info->enforces_partitions;
        Finding finding{
            is_enforced && !blocked.empty() ? Severity::kCritical : Severity::kWarning,
            {},
            topology.place_of(end),
            cat("the P_Key tables disagree", blocked.empty() ? "" : "; only the adapter has " + blocked,
                surplus.empty() ? "" : "; only the switch port has " + surplus,
                is_enforced ? "" : "; the port does not enforce them"),
            "Check the subnet manager's partition file and part_enforce, and make it sweep."};
        const bool is_untouched = !is_enforced && (switch_keys.empty() || switch_keys == Keys{0xffff});
        is_untouched ? untouched.push_back(std::move(finding))
                     : report.add(Check::kPartition, std::move(finding));
    }
    if (untouched.size() > 1)
        append(untouched.front().message, "; nor do ", untouched.size() - 1,
               " more that lack their adapters' keys");
    if (!untouched.empty()) report.add(Check::kPartition, std::move(untouched.front()));
}

}  // namespace rdmastat::fabric
