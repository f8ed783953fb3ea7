#include <algorithm>

#include "base/text.h"
#include "fabric/checks/checks.h"
#include "fabric/compare/topology_changes.h"

// The fabric against what it was, or should amount to.
namespace rdmastat::fabric {
namespace {

// None or several are for `subnet-manager` to report. The SM LID then still tells who was master last.
bool has_one_master(const Managers* managers) {
    return managers == nullptr || managers->unseen_master || managers->masters().size() == 1;
}

// A standby that has only moved to another node is no loss.
void judge_standby(const Place& place, const Managers& then, const Managers& now, End end,
                   const std::string& state, Findings& findings) {
    const size_t left = now.standbys().size();
    if (left >= then.standbys().size() || std::ranges::count(then.standbys(), end) == 0) return;
    findings.push_back({Severity::kWarning, CheckId::kChange, place,
                        cat("its subnet manager is no longer standby (now: ", state, "), which leaves ",
                            left == 0 ? "no standby" : plural(left, "standby")),
                        "A standby takes over when the master fails. Read the subnet managers' logs."});
}

std::string move_text(const PartitionKeys& then, const PartitionKeys& now) {
    const auto only_in = [](PartitionKeys these, const PartitionKeys& others) {
        std::erase_if(these, [&](uint16_t key) { return others.contains(key); });
        return these;
    };
    const PartitionKeys left = only_in(then, now);
    const PartitionKeys joined = only_in(now, then);
    return cat("its partitions have changed: it ", left.empty() ? "" : "left " + partitions_text(left),
               left.empty() || joined.empty() ? "" : " and ",
               joined.empty() ? "" : "joined " + partitions_text(joined));
}

}  // namespace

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
    const Survey& survey = evidence.before->survey;
    for (const End end : TopologyChanges(then, evidence.topology()).lost_links()) {
        Finding finding = lost_link_at(then.place_of(end));
        finding.serials = {survey.serial_at(end), survey.serial_at(then.port(end).peer.value_or(end))};
        report.add(std::move(finding));
    }
}

Findings judge_changes(const Topology& then, Management management_then, const Evidence& evidence) {
    const Topology& now = evidence.topology();
    Management management = evidence.tables.management();
    if (!has_one_master(management_then.managers) || !has_one_master(management.managers))
        management_then.managers = management.managers = nullptr;
    Findings findings;
    if (&then == &now) return findings;
    const TopologyChanges changes(then, now, management_then, management);
    for (const TopologyChange& change : changes.list()) {
        const auto add = [&](std::string message, std::string advice) {
            findings.push_back({Severity::kWarning, CheckId::kChange,
                                change.now ? now.place_of(*change.now) : Place{}, std::move(message),
                                std::move(advice)});
        };
        const std::string before = change.before.value_or("");
        const std::string after = change.after.value_or("");
        if (change.aspect == Aspect::kManager) {
            add(cat("the master subnet manager is now on ", after, ", and was on ", before),
                "Find out why the first gave up, and check that the second has the same settings.");
            for (const auto& [topology, managers] :
                 {std::pair{&now, management.managers}, {&then, management_then.managers}}) {
                for (const uint32_t node : masters_in(*topology, managers).value_or(std::vector<uint32_t>{}))
                    findings.back().mentions.push_back(topology->place_of({node, 0}));
            }
        }
        if (change.aspect == Aspect::kStandby && change.then)
            judge_standby(change.now ? now.place_of(*change.now) : then.place_of(*change.then),
                          *management_then.managers, *management.managers, *change.then, after, findings);
        // Behind a gap it may have been there all along.
        if (change.aspect == Aspect::kCable && !change.then && then.gaps.empty())
            findings.push_back({Severity::kNote, CheckId::kChange, now.place_of(*change.now),
                                "the link has come up",
                                "Take a new snapshot, so that its loss would be noticed."});
        if (!change.then || !change.now) continue;
        // An aggregation node comes and goes with its switch.
        if (change.aspect == Aspect::kNode && !now.node(*change.now).is_aggregation_node())
            add("it was replaced: its GUID was " + mad::guid_text(then.node(*change.then).info.guid),
                "If that is meant, take a new snapshot.");
        if (change.aspect == Aspect::kCable) {
            add("its cable has moved: it led to " + before,
                "If that is not meant, put it back. Otherwise take a new snapshot.");
            findings.back().mentions.push_back({.node = then.place_of(*change.then).peer});
        }
        if (change.aspect == Aspect::kSpeed && now.gbps_of(*change.now) < then.gbps_of(*change.then)) {
            add(cat("it runs at ", after, ", and ran at ", before), "Reseat or replace the cable.");
            findings.back().value = now.gbps_of(*change.now);
            findings.back().reason = Reason::kSlowLink;
        }
        if (change.aspect == Aspect::kLid)
            add(cat("its LID has changed from ", before, " to ", after),
                "Connections to the old LID have broken. Read the subnet manager's log.");
        if (change.aspect == Aspect::kPartition)
            add(move_text(management_then.partitions->at(*change.then),
                          management.partitions->at(*change.now)),
                "If that is not meant, check the subnet manager's partition file. Otherwise take a new "
                "snapshot.");
    }
    return findings;
}

void check_changes(const Evidence& evidence, Report& report) {
    if (!evidence.before) return;
    for (Finding& finding :
         judge_changes(*evidence.before->topology, evidence.tables_before.management(), evidence))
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
