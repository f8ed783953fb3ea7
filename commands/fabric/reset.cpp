#include <algorithm>
#include <set>

#include "base/text.h"
#include "commands/fabric/session.h"
#include "commands/families.h"
#include "output/fabric/topology.h"

namespace rdmastat::commands {
namespace {

using fabric::PortCounters;

constexpr Word kResetErrors{{.keyword = "errors", .summary = "Clear only the error counters."}};
constexpr Word kBothEnds{
    {.keyword = "both-ends", .summary = "Also the port at the other end of each cable."}};

std::vector<fabric::End> ports_to_clear(Context& context, FabricSession& session,
                                        const Arguments& arguments) {
    // A LID needs no search for namesakes, but the quick way to it finds no peer.
    const bool needs_peers =
        arguments.has(kBothEnds) && fabric::lid_in(fabric::without_port(arguments.get(kTarget).value_or("")));
    std::vector<fabric::End> ends =
        session.find_ports(arguments, FabricSession::Ports::kCounting,
                           needs_peers ? fabric::Search::kWithPeers : fabric::Search::kThorough);
    if (!arguments.has(kBothEnds)) return ends;
    const fabric::Topology& topology = session.topology();
    std::set<fabric::End> both(ends.begin(), ends.end());
    for (const fabric::End end : ends) {
        if (const std::optional<fabric::End> peer = topology.port(end).peer) {
            both.insert(*peer);
        } else if (ends.size() == 1 || topology.port(end).is_linked()) {
            context.report(cat(topology.name_of(end), ": its other end was not cleared, since ",
                               topology.port(end).is_linked() ? "that does not answer" : "it has no link"));
        }
    }
    ends.assign(both.begin(), both.end());
    session.source().read_ports(ends);
    return ends;
}

void reset(Context& context, const Arguments& arguments) {
    if (arguments.has(kAll) == arguments.has(kTarget))
        throw Error("'fabric reset' needs either TARGET [PORT] or all");
    if (arguments.has(kAll) && !context.options().yes) {
        throw Error(
            "this clears every port's counters for everyone who reads them, so it needs --yes; 'fabric "
            "snapshot' and 'since' need no reset");
    }
    FabricSession session(context, arguments);
    const std::vector<fabric::End> ends = ports_to_clear(context, session, arguments);
    const fabric::Topology& topology = session.topology();
    const std::vector<PortCounters> ports = session.live().sweeper().clear(
        topology, ends,
        arguments.has(kResetErrors) ? mad::Clearing::kErrorsOnly : mad::Clearing::kEverything);

    if (context.format().json) {
        context.print_json(ports, [&](const PortCounters& port) {
            Json json = output::end_json(topology, port.end);
            json.set("cleared", port.failure.empty());
            if (!port.failure.empty()) json.set("error", port.failure);
            return json;
        });
    } else {
        const auto cleared = static_cast<size_t>(std::ranges::count(ports, "", &PortCounters::failure));
        context.out.write(cat("cleared the ", arguments.has(kResetErrors) ? "error " : "", "counters of ",
                              cleared < ports.size() ? cat(cleared, " of ") : "",
                              plural(ports.size(), "port"), '\n'));
    }
    session.report(session.gaps_for_target());
    session.report(gaps_in(topology, ports));
}

constexpr Slot kFabricResetSlots[] = {
    {&kTarget},      {&kTargetPort}, {&kAll, Use::kOptional, "Every port of the fabric. Needs --yes."},
    {&kResetErrors}, {&kBothEnds},   {&kVia}};

constexpr Command kFabricResetCommands[] = {
    {{"fabric reset", kFabricResetSlots, &kFabric, "Clear the counters of a port, a node or all of them.",
      "fabric reset leaf3 17", kEntersFabric | kTakesYes},
     reset},
};

}  // namespace

std::span<const Command> fabric_reset_commands() { return kFabricResetCommands; }

}  // namespace rdmastat::commands
