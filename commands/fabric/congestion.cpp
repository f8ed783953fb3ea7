#include "output/fabric/congestion.h"

#include <map>
#include <set>

#include "base/text.h"
#include "commands/fabric/session.h"
#include "commands/families.h"
#include "commands/judging.h"
#include "fabric/compare/comparison.h"
#include "files/fabric/fabric_file.h"
#include "output/host/timeline.h"

namespace rdmastat::commands {
namespace {

// A line for each reason, since an old switch has one for all its ports.
void report_unjudged(Context& context, const fabric::Topology& topology, const fabric::Gaps& gaps) {
    std::map<std::string, std::vector<std::string>> ports;
    for (const fabric::Gap& gap : gaps) ports[gap.message].push_back(topology.name_of(gap.where));
    for (const auto& [reason, names] : ports)
        context.report(cat("a root may hide at ", some_of(names), ", where ", reason));
}

// Samples in a row with the same roots. The costliest stands for them.
struct CongestionSpell {
    using Roots = std::set<std::pair<FabricPort::Key, fabric::RootKind>>;

    Period when;
    Roots roots;
    double lost_gbps;
    fabric::Congestion congestion;
    fabric::Sweep sweep;
};

void print_spell(Context& context, const CongestionSpell& spell) {
    for (const fabric::Gap& gap : spell.sweep.gaps()) context.report(spell.sweep.topology->text_of(gap));
    report_unjudged(context, *spell.sweep.topology, spell.congestion.gaps);
    const double seconds = spell.when.seconds();
    const output::Format& format = context.format();
    context.out.write(format.json
                          ? output::roots_json(spell.congestion, spell.sweep, seconds)
                                    .set("from", spell.when.from)
                                    .set("to", spell.when.to)
                                    .text(format.pretty) +
                                '\n'
                          : cat(output::Timeline(spell.when).whole(), '\n',
                                output::roots_text(spell.congestion, spell.sweep, seconds, format.details)));
}

// Sample by sample, since a night's mean would hide ten bad minutes.
void show_roots_of_period(Context& context, const Arguments& arguments) {
    FabricReplay replay(context, arguments, recording_at(*arguments.get(kFrom)), name_map_of(context), true);
    std::optional<CongestionSpell> spell;
    for (replay.first(); const files::FabricSample* sample = replay.next();) {
        const fabric::Sweep& now = sample->fabric.sweep;
        fabric::Congestion congestion = find_congestion(*sample->before, now);
        CongestionSpell::Roots roots;
        double lost_gbps = 0;
        for (const auto* list : {&congestion.roots, &congestion.unexplained}) {
            for (const fabric::CongestionRoot& root : *list) {
                roots.emplace(now.topology->fabric_port(root.port).key(), root.kind);
                lost_gbps += root.lost_gbps;
            }
        }
        const bool goes_on = spell && spell->roots == roots &&
                             spell->congestion.gaps.size() == congestion.gaps.size() &&
                             spell->sweep.topology->gaps.size() == now.topology->gaps.size();
        if (spell && !goes_on) print_spell(context, *spell);
        const Period when{goes_on ? spell->when.from : sample->before->origin.time, sample->time()};
        if (!goes_on || lost_gbps > spell->lost_gbps)
            spell = {when, std::move(roots), lost_gbps, std::move(congestion), now};
        spell->when = when;
    }
    if (spell) print_spell(context, *spell);
}

void show_roots(Context& context, const Arguments& arguments) {
    if (has_period(arguments)) return show_roots_of_period(context, arguments);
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
    const double seconds = fabric::Baseline(*before, now).seconds();
    if (seconds <= 0) throw Error("the two samples are of the same time, so they show no waiting");

    const fabric::Congestion congestion = find_congestion(*before, now);
    session.report(now.gaps());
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
    {&kAt},
    kStartSlot,
    kEndSlot,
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
