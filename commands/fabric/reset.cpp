#include <algorithm>

#include "base/text.h"
#include "commands/fabric/session.h"
#include "commands/families.h"
#include "output/fabric/topology.h"

namespace rdmastat::commands {
namespace {

using fabric::PortCounters;

constexpr Word kResetErrors{{.keyword = "errors", .summary = "Clear only the error counters."}};

void reset(Context& context, const Arguments& arguments) {
    if (arguments.has(kAll) == arguments.has(kTarget))
        throw Error("'fabric reset' needs either TARGET [PORT] or all");
    if (arguments.has(kAll) && !context.options().yes) {
        throw Error(
            "this clears every port's counters for everyone who reads them, so it needs --yes; 'fabric "
            "snapshot' and 'since' need no reset");
    }
    FabricSession session(context, arguments);
    const std::vector<fabric::End> ends =
        session.find_ports(arguments, FabricSession::Ports::kCounting, fabric::Search::kThorough);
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

constexpr Slot kFabricResetSlots[] = {{&kTarget},
                                      {&kTargetPort},
                                      {&kAll, Use::kOptional, "Every port of the fabric. Needs --yes."},
                                      {&kResetErrors},
                                      {&kVia}};

constexpr Command kFabricResetCommands[] = {
    {{"fabric reset", kFabricResetSlots, &kFabric, "Clear the counters of a port, a node or all of them.",
      "fabric reset leaf3 17", kEntersFabric | kTakesYes},
     reset},
};

}  // namespace

std::span<const Command> fabric_reset_commands() { return kFabricResetCommands; }

}  // namespace rdmastat::commands
