#include "output/fabric/counters.h"

#include <algorithm>

#include "base/saving.h"
#include "base/text.h"
#include "commands/fabric/session.h"
#include "commands/families.h"
#include "commands/judging.h"
#include "counters/totals.h"
#include "files/fabric_snapshot_file.h"

namespace rdmastat::commands {
namespace {

using fabric::End;
using fabric::PortCounters;

constexpr Word kPerVl{{.keyword = "per-vl", .summary = "Add traffic and waiting by virtual lane."}};
constexpr Word kPerSl{{.keyword = "per-sl", .summary = "Add data by service level."}};
constexpr Word kExtendedSpeeds{{.keyword = "extended-speeds", .summary = "Add block errors and FEC."}};
constexpr Word kPerLane{{.keyword = "per-lane", .summary = "Add those for each physical lane."}};
constexpr Parameter<uint32_t> kBusiest{
    {.keyword = "busiest", .value = "N", .summary = "Only the N fullest links."}, cli::parse_number<1>};

constexpr std::pair<const Word*, unsigned> kGroupWords[] = {
    {&kPerVl, mad::kPerVl},
    {&kPerSl, mad::kPerSl},
    {&kExtendedSpeeds, mad::kExtendedSpeeds},
    {&kPerLane, mad::kExtendedSpeeds | mad::kPerLane},
    {&kAll, mad::kAllGroups},
};

unsigned groups_of(const Arguments& arguments) {
    unsigned groups = mad::kBasicGroups;
    for (const auto& [word, bits] : kGroupWords) groups |= arguments.has(*word) ? bits : 0;
    return groups;
}

void report_omissions(Context& context, const Arguments& arguments, FabricSession& session,
                      const fabric::Sweep& sweep) {
    session.report(session.gaps_for(arguments));
    session.report(gaps_in(session.topology(), sweep.ports));

    unsigned given = 0;
    for (const mad::CounterField* field : sweep.given_fields()) given |= field->group;
    for (const auto& [word, bits] : kGroupWords) {
        if (arguments.has(*word) && (given & bits) == 0)
            context.notify(cat("no port gave ", word->keyword, " counters"));
    }
}

// Each link once, by its busier direction. Where a counter is saturated or was reset the link may be the
// busiest of all, so it comes first.
void keep_busiest(output::FabricPorts& ports, const fabric::Topology& topology,
                  const fabric::Baseline& baseline, size_t count) {
    std::map<End, std::pair<double, const PortCounters*>> links;
    for (const PortCounters* port : ports) {
        const std::optional<Difference> difference = baseline.difference_of(*port);
        if (!difference) continue;
        const std::optional<double> sent = rate_of(*difference, Role::kTxBytes);
        const std::optional<double> received = rate_of(*difference, Role::kRxBytes);
        constexpr double kUnknown = std::numeric_limits<double>::infinity();
        const std::pair entry(std::max(sent.value_or(kUnknown), received.value_or(kUnknown)), port);
        auto& known =
            links.try_emplace(std::min(port->end, topology.port(port->end).peer.value_or(port->end)), entry)
                .first->second;
        // The other end may know what this one does not.
        if (entry.first != kUnknown && (known.first == kUnknown || entry.first > known.first)) known = entry;
    }
    std::vector<std::pair<double, const PortCounters*>> ranking;
    ranking.reserve(links.size());
    for (const auto& [link, entry] : links) ranking.push_back(entry);
    std::ranges::stable_sort(ranking, std::greater{}, [](const auto& entry) { return entry.first; });
    ports.clear();
    for (size_t i = 0; i < std::min(count, ranking.size()); ++i) ports.push_back(ranking[i].second);
}

void print_sweep(Context& context, const Arguments& arguments, const fabric::Sweep& sweep,
                 const fabric::Baseline* baseline) {
    const fabric::Topology& topology = *sweep.topology;
    output::FabricPorts ports;
    for (const PortCounters& port : sweep.ports) ports.push_back(&port);
    const bool in_full =
        ports.size() == 1 || context.format().details || groups_of(arguments) != mad::kBasicGroups;
    if (baseline != nullptr && arguments.has(kBusiest))
        keep_busiest(ports, topology, *baseline, *arguments.get(kBusiest));

    const output::FabricChanges changes{sweep, baseline, arguments.has(kBusiest)};
    if (context.format().json) {
        return context.print_json(ports, [&](const PortCounters* port) {
            return baseline != nullptr ? output::fabric_change_json(changes, *port)
                                       : output::fabric_counters_json(topology, *port);
        });
    }
    if (baseline != nullptr) return output::write_fabric_changes(context.out, changes, ports, in_full);
    output::write_fabric_counters(context.out, topology, ports, in_full);
}

void counters(Context& context, const Arguments& arguments) {
    if (arguments.has(kInterval) && arguments.has(kSince)) throw Error("choose one of interval and since");
    std::optional<fabric::Sweep> before;
    if (arguments.has(kSince)) before = files::load_fabric_snapshot(*arguments.get(kSince));

    FabricSession session(context, arguments);
    const std::vector<End> ports = session.ports_of(arguments);
    if (!before && (arguments.has(kInterval) || arguments.has(kBusiest))) {
        before = session.sweep(ports, groups_of(arguments));
        context.machine.clock().sleep_until(before->uptime +
                                            arguments.get(kInterval).value_or(kDefaultInterval));
    }
    const fabric::Sweep sweep = session.sweep(ports, groups_of(arguments));
    std::optional<fabric::Baseline> baseline;
    if (before) baseline.emplace(*before, sweep);
    print_sweep(context, arguments, sweep, baseline ? &*baseline : nullptr);

    report_omissions(context, arguments, session, sweep);
    if (!baseline) return;
    session.report(baseline->gaps(
        [](const mad::CounterField& field) { return field.is_basic() || is_error(field.key.kind()); }));
    if (!baseline->unprecedented().empty())
        context.report(fabric::unprecedented_text(baseline->unprecedented()) +
                       "; 'fabric snapshot FILE all' saves every group");
    const fabric::NodeIndex nodes(session.topology());
    const auto is_asked_for = [&](End end) {
        const std::optional<End> same = nodes.find(*before->topology, end);
        return !arguments.has(kTarget) || (ports.size() > 1 && same && same->node == ports.front().node);
    };
    for (const End end : lost_links(*before->topology, session.topology())) {
        if (is_asked_for(end) || is_asked_for(before->topology->port(end).peer.value_or(end)))
            context.report(before->topology->place_of(end).text() + ": this link has gone");
    }
}

void snapshot_fabric(Context& context, const Arguments& arguments) {
    const std::string path = *arguments.get(kFile);
    if (path != "-") require_savable(path);
    FabricSession session(context, arguments);
    const fabric::Sweep sweep = session.sweep(session.topology().linked_ports(), groups_of(arguments));
    save_or_print(context, path, files::fabric_snapshot_text(sweep));
    report_omissions(context, arguments, session, sweep);
}

constexpr Slot kCounterSlots[] = {
    {&kTarget},
    {&kTargetPort},
    {&kInterval, Use::kOptional, "Show rates over this time, and not the totals."},
    {&kSince, Use::kOptional, "Show rates since this snapshot."},
    {&kBusiest},
    {&kPerVl},
    {&kPerSl},
    {&kExtendedSpeeds},
    {&kPerLane},
    {&kAll},
    {&kVia}};
constexpr Slot kFabricSnapshotSlots[] = {
    {&kFile, Use::kRequired}, {&kPerVl}, {&kPerSl}, {&kExtendedSpeeds}, {&kPerLane}, {&kAll}, {&kVia}};

constexpr Command kFabricCountersCommands[] = {
    {{"fabric counters", kCounterSlots, &kFabric, "Show the counters or rates of switches and hosts.",
      "fabric counters interval 5 busiest 10", kEntersFabric},
     counters},
    {{"fabric snapshot", kFabricSnapshotSlots, &kFabric, "Save the fabric's topology and counters.",
      "fabric snapshot monday.json", kEntersFabric},
     snapshot_fabric},
};

}  // namespace

std::span<const Command> fabric_counters_commands() { return kFabricCountersCommands; }

}  // namespace rdmastat::commands
