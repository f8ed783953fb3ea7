#include <algorithm>

#include "base/text.h"
#include "commands/fabric/session.h"
#include "commands/families.h"
#include "commands/judging.h"
#include "fabric/hardware/cables.h"
#include "fabric/hardware/hardware_rules.h"
#include "files/fabric/fabric_file.h"
#include "health/words.h"
#include "output/cables.h"
#include "output/fabric/inventory.h"

namespace rdmastat::commands {
namespace {

using fabric::End;

bool is_one_cable(const fabric::Topology& topology, const std::vector<End>& ends) {
    return ends.size() == 1 || (ends.size() == 2 && topology.port(ends[0]).peer == ends[1]);
}

void fabric_cables(Context& context, const Arguments& arguments) {
    std::optional<fabric::Sweep> before;
    fabric::NameMap names = name_map_of(context);
    if (const std::optional<std::string> path = arguments.get(kSince)) {
        fabric::SavedFabric older = files::load_fabric(*path, names);
        older.require(older.sweep.survey.has_any(fabric::kCableTopics), "cables");
        before = std::move(older.sweep);
    }

    FabricSession session(context, arguments, std::move(names));
    if (const auto& file = session.file()) file->require(!file->sweep.survey.ports.empty(), "cables");
    if (session.is_period()) before = session.file()->earlier;
    std::vector<End> ends;
    bool in_full = false;
    // Each sample finds its ports anew, since a LID may have gone to another node.
    const auto sample = [&](unsigned topics) {
        const std::vector<End> ports =
            session.find_ports(arguments, FabricSession::Ports::kCounting, fabric::Search::kWithPeers);
        ends = ends_of_cables(session.topology(), ports);
        if (ends.empty() && arguments.has(kTargetPort)) throw Error("that port has no cable");
        session.source().read_ports(ends);
        in_full =
            context.format().details || (arguments.has(kTarget) && is_one_cable(session.topology(), ends));
        fabric::Sweep sweep = session.source().read_counters({}, {0});
        sweep.survey =
            session.source().read_survey(sweep, ends, in_full ? topics | fabric::kLinkHistory : topics);
        return sweep;
    };
    if (const std::optional<Nanoseconds> interval = arguments.get(kInterval)) {
        before = sample(fabric::kBitErrors);
        context.machine.clock().sleep_until(before->uptime + *interval);
    }
    const fabric::Sweep sweep = sample(fabric::kCableTopics);
    // An empty cage is shown only to one who names it.
    std::erase_if(ends, [&, is_one = ends.size() == 1](End end) {
        return !is_one && !session.topology().port(end).is_linked() && sweep.survey.module_at(end) == nullptr;
    });
    const std::vector<Cable> cables = cables_of(ends, sweep, before ? &*before : nullptr);
    if (!sweep.survey.ports.empty() || context.format().json || context.format().csv)
        write_cables(context.out, cables, judge_each_cable(cables, ber_limits_of(arguments)),
                     context.format(), in_full);
    session.report(session.gaps_for_target());
    session.report(sweep.survey, ~unsigned{fabric::kLinkHistory});
}

void fabric_inventory(Context& context, const Arguments& arguments) {
    FabricSession session(context, arguments);
    std::vector<End> ports = session.find_ports(arguments, FabricSession::Ports::kNone);
    const fabric::Topology& topology = session.topology();
    if (!arguments.has(kTarget)) ports = topology.addressed_ports();
    std::vector<uint32_t> nodes;
    for (const End end : ports) {
        if (!topology.node(end).is_aggregation_node() && (nodes.empty() || nodes.back() != end.node))
            nodes.push_back(end.node);
    }
    fabric::Sweep sweep = session.source().read_counters({}, {0});
    sweep.survey = session.source().read_survey(sweep, ports, fabric::kHardwareTopics);
    output::write_inventory(context.out, sweep, nodes, judge_hardware(sweep, nullptr), context.format(),
                            context.format().details || arguments.has(kTarget));
    session.report(session.gaps_for_target());
    session.report(sweep.survey);
}

constexpr Slot kFabricCablesSlots[] = {
    {&kTarget},
    {&kTargetPort},
    {.word = &kInterval,
     .summary = "Show the rates over this time, and not since the last clear.",
     .company = {.excludes = "from"}},
    {&kSince, Use::kOptional, "Show the rates since this snapshot."},
    {&kMaxBer, Use::kRepeatable},
    {&kFrom},
    {&kAt},
    kStartSlot,
    kEndSlot,
    {&kVia}};
constexpr Slot kInventorySlots[] = {{&kTarget}, {&kFrom}, {&kAt}, {&kVia}};

constexpr Command kFabricHardwareCommands[] = {
    {{"fabric cables", kFabricCablesSlots, &kFabric,
      "Show each link's bit error rates and cable, worst first.", "fabric cables leaf3 7",
      kEntersFabric | kTakesCsv, "rdmastat-cables(8)"},
     fabric_cables},
    {{"fabric inventory", kInventorySlots, &kFabric, "Sum up models, firmware, temperatures and fans.",
      "fabric inventory", kEntersFabric | kTakesCsv, "rdmastat-cables(8)"},
     fabric_inventory},
};

}  // namespace

std::span<const Command> fabric_hardware_commands() { return kFabricHardwareCommands; }

}  // namespace rdmastat::commands
