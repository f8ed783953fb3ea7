#include "base/text.h"
#include "fabric/addresses.h"
#include "fabric/checks/checks.h"

// Whether the fabric can be managed, and asked.
namespace rdmastat::fabric {
namespace {

// A port asks for paths and multicast groups at its SM LID.
void check_manager_lids(const Topology& topology, End master, Report& report) {
    const std::optional<mad::PortInfo>& own = topology.port(master).info;
    // Not every file has the SM LIDs.
    if (!own || own->lid == 0 || own->manager_lid == 0) return;
    const Addresses addresses(topology);
    for (const End end : topology.addressed_ports()) {
        const std::optional<mad::PortInfo>& info = topology.port(end).info;
        if (!info || info->lid == 0 || (end.port != 0 && info->state != mad::PortState::kActive) ||
            info->manager_lid >> own->lmc == own->lid >> own->lmc)
            continue;
        const std::vector<End>& owners = addresses.owners_of(info->manager_lid);
        report.add(
            Severity::kWarning, topology.place_of(end),
            cat("its SM LID is ", info->manager_lid, ", which ",
                owners.empty() ? "no port has" : "is that of " + topology.node(owners.front()).label(),
                "; the master has LID ", own->lid),
            "Its queries for paths do not reach the master, so new connections may fail. Check again. If "
            "it stays, make the master sweep, and read its log.");
        if (!owners.empty()) report.mention(topology.place_of(owners.front()));
    }
}

}  // namespace

void check_local_port(const Evidence& evidence, Report& report) {
    if (const std::optional<LocalFault>& fault = evidence.local_fault)
        report.add(Severity::kUnknown, {}, fault->message, fault->advice);
}

void check_responses(const Evidence& evidence, Report& report) {
    report.add_discovery_gaps(evidence.topology());
}

void check_managers(const Evidence& evidence, Report& report) {
    const Topology& topology = evidence.topology();
    const Managers& managers = evidence.tables.managers.value();
    for (const Manager& manager : managers.seen) {
        if (!manager.info && !managers.unseen_master)
            report.add(Severity::kUnknown, topology.place_of(manager.end),
                       "it claims to have a subnet manager, but " + manager.failure,
                       "Read that subnet manager's log.");
    }
    const std::vector<End> masters = managers.masters();
    if (masters.size() > 1) {
        report.add(
            Severity::kCritical, topology.place_of(masters.front()),
            cat(masters.size(), " subnet managers are master: ",
                join(masters, ", ", [&](End end) { return topology.name_of(end); })),
            "They overwrite each other's LIDs and routes. Stop all but one, or give them the same SM key.");
        for (size_t i = 1; i < masters.size(); ++i) report.also_at(topology.place_of(masters[i]));
    }
    if (masters.size() == 1) check_manager_lids(topology, masters.front(), report);
    if (!masters.empty() || managers.unseen_master) return;
    // A second manager, started beside one that merely went unseen, would do harm.
    if (!topology.gaps.empty()) {
        return report.add(Severity::kUnknown, {},
                          "no master subnet manager was seen, but it may be where the fabric does not answer",
                          "Look at the node that should run it.");
    }
    report.add(Severity::kCritical, {}, "no subnet manager answers as master",
               "Links that come up stay in INIT, and nothing is rerouted. Start opensm, or that of a switch.",
               Reason::kNoMaster);
}

void check_repeats(const Evidence& evidence, Report& report) {
    const Topology& topology = evidence.topology();
    const Repeats& repeats = evidence.repeats;
    for (const auto& [end, lost, sent] : repeats.links) {
        report.add(Severity::kWarning, topology.place_of(end),
                   cat("queries through this link needed retries: it lost ", lost, " of ", sent,
                       " that were sent one at a time"),
                   "Read the error counters at both ends, and reseat or replace the cable.");
    }
    for (const auto& [end, count] : repeats.agents) {
        report.add(Severity::kWarning, topology.place_of(end),
                   cat(count, count == 1 ? " query" : " queries", " for its counters needed retries"),
                   kCheckTheWay);
    }
    if (repeats.unexplained_smps > 0) {
        report.add(Severity::kNote, {},
                   cat(plural(repeats.unexplained_smps, "SMP"),
                       " needed retries, but no link loses those that are sent alone"),
                   "The switches may be short of room for them. --smp-window 2 is gentler from the start.");
    }
}

}  // namespace rdmastat::fabric
