#include "fabric/saved_fabric.h"

#include <algorithm>
#include <tuple>

#include "base/error.h"
#include "base/text.h"

namespace rdmastat::fabric {

void SavedFabric::require(bool has_it, std::string_view what) const {
    if (!has_it) throw Error(cat(name, " holds no ", what, "; 'fabric snapshot FILE all' saves them"));
}

// If the file has no counters at all, none is a failure.
Sweep SavedFabric::read_counters(const std::vector<End>& ports, const Sweeper::Plan& plan) {
    const bool has_any = sweep.has_counters();
    Sweep part{sweep.origin, sweep.uptime, sweep.topology, {}, plan.groups};
    if (plan.groups == 0) return part;
    for (const End end : ports) {
        PortCounters& port = part.ports.emplace_back(end);
        const PortCounters* saved = sweep.find(end);
        if (saved == nullptr) {
            if (has_any) port.failure = "the file has no counters of it";
            continue;
        }
        port.uptime = saved->uptime;
        port.failure = saved->failure;
        port.tick = saved->tick;
        for (size_t i = 0; i < saved->fields().size(); ++i) {
            if ((mad::counter_fields()[saved->fields()[i]].group & plan.groups) != 0)
                port.set(saved->fields()[i], saved->values()[i]);
        }
        port.shrink();
    }
    return part;
}

Survey SavedFabric::read_survey(const Sweep& /*counters*/, std::vector<End> ports, unsigned topics) {
    Survey survey;
    if ((topics & kModules) != 0) survey.remark_on_modules = sweep.survey.remark_on_modules;
    for (const End end : ports) {
        if (topology().node(end).is_aggregation_node()) continue;
        unsigned given = topology().node(end).is_switch() ? 0U : kFans | kSerials;
        if (const Hardware* hardware = sweep.survey.hardware_of(end.node))
            given |= (survey.nodes[end.node] = *hardware).topics();
        if (const PortSignal* signal = sweep.survey.signal_at(end);
            signal != nullptr && (topics & kCableTopics) != 0)
            given |= (survey.ports[end] = *signal).topics();
        // A port that is down need not have a cable.
        if (!topology().port(end).is_linked() && ports.size() > 1) given |= kCableTopics | kLinkHistory;
        if ((topics & ~given) != 0) survey.skipped[{SkipReason::kFile, end.node}] |= topics & ~given;
    }
    std::ranges::copy_if(sweep.survey.gaps, std::back_inserter(survey.gaps), [&](const Gap& gap) {
        return survey.skipped.contains({SkipReason::kFile, gap.where.node});
    });
    return survey;
}

Tables SavedFabric::read_tables(unsigned needs) {
    Tables part;
    part.managers = tables.managers;
    if ((needs & kForwardingTables) != 0)
        std::tie(part.forwarding, part.lanes, part.forwarding_gaps) =
            std::tie(tables.forwarding, tables.lanes, tables.forwarding_gaps);
    if ((needs & kPartitionTables) != 0)
        std::tie(part.partitions, part.partition_gaps) = std::tie(tables.partitions, tables.partition_gaps);
    return part;
}

PartitionTables SavedFabric::read_partitions(const std::vector<End>& adapter_ports, Gaps& gaps) {
    PartitionTables part = tables.partitions.value_or(PartitionTables{});
    const auto is_wanted = [&](End end) { return std::ranges::count(adapter_ports, end) > 0; };
    std::erase_if(part, [&](const auto& entry) { return !is_wanted(entry.first); });
    std::ranges::copy_if(tables.partition_gaps, std::back_inserter(gaps), is_wanted, &Gap::where);
    return part;
}

TableSource SavedFabric::forwarding() {
    require(tables.forwarding.has_value(), "forwarding tables");
    return [this](const std::vector<uint32_t>& switches, Gaps& gaps, const std::vector<uint16_t>&) {
        ForwardingTables part(tables.forwarding->size());
        for (const uint32_t node : switches) part[node] = (*tables.forwarding)[node];
        std::ranges::copy_if(tables.forwarding_gaps, std::back_inserter(gaps), [&](const Gap& gap) {
            return std::ranges::count(switches, gap.where.node) > 0;
        });
        return part;
    };
}

}  // namespace rdmastat::fabric
