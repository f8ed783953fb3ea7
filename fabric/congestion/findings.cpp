#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "fabric/congestion/congestion.h"
#include "fabric/out_of_service.h"

namespace rdmastat::fabric {
namespace {

struct Wording {
    std::string what;
    std::string advice;
};

Wording wording_of(const Topology& topology, const CongestionRoot& root) {
    const std::string used = root.used ? cat(", ", percent_text(*root.used), " used") : "";
    const std::string waits = cat("it waits ", percent_text(root.waiting), " of the time");
    std::vector<std::string> names;
    for (const End end : root.suspects) names.push_back(topology.name_of(end));
    const std::string suspects = some_of(names);
    switch (root.kind) {
        case RootKind::kSlowReceiver:
            return {"a slow receiver" + used,
                    "The host takes data in more slowly than its link brings it. Run 'rdmastat check' there, "
                    "which judges the PCIe link, and look at its memory and the job."};
        case RootKind::kIncast:
            return {"an incast" + used,
                    "More is sent to this host than its link carries. Nothing is broken: spread that traffic "
                    "over more hosts or ports, or turn on congestion control."};
        case RootKind::kFullLink:
            return {
                "a full link" + used,
                "More is routed over it than it carries. 'rdmastat fabric check uplinks' finds lost links "
                "beside it; otherwise look at the routing, and at where the jobs are placed."};
        case RootKind::kDegradedLink:
            return {cat("a degraded link", used, " (", root.defect, ')'),
                    "Reseat or replace the cable, and check what it and both ports allow."};
        case RootKind::kUnread:
            return {cat(waits, ", and the root may be at or behind ", names.empty() ? "its peer" : suspects,
                        ", where the waiting is not known"),
                    "Measure again. 'rdmastat fabric check' finds silent nodes and saturated counters."};
        case RootKind::kBursts:
            return {cat(waits, ", but no way on is full on average",
                        names.empty() ? "" : cat(" (the fullest is ", suspects, ')')),
                    "The load comes in bursts, or the root has moved. Measure over a shorter time."};
        case RootKind::kSeveralFull:
            return {cat(waits, ", for one of the full links ", suspects),
                    "Some of them only pass a flow on. Measure again, and see which stays full."};
        case RootKind::kCircle: break;
    }
    return {waits + ", and the waiting goes round in a circle", "Run 'rdmastat fabric check credit-loop'."};
}

std::string victims_text(const CongestionRoot& root) {
    if (root.sender_count == 0) return "no sender is seen to wait for it";
    return cat("it holds back ", plural(root.sender_count, "sender"), " and ",
               with_commas(static_cast<uint64_t>(std::max(1.0, root.lost_gbps + 0.5))), " Gb/s");
}

}  // namespace

Findings findings_of(const Congestion& congestion, const Sweep& after) {
    const Topology& topology = *after.topology;
    OutOfService out_of_service(topology);
    Findings findings;
    for (const std::vector<CongestionRoot>* list : {&congestion.roots, &congestion.unexplained}) {
        for (const CongestionRoot& root : *list) {
            Wording wording = wording_of(topology, root);
            Finding& finding = findings.emplace_back(
                Finding{Severity::kWarning,
                        root.kind == RootKind::kSlowReceiver ? CheckId::kSlowReceiver : CheckId::kCongestion,
                        topology.place_of(root.port), cat(wording.what, "; ", victims_text(root)),
                        std::move(wording.advice)});
            if (root.kind != RootKind::kDegradedLink) continue;
            finding.serials = {after.survey.serial_at(root.port),
                               after.survey.serial_at(topology.port(root.port).peer.value_or(root.port))};
            finding.take_out = out_of_service.command_for(root.port);
        }
    }
    return findings;
}

}  // namespace rdmastat::fabric
