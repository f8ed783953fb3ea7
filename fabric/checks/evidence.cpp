#include "fabric/checks/evidence.h"

#include <algorithm>

#include "fabric/addresses.h"
#include "fabric/checks/credit_loops.h"

namespace rdmastat::fabric {
namespace {

Gaps ports_without_own_lid(const Topology& topology) {
    const Addresses addresses(topology);
    Gaps gaps;
    for (const End end : topology.addressed_ports()) {
        if (const std::optional<std::string> obstacle = addresses.obstacle_for(end))
            gaps.push_back({end, *obstacle});
    }
    return gaps;
}

}  // namespace

Tables read_needed_tables(mad::Window& window, const Topology& topology, unsigned needs) {
    Tables tables;
    if ((needs & (kManagers | kFilesToSave)) != 0) tables.managers = read_managers(window, topology);
    if ((needs & kForwardingTables) != 0) {
        tables.forwarding = read_tables(window, topology, topology.switches(), tables.forwarding_gaps);
        if ((needs & kFilesToSave) != 0 ||
            ((needs & kLaneTables) != 0 && has_cycle_on_one_lane(topology, *tables.forwarding)))
            tables.lanes = read_lane_tables(window, topology);
    }
    if ((needs & kPartitionTables) != 0)
        tables.partitions = read_partitions(window, topology, tables.partition_gaps);
    return tables;
}

void add_tables(Tables tables, Evidence& evidence) {
    evidence.shortfalls = {
        {kCounters, "its counters were not checked: ", gaps_in(evidence.topology(), evidence.sweep.ports)},
        {kSurvey, "its hardware was not checked: ", evidence.sweep.survey.gaps}};
    if (tables.forwarding) {
        evidence.shortfalls.push_back({kForwardingTables, "the routes to it were not checked: ",
                                       ports_without_own_lid(evidence.topology())});
        evidence.shortfalls.push_back(
            {kForwardingTables, "its routes were not checked: ", tables.forwarding_gaps});
    }
    evidence.shortfalls.push_back(
        {kPartitionTables, "its partitions were not checked: ", tables.partition_gaps});
    if (!tables.managers) tables.managers = std::move(evidence.tables.managers);
    evidence.tables = std::move(tables);
}

void gather(mad::Window& window, unsigned needs, Evidence& evidence) {
    const Topology& topology = evidence.topology();
    evidence.local_fault.reset();
    add_tables(read_needed_tables(window, topology, needs), evidence);
    if ((needs & kFilesToSave) != 0) {
        Gaps gaps;
        evidence.switches = read_switches(window, topology, topology.switches(), gaps);
        evidence.shortfalls.push_back({kFilesToSave, "it was not saved in full: ", std::move(gaps)});
        if ((needs & kForwardingTables) != 0)
            evidence.multicast = read_multicast_tables(window, topology, evidence.switches);
    }

    const auto has_gaps = [](const Shortfall& shortfall) { return !shortfall.gaps.empty(); };
    if (!topology.gaps.empty() || std::ranges::any_of(evidence.shortfalls, has_gaps) ||
        window.was_cut_off() || (topology.nodes.size() == 1 && !topology.nodes.front().is_switch()))
        evidence.local_fault = find_local_fault(window);
    if ((needs & kRepeats) != 0 && !evidence.local_fault) evidence.repeats = trace_repeats(window, topology);
}

unsigned groups_for(unsigned needs, const CounterRules& rules, bool has_two_samples) {
    if ((needs & kCounters) == 0) return 0;
    // Where the errors stood at 0, only the traffic shows a reset.
    unsigned groups = has_two_samples ? mad::kBasicGroups : unsigned{mad::kErrors};
    for (const mad::CounterField& field : mad::counter_fields()) {
        const auto names_it = [&](const Limit& limit) {
            return !limit.is_for_all() && limit.names(field.key);
        };
        if (std::ranges::any_of(rules.thresholds, names_it) || std::ranges::any_of(rules.increases, names_it))
            groups |= field.group;
    }
    return (groups & mad::kPerLane) != 0 ? groups | mad::kExtendedSpeeds : groups;
}

}  // namespace rdmastat::fabric
