#include <algorithm>

#include "base/text.h"
#include "fabric/checks/checks.h"

namespace rdmastat::fabric {
namespace {

// A full member's key does all that the limited one does.
std::string keys_only_in(const PartitionKeys& these, const PartitionKeys& others) {
    std::vector<std::string> names;
    for (const uint16_t key : these) {
        if (!others.contains(key) && !others.contains(key | kFullMember)) names.push_back(pkey_text(key));
    }
    return join(names, ", ");
}

}  // namespace

void check_partitions(const Evidence& evidence, Report& report) {
    const Topology& topology = evidence.topology();
    const PartitionTables& tables = evidence.tables.partitions.value();

    // A subnet manager that does not enforce partitions leaves all switch ports with the default key. That is
    // one finding.
    Findings untouched;
    for (const auto& [end, switch_keys] : tables) {
        const auto adapter = tables.find(*topology.port(end).peer);
        if (!topology.node(end).is_switch() || adapter == tables.end()) continue;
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
        const bool is_untouched =
            !is_enforced && (switch_keys.empty() || switch_keys == PartitionKeys{0xffff});
        is_untouched ? untouched.push_back(std::move(finding)) : report.add(std::move(finding));
    }
    if (untouched.size() > 1)
        append(untouched.front().message, "; nor do ", untouched.size() - 1,
               " more that lack their adapters' keys");
    if (!untouched.empty()) report.add(std::move(untouched.front()));
}

}  // namespace rdmastat::fabric
