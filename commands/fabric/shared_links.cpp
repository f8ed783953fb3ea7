#include "fabric/routing/shared_links.h"

#include <algorithm>
#include <iterator>
#include <map>
#include <set>

#include "base/text.h"
#include "commands/fabric/watch.h"
#include "commands/families.h"
#include "commands/judging.h"
#include "fabric/checks/path_faults.h"
#include "files/fabric/fabric_file.h"
#include "health/digest.h"
#include "output/fabric/loads.h"
#include "output/fabric/paths.h"
#include "output/findings.h"

namespace rdmastat::commands {
namespace {

using fabric::End;
using fabric::LinkLoad;

constexpr Parameter<std::string> kJobHosts{{.value = "HOSTS", .summary = "A list such as gpu[01-16]."},
                                           parse_target};

std::vector<End> ports_of_hosts(const fabric::Topology& topology, const std::string& list) {
    std::vector<End> ports;
    for (const fabric::Target& target : find_targets(topology, list)) {
        if (topology.nodes[target.node].is_switch())
            throw Error(topology.nodes[target.node].label() + " is a switch, and no host");
        std::ranges::copy(
            target.port ? std::vector{End{target.node, *target.port}} : topology.linked_ports(target.node),
            std::back_inserter(ports));
    }
    return ports;
}

void show_paths(Context& context, const Arguments& arguments) {
    constexpr size_t kMostRows = 20;
    FabricSession session(context, arguments);
    fabric::SharedLinks shared;
    const auto find = [&] {
        const fabric::Topology& topology = session.discover();
        shared = find_shared_links(session.source().forwarding(), topology,
                                   ports_of_hosts(topology, *arguments.get(kJobHosts)));
        if (shared.all_routes == 0 && shared.broken.empty())
            throw Error("paths need two hosts or more; write a list such as gpu[01-16]");
        std::set<End> ends;
        for (const auto& [end, routes] : shared.routes)
            ends.insert({end, topology.port(end).peer.value_or(end)});
        return std::vector(ends.begin(), ends.end());
    };
    // One sample has no load, but its routes are still worth knowing.
    const bool is_live = !session.file();
    const std::optional<std::string> older = arguments.get(kSince);
    if (const auto& file = session.file(); file && older)
        file->require(file->sweep.has_counters(), "counters");
    const bool has_earlier = !is_live && session.file()->earlier;
    fabric::Sweep now = session.source().read_counters(
        find(), is_live || older || has_earlier ? plan_for_links(session) : fabric::Sweeper::Plan{0});
    const fabric::Sweep before = older         ? files::load_counters(*older, name_map_of(context))
                                 : has_earlier ? *session.file()->earlier
                                               : now;
    if (is_live && !older) {
        context.machine.clock().sleep_until(before.uptime +
                                            arguments.get(kInterval).value_or(kDefaultInterval));
        now = session.live().sweep_again(before, plan_for_links(session), {}, find);
    }
    session.report(shared.broken);
    session.report(gaps_in(*now.topology, now.ports));

    Findings findings;
    std::map<End, Findings> by_link;
    for (const auto& [finding, links] : faults_along(shared, session.source(), now, before)) {
        findings.push_back(finding);
        for (const End end : links) by_link[end].push_back(finding);
    }
    const auto is_faulty = [&](const LinkLoad& load) {
        return load.has_errors || worst_of(by_link[load.end]) != Severity::kOk;
    };

    const fabric::Baseline baseline(before, now);
    std::vector<LinkLoad> loads;
    for (const auto& [end, routes] : shared.routes) loads.push_back(load_of(now, baseline, end));
    std::ranges::stable_sort(loads, std::greater{}, [&](const LinkLoad& load) {
        return std::tuple(load.has_errors, is_faulty(load), now.topology->joins_switches(load.end),
                          shared.routes.at(load.end), load.utilisation);
    });
    if (context.format().json)
        return context.print_json(loads, [&](const LinkLoad& load) {
            return output::shared_link_json(now, load, shared.routes.at(load.end), by_link[load.end]);
        });

    const size_t links = loads.size();
    if (!context.format().details)
        loads.resize(std::min(
            links, std::max(kMostRows, static_cast<size_t>(std::ranges::count_if(loads, is_faulty)))));
    context.out.write(
        cat(output::shared_links_text(now, loads, shared.routes), plural(shared.all_routes, "route"),
            " cross ", plural(links, "link"), loads.size() < links ? "; -d lists them all" : "", ".\n",
            output::details_text(context.format().details ? findings : digest_of(findings), false, false),
            output::kStaticRoutesOnly));
}

constexpr Slot kPathSlots[] = {
    {&kJobHosts, Use::kRequired},
    {.word = &kInterval, .summary = "Measure the load for so long (1 s).", .company = {.excludes = "from"}},
    {&kSince, Use::kOptional, "Give the load and the errors since this snapshot."},
    {&kFrom},
    {&kAt},
    kStartSlot,
    kEndSlot,
    {&kVia}};

constexpr Command kSharedLinksCommands[] = {
    {{"fabric paths", kPathSlots, &kFabric,
      "Show the links that the routes between some hosts share, with their load and errors.",
      "fabric paths gpu[01-16]", kEntersFabric},
     show_paths},
};

}  // namespace

std::span<const Command> fabric_shared_links_commands() { return kSharedLinksCommands; }

}  // namespace rdmastat::commands
