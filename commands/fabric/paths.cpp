#include "output/fabric/paths.h"

#include <algorithm>
#include <set>

#include "base/printable.h"
#include "base/process/signals.h"
#include "base/text.h"
#include "commands/fabric/session.h"
#include "commands/families.h"
#include "fabric/addresses.h"
#include "output/numbers.h"

namespace rdmastat::commands {
namespace {

using fabric::End;
using fabric::Topology;

constexpr Parameter<std::string> kSwitch{{.value = "SWITCH", .summary = "A LID, GUID or name."},
                                         parse_target};
constexpr Parameter<std::string> kSource{
    {.value = "SRC", .summary = "Where the route starts: a LID, GUID or name."}, parse_target};
constexpr Parameter<std::string> kDestination{{.value = "DST", .summary = "Where it ends."}, parse_target};

End locate(const Topology& topology, const std::string& text) {
    return address_of(topology, find_target(topology, text));
}

// With an LMC a port has several LIDs, each with its own route, so one that was typed is kept.
uint16_t lid_for(const Topology& topology, End end, const std::string& text) {
    const fabric::Addresses addresses(topology);
    if (const std::optional<std::string> obstacle = addresses.obstacle_for(end))
        throw Error(cat(topology.node(end).label(), ": ", *obstacle));
    const uint16_t typed = to_decimal_or_hex<uint16_t>(text).value_or(0);
    return std::ranges::count(addresses.owners_of(typed), end) > 0 ? typed : *topology.lid_of(end);
}

void routes(Context& context, const Arguments& arguments) {
    FabricSession session(context, arguments);
    const std::string text = *arguments.get(kSwitch);
    // By LID, only those in the table are asked who they are. The others can be found only by a discovery.
    fabric::PartialDiscovery* partial = nullptr;
    if (const std::optional<uint16_t> lid = fabric::lid_in(text); lid && !session.file()) {
        partial = &session.live().start_partial_discovery();
        if (!partial->walk_to(*lid)) partial = nullptr;
    }
    const Topology& topology = partial != nullptr ? session.topology() : session.discover();
    const End end = locate(topology, text);
    if (!topology.node(end).is_switch()) throw Error(topology.node(end).label() + " is not a switch");
    fabric::Gaps gaps;
    const std::optional<fabric::ForwardingTable> table =
        session.source().forwarding()({end.node}, gaps, {})[end.node];
    if (!table) throw Error(cat(topology.node(end).label(), ": ", gaps.front().message));
    if (partial != nullptr) {
        std::vector<uint16_t> lids;
        std::set<End> ways;
        const auto past = static_cast<uint16_t>(table->ports.size());
        for (uint16_t lid = 1; lid < past; ++lid) {
            if (table->port_for(lid) >= topology.node(end).ports.size()) continue;
            lids.push_back(lid);
            ways.insert({end.node, table->port_for(lid)});
        }
        partial->visit_all(lids);
        partial->open({ways.begin(), ways.end()});
        session.live().name_nodes();
    }

    const fabric::Addresses addresses(topology);
    std::vector<output::RouteEntry> entries;
    for (uint16_t lid = 1; lid <= addresses.highest() || lid < table->ports.size(); ++lid) {
        const std::vector<End>& owners = addresses.owners_of(lid);
        if (!owners.empty() || table->port_for(lid) != fabric::kNoPort)
            entries.push_back({lid,
                               owners.size() == 1 ? std::optional(owners.front()) : std::nullopt,
                               {end.node, table->port_for(lid)}});
    }
    if (!context.format().json) return context.out.write(output::routes_text(topology, entries));
    context.print_json(entries, std::bind_front(output::route_json, std::cref(topology)));
}

std::optional<fabric::Trace> trace_by_lids(FabricSession& session, std::optional<uint16_t> from,
                                           std::optional<uint16_t> to) {
    if (!from || !to || session.file()) return std::nullopt;
    fabric::PartialDiscovery& partial = session.live().start_partial_discovery();
    const std::optional<End> source = partial.walk_to(*from);
    if (!source) return std::nullopt;
    fabric::Trace way = fabric::trace(session.source().forwarding(), session.topology(), *source, *to,
                                      [&](End out) { partial.open({out}); });
    session.live().name_nodes();
    return way;
}

fabric::Trace trace_by_names(FabricSession& session, const std::string& from, const std::string& to) {
    const Topology& topology = session.discover();
    const End source = locate(topology, from);
    return fabric::trace(session.source().forwarding(), topology, source,
                         lid_for(topology, locate(topology, to), to), [](End) {});
}

// The forwarding tables lead there all the same, but each end drops the other's packets.
void compare_partitions(Context& context, FabricSession& session, const fabric::Trace& way) {
    if (!way.failure.empty() || way.hops.size() < 2) return;
    const Topology& topology = session.topology();
    const End from{way.hops.front().node, way.hops.front().out.value_or(0)};
    const End to{way.hops.back().node, way.hops.back().in.value_or(0)};
    if (topology.node(from).is_switch() || topology.node(to).is_switch()) return;
    if (const auto& file = session.file(); file && !file->tables.partitions)
        return context.notify(file->name + " has no partitions, so the two ends may share none");
    fabric::Gaps gaps;
    const fabric::PartitionTables keys = session.source().read_partitions({from, to}, gaps);
    session.report(gaps);
    if (keys.size() < 2 || fabric::share_a_partition(keys.at(from), keys.at(to))) return;
    context.report(cat("no packet gets through, since the two share no partition with a full member: ",
                       topology.name_of(from), " is in ", fabric::partitions_text(keys.at(from)), "; ",
                       topology.name_of(to), " in ", fabric::partitions_text(keys.at(to))));
}

void trace(Context& context, const Arguments& arguments) {
    FabricSession session(context, arguments);
    const std::string from = *arguments.get(kSource);
    const std::string to = *arguments.get(kDestination);
    const std::optional<fabric::Trace> quick =
        trace_by_lids(session, fabric::lid_in(from), fabric::lid_in(to));
    const fabric::Trace way = quick ? *quick : trace_by_names(session, from, to);
    const Topology& topology = session.topology();

    std::vector<End> ends;
    for (const fabric::Hop& hop : way.hops) {
        for (const std::optional<uint8_t> port : {hop.in, hop.out}) {
            if (port) ends.push_back({hop.node, *port});
        }
    }
    const std::vector<fabric::PortCounters> ports =
        session.source().read_counters(ends, {mad::kErrors}).ports;
    if (!way.failure.empty()) context.report(way.failure);
    session.report(gaps_in(topology, ports));
    compare_partitions(context, session, way);
    if (!context.format().json)
        return context.out.write(
            cat(output::trace_text(topology, way.hops, ports), output::kStaticRoutesOnly));
    context.print_json(way.hops,
                       [&](const fabric::Hop& hop) { return output::hop_json(topology, hop, ports); });
}

// By LID, so that the forwarding tables are tried too.
void ping(Context& context, const Arguments& arguments) {
    constexpr uint32_t kDefaultCount = 3;
    FabricSession session(context, arguments);
    const std::vector<End> found = session.find_ports(arguments, FabricSession::Ports::kNone);
    const Topology& topology = session.topology();
    const End end = found.size() == 1 ? found.front() : locate(topology, *arguments.get(kTarget));
    const mad::Query query{.attribute = &mad::kNodeInfo,
                           .route = mad::Route(lid_for(topology, end, *arguments.get(kTarget))),
                           .may_retry = false};
    const uint32_t count = arguments.get(kCount).value_or(kDefaultCount);
    session.live().window().on_progress = nullptr;

    const HeldSignals signals;
    Clock& clock = context.machine.clock();
    Ticker ticker(clock, arguments.get(kInterval).value_or(kDefaultInterval));
    output::RoundTrips trips;
    do {
        const Nanoseconds start = clock.uptime();
        const mad::Reply reply = session.live().window().ask(query);
        const double milliseconds = in_seconds(clock.uptime() - start) * 1000;
        const std::optional<mad::NodeInfo> info = mad::node_info_in(reply);
        const bool is_answered = info && info->guid == topology.node(end).info.guid;
        trips.push_back(is_answered ? std::optional(milliseconds) : std::nullopt);
        if (context.format().json) continue;
        const std::string failure =
            info ? "answered by " + mad::guid_text(info->guid) : mad::failure_of(mad::kNodeInfo, reply);
        context.out.write(cat(printable(topology.node(end).label()), ", LID ", query.route.lid(), ": ",
                              is_answered ? output::decimal_text(milliseconds, 3) + " ms" : failure, '\n'));
        context.out.flush();
    } while (trips.size() < count && clock.sleep_until(ticker.next(), signals.descriptor()));

    context.out.write(context.format().json
                          ? output::ping_json(topology, end, trips).text(context.format().pretty) + '\n'
                          : output::ping_summary(trips));
    context.out.flush();
    if (const auto lost = std::count(trips.begin(), trips.end(), std::nullopt); lost > 0)
        context.report(cat(topology.node(end).label(), " did not answer ", lost, " of ", trips.size()));
}

constexpr Slot kRouteSlots[] = {{&kSwitch, Use::kRequired}, {&kFrom}, {&kAt}, {&kVia}};
constexpr Slot kTraceSlots[] = {
    {&kSource, Use::kRequired}, {&kDestination, Use::kRequired}, {&kFrom}, {&kAt}, {&kVia}};
constexpr Slot kPingSlots[] = {{&kTarget, Use::kRequired},
                               {&kCount, Use::kOptional, "Send N queries (3)."},
                               {&kInterval, Use::kOptional, "The time between them (1 s)."},
                               {&kVia}};

constexpr Command kFabricPathsCommands[] = {
    {{"fabric routes", kRouteSlots, &kFabric, "Show a switch's forwarding table.", "fabric routes leaf3",
      kEntersFabric},
     routes},
    {{"fabric trace", kTraceSlots, &kFabric, "Follow a route, with the errors of each port on it.",
      "fabric trace node017 node452", kEntersFabric},
     trace},
    {{"fabric ping", kPingSlots, &kFabric, "Time management queries to a node.",
      "fabric ping node017 count 10", kEntersFabric},
     ping},
};

}  // namespace

std::span<const Command> fabric_paths_commands() { return kFabricPathsCommands; }

}  // namespace rdmastat::commands
