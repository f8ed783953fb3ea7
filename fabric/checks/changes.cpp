

#include "base/text.h"
#include "fabric/checks/checks.h"
#include "fabric/compare/topology_changes.h"

// The fabric against what it was, or should amount to.
namespace rdmastat::fabric {

Finding lost_link_at(Place place) {
    return {.severity = Severity::kCritical,
            .check = CheckId::kLinkState,
            .place = std::move(place),
            .message = "the link was up, and is gone",
            .advice = "Check the cable and the nodes at both ends.",
            .reason = Reason::kLinkLost};
}

void check_lost_links(const Evidence& evidence, Report& report) {
    if (!evidence.before || evidence.before->topology == evidence.sweep.topology) return;
    const Topology& then = *evidence.before->topology;
    for (const End end : TopologyChanges(then, evidence.topology()).lost_links())
        report.add(lost_link_at(then.place_of(end)));
}

Findings judge_changes(const Topology& then, const Topology& now) {
    Findings findings;
    if (&then == &now) return findings;
    const TopologyChanges changes(then, now);
    for (const TopologyChange& change : changes.list()) {
        const auto add = [&](std::string message, std::string advice) {
            findings.push_back({Severity::kWarning, CheckId::kChange,
                                change.now ? now.place_of(*change.now) : Place{}, std::move(message),
                                std::move(advice)});
        };
        const std::string before = change.before.value_or("");
        const std::string after = change.after.value_or("");
        if (change.aspect == Aspect::kManager)
            add(cat("the master subnet manager is now on ", after, ", and was on ", before),
                "Find out why the first gave up, and check that the second has the same settings.");
        if (!change.then || !change.now) continue;
        // An aggregation node comes and goes with its switch.
        if (change.aspect == Aspect::kNode && !now.node(*change.now).is_aggregation_node())
            add("it was replaced: its GUID was " + mad::guid_text(then.node(*change.then).info.guid),
                "If that is meant, take a new snapshot.");
        if (change.aspect == Aspect::kCable)
            add("its cable has moved: it led to " + before,
                "If that is not meant, put it back. Otherwise take a new snapshot.");
        if (change.aspect == Aspect::kSpeed && now.gbps_of(*change.now) < then.gbps_of(*change.then))
            add(cat("it runs at ", after, ", and ran at ", before), "Reseat or replace the cable.");
        if (change.aspect == Aspect::kLid)
            add(cat("its LID has changed from ", before, " to ", after),
                "Connections to the old LID have broken. Read the subnet manager's log.");
    }
    return findings;
}

void check_changes(const Evidence& evidence, Report& report) {
    if (!evidence.before) return;
    for (Finding& finding : judge_changes(*evidence.before->topology, evidence.topology()))
        report.add(std::move(finding));
}

void check_counts(const Evidence& evidence, Report& report) {
    const Topology& topology = evidence.topology();
    const auto judge = [&](std::optional<uint32_t> least, size_t found, std::string_view things) {
        if (found >= least.value_or(0)) return;
        report.add({.severity = Severity::kCritical,
                    .check = CheckId::kExpect,
                    .place = {},
                    .message = cat(found, ' ', things, " were found, and ", *least, " expected"),
                    .advice =
                        "'rdmastat fabric links down' shows the ports without a link. With a snapshot or a "
                        "topology, the check names what is missing.",
                    .value = uint64_t{found},
                    .limit = uint64_t{*least},
                    .reason = Reason::kTooFew});
    };
    judge(evidence.counts.switches, topology.switches().size(), "switches");
    judge(evidence.counts.nodes, topology.nodes.size(), "nodes");
    judge(evidence.counts.links, topology.links().size(), "links");
}

}  // namespace rdmastat::fabric
