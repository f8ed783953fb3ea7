#include "output/fabric/congestion.h"

#include <algorithm>

#include "base/printable.h"
#include "base/text.h"
#include "fabric/names.h"
#include "output/fabric/topology.h"
#include "output/table.h"

namespace rdmastat::output {
namespace {

using fabric::CongestionRoot;
using fabric::End;
using fabric::Topology;

Json ports_json(const Topology& topology, const std::vector<End>& ends) {
    Json json = Json::array();
    for (const End end : ends) {
        json.add(Json::object()
                     .set("name", topology.node(end).name())
                     .set("guid", mad::guid_text(topology.node(end).info.guid))
                     .set("port", end.port));
    }
    return json;
}

Json root_json(const Topology& topology, const CongestionRoot& root, const Finding& finding) {
    Json json = link_json(topology, root.port);
    json.set("kind", name_of(root.kind))
        .set_or_null("utilisation", root.used)
        .set("waiting", root.waiting)
        .set("sender_count", root.sender_count)
        .set("lost_gbps", root.lost_gbps)
        .set("message", finding.what())
        .set("advice", finding.whole_advice());
    if (root.senders.size() == root.sender_count) json.set("senders", ports_json(topology, root.senders));
    if (!root.suspects.empty()) json.set("suspects", ports_json(topology, root.suspects));
    return json;
}

std::string root_text(const Topology& topology, const CongestionRoot& root, const Finding& finding,
                      bool details) {
    std::string text = printable(cat(topology.name_of(root.port), " to ", peer_text(topology, root.port),
                                     ": ", finding.what())) +
                       '\n';
    std::vector<uint32_t> adapters;
    for (const End end : root.senders) adapters.push_back(end.node);
    if (!adapters.empty()) {
        const auto name = [&](End end) { return topology.name_of(end); };
        text +=
            paragraph("Held back: " + (details ? join(root.senders, ", ", name)
                                               : fabric::hosts_text(fabric::hosts_of(topology, adapters))),
                      "  ");
    }
    text += paragraph(finding.advice, "  ");
    if (finding.take_out) append(text, "  ", kTakeOutAdvice, ' ', *finding.take_out, '\n');
    return text;
}

}  // namespace

Json roots_json(const fabric::Congestion& congestion, const fabric::Sweep& sweep, double seconds) {
    const Findings findings = findings_of(congestion, sweep);
    auto finding = findings.begin();
    const auto list = [&](const std::vector<CongestionRoot>& roots) {
        Json json = Json::array();
        for (const CongestionRoot& root : roots) json.add(root_json(*sweep.topology, root, *finding++));
        return json;
    };
    Json json = Json::object();
    json.set("time", sweep.origin.time)
        .set("seconds", seconds)
        .set("judged_ports", congestion.judged_ports)
        .set("unjudged_ports", congestion.gaps.size());
    json.set("roots", list(congestion.roots));
    json.set("unexplained", list(congestion.unexplained));
    return json;
}

std::string roots_text(const fabric::Congestion& congestion, const fabric::Sweep& sweep, double seconds,
                       bool details) {
    const Findings findings = findings_of(congestion, sweep);
    if (findings.empty()) {
        const size_t judged = congestion.judged_ports;
        return cat("No congestion on ", congestion.gaps.empty() ? "" : cat(judged, " of "),
                   plural(judged + congestion.gaps.size(), "port"), " in ", duration_text(seconds), ".\n");
    }
    constexpr size_t kMostShown = 10;
    const size_t shown = details ? findings.size() : std::min(findings.size(), kMostShown);
    std::string text;
    for (size_t i = 0; i < shown; ++i) {
        const size_t roots = congestion.roots.size();
        text +=
            root_text(*sweep.topology, i < roots ? congestion.roots[i] : congestion.unexplained[i - roots],
                      findings[i], details);
    }
    if (shown < findings.size()) append(text, "And ", findings.size() - shown, " more; -d lists them all.\n");
    return text;
}

}  // namespace rdmastat::output
