#include "output/fabric/counters.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "base/saving.h"
#include "base/text.h"
#include "commands/fabric/session.h"
#include "commands/families.h"
#include "commands/judging.h"
#include "counters/totals.h"
#include "fabric/compare/topology_changes.h"
#include "fabric/hardware/cables.h"
#include "fabric/routing/link_loads.h"
#include "files/fabric/fabric_file.h"
#include "files/fabric/fabric_snapshot_file.h"
#include "mad/port_registers.h"
#include "output/fabric/csv.h"

namespace rdmastat::commands {
namespace {

using fabric::End;
using fabric::PortCounters;

constexpr Word kPerVl{{.keyword = "per-vl", .summary = "Add traffic and waiting by virtual lane."}};
constexpr Word kPerSl{{.keyword = "per-sl", .summary = "Add data by service level."}};
constexpr Word kExtendedSpeeds{{.keyword = "extended-speeds", .summary = "Add block errors and FEC."}};
constexpr Word kPerLane{{.keyword = "per-lane", .summary = "Add those for each physical lane."}};
constexpr Word kErrorDetails{
    {.keyword = "error-details", .summary = "Add the reasons for discards and receive errors."}};
constexpr Word kRetransmissions{
    {.keyword = "retransmissions", .summary = "Add what links send again. Only Mellanox's nodes tell."}};
constexpr Word kSaveCables{
    {.keyword = "cables", .summary = "Add bit error rates, modules, fans and serials."}};
constexpr Word kSaveTables{{.keyword = "tables", .summary = "Add the forwarding and partition tables."}};
constexpr Parameter<uint32_t> kBusiest{
    {.keyword = "busiest", .value = "N", .summary = "Only the N fullest links."}, cli::parse_number<1>};
constexpr Word kOnlyErrors{{.keyword = "errors", .summary = "Only ports with errors, or whose errors rose."}};

constexpr std::pair<const Word*, unsigned> kGroupWords[] = {
    {&kPerVl, mad::kPerVl},
    {&kPerSl, mad::kPerSl},
    {&kExtendedSpeeds, mad::kExtendedSpeeds},
    {&kPerLane, mad::kExtendedSpeeds | mad::kPerLane},
    {&kErrorDetails, mad::kErrorDetails},
    {&kRetransmissions, mad::kRetransmissions},
    {&kAll, mad::kAllGroups},
};

unsigned groups_of(const Arguments& arguments) {
    unsigned groups = mad::kBasicGroups;
    for (const auto& [word, bits] : kGroupWords) groups |= arguments.has(*word) ? bits : 0;
    return groups;
}

void report_omissions(Context& context, const Arguments& arguments, FabricSession& session,
                      const fabric::Sweep& sweep) {
    session.report(session.gaps_for_target());
    session.report(gaps_in(session.topology(), sweep.ports));

    unsigned given = 0;
    for (const mad::CounterField* field : sweep.given_fields()) given |= field->group;
    for (const auto& [word, bits] : kGroupWords) {
        if (arguments.has(*word) && (given & bits) == 0)
            context.notify(cat("no port gave ", word->keyword, " counters"));
    }
}

void report_unprecedented(Context& context, const Arguments& arguments, const std::vector<CounterKey>& keys) {
    if (keys.empty()) return;
    const std::string text =
        fabric::unprecedented_text(keys) + "; 'fabric snapshot FILE all' saves every group";
    // An older snapshot of 'all' has neither of these groups. No error goes unseen without them.
    const bool is_harmless = std::ranges::all_of(keys, [&](const CounterKey& key) {
        return key.is_part() ? !arguments.has(kErrorDetails)
                             : std::ranges::count(mad::kRetransmissionCounters, key.name) > 0 &&
                                   !arguments.has(kRetransmissions);
    });
    is_harmless ? context.notify(text) : context.report(text);
}

// Each link once, by its busier end. Where a counter is saturated or was reset the link may be the busiest of
// all, so it comes first.
void keep_busiest(output::FabricPorts& ports, const fabric::Sweep& sweep, const fabric::Baseline& baseline,
                  size_t count) {
    std::set<End> peers;
    std::vector<fabric::RankedLink> links;
    for (const PortCounters* port : std::exchange(ports, {})) {
        if (peers.contains(port->end)) continue;
        peers.insert(sweep.topology->port(port->end).peer.value_or(port->end));
        const fabric::LinkLoad load = load_of(sweep, baseline, port->end);
        if (load.here || load.at_peer)
            links.push_back(
                {load.busier_end.value_or(load.end), load.busier_end ? load.utilisation : HUGE_VAL});
    }
    for (const End end : highest_of(std::move(links), count)) ports.push_back(sweep.find(end));
}

// A port that was not read may have some.
bool may_have_errors(const PortCounters& port, const fabric::Baseline* baseline) {
    if (baseline == nullptr) {
        return !port.failure.empty() || std::ranges::any_of(port.readings(), [](const Reading& reading) {
            return is_error(reading.kind()) && reading.value > 0;
        });
    }
    const std::optional<Difference> difference = baseline->difference_of(port);
    return !difference || total_errors(*difference).value_or(Amount{}).is_news();
}

void print_sweep(Context& context, const Arguments& arguments, const fabric::Sweep& sweep,
                 const fabric::Baseline* baseline) {
    const fabric::Topology& topology = *sweep.topology;
    output::FabricPorts ports;
    for (const PortCounters& port : sweep.ports) ports.push_back(&port);
    const bool in_full =
        ports.size() == 1 || context.format().details || groups_of(arguments) != mad::kBasicGroups;
    if (arguments.has(kOnlyErrors)) {
        // Not every agent or file gives the counters of a port that is down.
        std::erase_if(ports, [&](const PortCounters* port) {
            return sweep.ports.size() > 1 && !topology.port(port->end).is_linked() &&
                   (baseline != nullptr ? !baseline->difference_of(*port) : port->empty());
        });
        const size_t judged = ports.size();
        std::erase_if(ports, [&](const PortCounters* port) { return !may_have_errors(*port, baseline); });
        if (ports.empty() && !context.format().json && !context.format().csv)
            return context.out.write(
                cat("No errors", baseline != nullptr ? " rose" : "", " on ", plural(judged, "port"), ".\n"));
    }
    if (baseline != nullptr && arguments.has(kBusiest))
        keep_busiest(ports, sweep, *baseline, *arguments.get(kBusiest));

    const output::FabricChanges changes{sweep, baseline, arguments.has(kBusiest)};
    if (context.format().csv) return write_counters_csv(context.out, changes, ports);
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
    std::optional<fabric::Sweep> before;
    fabric::NameMap names = name_map_of(context);
    if (arguments.has(kSince)) before = files::load_counters(*arguments.get(kSince), names);

    FabricSession session(context, arguments, std::move(names));
    if (const auto& file = session.file()) file->require(file->sweep.has_counters(), "counters");
    if (session.is_period() || (session.file() && !before && arguments.has(kBusiest)))
        before = session.file()->earlier;
    if (session.file() && (arguments.has(kInterval) || (!before && arguments.has(kBusiest))))
        throw Error("one file shows no rates; add 'since OLDER', or for a recording 'from TIME'");
    // A port that is down keeps the errors that took its link down.
    const bool with_down_ports = arguments.has(kOnlyErrors);
    std::vector<End> ports;
    const auto find = [&] {
        return ports = session.find_ports(arguments, with_down_ports ? FabricSession::Ports::kCounting
                                                                     : FabricSession::Ports::kLinked);
    };
    const fabric::Sweeper::Plan plan{.groups = groups_of(arguments), .with_ticks = true};
    fabric::Sweep sweep = session.source().read_counters(find(), plan);
    if (!before && (arguments.has(kInterval) || arguments.has(kBusiest))) {
        before = std::move(sweep);
        context.machine.clock().sleep_until(before->uptime +
                                            arguments.get(kInterval).value_or(kDefaultInterval));
        sweep = session.live().sweep_again(*before, plan, {}, find);
    }
    std::optional<fabric::Baseline> baseline;
    if (before) baseline.emplace(*before, sweep);
    print_sweep(context, arguments, sweep, baseline ? &*baseline : nullptr);

    report_omissions(context, arguments, session, sweep);
    if (!baseline) return;
    session.report(baseline->gaps(
        [](const mad::CounterField& field) { return field.is_basic() || is_error(field.key.kind()); }));
    report_unprecedented(context, arguments, baseline->unprecedented());
    const fabric::TopologyChanges changes(*before->topology, session.topology());
    const auto is_asked_for = [&](End end) {
        const std::optional<End> same = changes.later(end);
        return !arguments.has(kTarget) ||
               (ports.size() > 1 && same && std::ranges::count(ports, same->node, &End::node) > 0);
    };
    for (const End end : changes.lost_links()) {
        if (is_asked_for(end) || is_asked_for(before->topology->port(end).peer.value_or(end)))
            context.report(before->topology->place_of(end).text() + ": this link has gone");
    }
}

void snapshot_fabric(Context& context, const Arguments& arguments) {
    const std::string path = *arguments.get(kFile);
    if (path != "-") require_savable(path);
    FabricSession session(context, arguments);
    const std::vector<End> ports = session.find_ports(arguments, FabricSession::Ports::kCounting);
    // A port that is down is kept for its errors. Its lanes and levels would take seven queries more.
    const auto groups_at = [&](End end) {
        const unsigned groups = groups_of(arguments);
        return session.topology().port(end).is_linked() ? groups : groups & ~(mad::kPerVl | mad::kPerSl);
    };
    fabric::Sweep sweep = session.source().read_counters(
        ports, {.groups = groups_of(arguments), .groups_at = groups_at, .with_ticks = true});
    const bool with_cables = arguments.has(kSaveCables) || arguments.has(kAll);
    sweep.survey = session.source().read_survey(sweep, ends_of_cables(session.topology(), ports),
                                                with_cables ? fabric::kHardwareTopics | fabric::kCableTopics
                                                            : fabric::kFirmware | fabric::kTemperatures);
    constexpr unsigned kEveryTable =
        fabric::kForwardingTables | fabric::kLaneTables | fabric::kPartitionTables;
    const fabric::Tables tables = session.source().read_tables(
        fabric::kManagers | (arguments.has(kSaveTables) || arguments.has(kAll) ? kEveryTable : 0U));
    save_or_print(context, path, files::fabric_snapshot_text(sweep, tables));
    report_omissions(context, arguments, session, sweep);
    session.report(tables.forwarding_gaps);
    session.report(tables.partition_gaps);
    if (with_cables) session.report(sweep.survey, arguments.has(kSaveCables) ? ~0U : 0);
}

constexpr Slot kCounterSlots[] = {
    {&kTarget},
    {&kTargetPort},
    {&kOnlyErrors},
    {&kInterval, Use::kOptional, "Show rates over this time, and not the totals."},
    {&kSince, Use::kOptional, "Show rates since this snapshot."},
    {&kBusiest},
    {&kErrorDetails},
    {&kRetransmissions},
    {&kPerVl},
    {&kPerSl},
    {&kExtendedSpeeds},
    {&kPerLane},
    {&kAll},
    {&kFrom},
    {&kAt},
    kStartSlot,
    kEndSlot,
    {&kVia}};
constexpr Slot kFabricSnapshotSlots[] = {
    {&kFile, Use::kRequired},
    {&kAll, Use::kOptional, "Add every group of counters, the cables and the tables."},
    {&kSaveCables},
    {&kSaveTables},
    {&kErrorDetails},
    {&kRetransmissions},
    {&kPerVl},
    {&kPerSl},
    {&kExtendedSpeeds},
    {&kPerLane},
    {&kFrom},
    {&kAt},
    {&kVia}};

constexpr Command kFabricCountersCommands[] = {
    {{"fabric counters", kCounterSlots, &kFabric, "Show the counters or rates of switches and hosts.",
      "fabric counters interval 5 busiest 10", kEntersFabric | kTakesCsv},
     counters},
    {{"fabric snapshot", kFabricSnapshotSlots, &kFabric, "Save the fabric's topology and counters.",
      "fabric snapshot monday.json", kEntersFabric},
     snapshot_fabric},
};

}  // namespace

std::span<const Command> fabric_counters_commands() { return kFabricCountersCommands; }

}  // namespace rdmastat::commands
