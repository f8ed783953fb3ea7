#include <algorithm>

#include "base/text.h"
#include "fabric/checks/checks.h"
#include "fabric/comparison.h"

// The fabric against what it was, or should amount to.
namespace rdmastat::fabric {
namespace {

void check_cables(const Topology& then, const Topology& now, Report& report) {
    const NodeIndex nodes_then(then);
    for (const End end : now.links()) {
        const std::optional<End> peer = now.port(end).peer;
        if (!peer) continue;
        const std::optional<End> near = nodes_then.find(now, end);
        const std::optional<End> far = nodes_then.find(now, *peer);
        if (near && far && then.port(*near).peer == far) {
            const std::optional<double> before = then.gbps_of(*near);
            if (const std::optional<double> rate = now.gbps_of(end); rate && rate < before) {
                report.add(Severity::kWarning, now.place_of(end),
                           cat("it runs at ", now.mode_of(end).value_or(mad::LinkMode{}).text(),
                               ", and ran at ", then.mode_of(*near).value_or(mad::LinkMode{}).text()),
                           "Reseat or replace the cable.");
            }
            continue;
        }
        // The far end first: of a host's cable, it is the switch port that has changed.
        for (const auto& [side, earlier] : {std::pair{*peer, far}, {end, near}}) {
            const std::optional<End> former = earlier ? then.port(*earlier).peer : std::nullopt;
            if (!former) continue;
            report.add(Severity::kWarning, now.place_of(side),
                       "its cable has moved: it led to " + then.name_of(*former),
                       "If that is not meant, put it back. Otherwise take a new snapshot.");
            break;
        }
    }
}

void check_lids(const Topology& then, const Topology& now, Report& report) {
    const NodeIndex nodes_then(then);
    for (const End end : now.addressed_ports()) {
        const std::optional<End> same = nodes_then.find(now, end);
        const uint16_t before = same ? then.lid_of(*same).value_or(0) : 0;
        const uint16_t lid = now.lid_of(end).value_or(0);
        if (before != 0 && lid != 0 && lid != before) {
            report.add(Severity::kWarning, now.place_of(end),
                       cat("its LID has changed from ", before, " to ", lid),
                       "Connections to the old LID have broken. Read the subnet manager's log.");
        }
    }
}

std::string label_of(const Topology& topology, Guid guid) {
    const auto found =
        std::ranges::find(topology.nodes, guid, [](const Node& node) { return node.info.guid; });
    return found != topology.nodes.end() ? found->label() : mad::guid_text(guid);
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
    for (const End end : lost_links(then, evidence.topology())) report.add(lost_link_at(then.place_of(end)));
}

void check_changes(const Evidence& evidence, Report& report) {
    if (!evidence.before || evidence.before->topology == evidence.sweep.topology) return;
    const Topology& then = *evidence.before->topology;
    const Topology& now = evidence.topology();
    if (then.master && now.master && then.master != now.master) {
        report.add(Severity::kWarning, {},
                   cat("the master subnet manager is now on ", label_of(now, *now.master), ", and was on ",
                       label_of(then, *then.master)),
                   "Find out why the first gave up, and check that the second has the same settings.");
    }
    check_cables(then, now, report);
    check_lids(then, now, report);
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
