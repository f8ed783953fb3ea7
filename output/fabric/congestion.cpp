#include "output/fabric/congestion.h"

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
        .set("senders", ports_json(topology, root.senders))
        .set("lost_gbps", root.lost_gbps)
        .set("message", finding.what())
        .set("advice", finding.whole_advice());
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
        text += paragraph("Held back: " + (details ? join(root.senders, ", ", name)
                                                   : cat(trim(fabric::hosts_text(topology, adapters), ","))),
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
    auto finding = findings.begin();
    std::string text;
    for (const std::vector<CongestionRoot>* list : {&congestion.roots, &congestion.unexplained}) {
        for (const CongestionRoot& root : *list)
            text += root_text(*sweep.topology, root, *finding++, details);
    }
    return text;
}

}  // namespace rdmastat::output
