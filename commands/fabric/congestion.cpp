#include "output/fabric/congestion.h"

#include <map>

#include "base/text.h"
#include "commands/fabric/session.h"
#include "commands/families.h"
#include "commands/judging.h"
#include "fabric/compare/comparison.h"
#include "files/fabric/fabric_file.h"

namespace rdmastat::commands {
namespace {

// A line for each reason, since an old switch has one for all its ports.
void report_unjudged(Context& context, const fabric::Topology& topology, const fabric::Gaps& gaps) {
    std::map<std::string, std::vector<std::string>> ports;
    for (const fabric::Gap& gap : gaps) ports[gap.message].push_back(topology.name_of(gap.where));
    for (const auto& [reason, names] : ports)
        context.report(cat("a root may hide at ", some_of(names), ", where ", reason));
}

void show_roots(Context& context, const Arguments& arguments) {
    fabric::NameMap names = name_map_of(context);
    std::optional<fabric::Sweep> before;
    if (const std::optional<std::string> older = arguments.get(kSince))
        before = files::load_counters(*older, names);
    FabricSession session(context, arguments, std::move(names));
    if (const auto& file = session.file()) {
        file->require(file->sweep.has_counters(), "counters");
        if (!before) before = file->earlier;
        if (!before) throw Error("one file shows no waiting; add 'since OLDER'");
    }
    const fabric::Sweeper::Plan plan{.with_ticks = true};
    const auto find_all = [&] { return session.discover().linked_ports(); };
    fabric::Sweep now = session.source().read_counters(find_all(), plan);
    if (!before) {
        before = std::move(now);
        context.machine.clock().sleep_until(before->uptime +
                                            arguments.get(kInterval).value_or(kDefaultInterval));
        now = session.live().sweep_again(*before, plan, {}, find_all);
    }
    if (session.file()) now.survey = session.file()->sweep.survey;
    const double seconds = fabric::Baseline(*before, now).seconds_between(before->uptime, now.uptime);
    if (seconds <= 0) throw Error("the two samples are of the same time, so they show no waiting");

    const fabric::Congestion congestion = find_congestion(*before, now);
    session.report(now.topology->gaps);
    session.report(gaps_in(*now.topology, now.ports));
    report_unjudged(context, *now.topology, congestion.gaps);
    if (congestion.judged_ports == 0) throw Error("no port with an active link shows its waiting");
    if (context.format().json)
        return context.out.write(output::roots_json(congestion, now, seconds).text(context.format().pretty) +
                                 '\n');
    context.out.write(output::roots_text(congestion, now, seconds, context.format().details));
}

constexpr Slot kFabricCongestionSlots[] = {
    {.word = &kInterval, .summary = "Measure for so long (1 s).", .company = {.excludes = "from"}},
    {&kSince, Use::kOptional, "Judge the time since this snapshot."},
    {&kFrom},
    {&kVia}};

constexpr Command kFabricCongestionCommands[] = {
    {{"fabric congestion", kFabricCongestionSlots, &kFabric,
      "Follow the waiting to its roots, and count their victims.", "fabric congestion interval 5",
      kEntersFabric},
     show_roots},
};

}  // namespace

std::span<const Command> fabric_congestion_commands() { return kFabricCongestionCommands; }

}  // namespace rdmastat::commands
