#include "output/findings.h"

#include <algorithm>

#include "base/printable.h"
#include "base/text.h"
#include "output/table.h"

namespace rdmastat::output {
namespace {

void sort_worst_first(Findings& findings) {
    std::ranges::stable_sort(findings, std::greater{}, &Finding::severity);
}

void set_quantity(Json& json, std::string_view key, const std::optional<Quantity>& quantity) {
    json.set_or_null(key, std::optional<bool>());
    if (quantity) std::visit([&](auto number) { json.set(key, number); }, *quantity);
}

Json finding_json(const Finding& finding) {
    const Place& place = finding.place;
    Json json = Json::object();
    json.set("severity", name_of(finding.severity))
        .set("check", finding.check)
        .set_or_null("ifname", place.ifname)
        .set_or_null("port", place.port);
    if (place.node)
        json.set("node", place.node)
            .set("guid", place.guid)
            .set_or_null("peer", place.peer)
            .set_or_null("peer_port", place.peer_port);
    json.set_or_null("counter", finding.counter);
    set_quantity(json, "value", finding.value);
    set_quantity(json, "limit", finding.limit);
    json.set("message", finding.message).set("advice", finding.advice);
    return json;
}

}  // namespace

std::string findings_text(Findings findings, std::string_view scope) {
    sort_worst_first(findings);
    std::string text = upper_case(name_of(worst_of(findings))) + ": ";
    if (findings.size() == 1 && findings.front().advice.empty())
        return cat(text, printable(findings.front().message), '\n');

    std::vector<std::string> counts;
    for (const Severity severity : {Severity::kCritical, Severity::kUnknown, Severity::kWarning}) {
        const auto count = static_cast<size_t>(std::ranges::count(findings, severity, &Finding::severity));
        if (count > 0)
            counts.push_back(severity == Severity::kWarning ? plural(count, "warning")
                                                            : cat(count, ' ', name_of(severity)));
    }
    append(text, counts.empty() ? "no findings" : join(counts, ", "), scope.empty() ? "" : "; ", scope, '\n');
    for (const Finding& finding : findings) {
        const std::string place = finding.place.text();
        append(text, padded(name_of(finding.severity), 9),
               printable(cat(place, place.empty() ? "" : ": ", finding.message)), " [", finding.check, "]\n");
        if (!finding.advice.empty()) text += paragraph(finding.advice, "         ");
    }
    return text;
}

std::string findings_json(Findings findings, bool pretty) {
    sort_worst_first(findings);
    // Each is written by itself, so that a fabric's worth of them needs no tree in memory.
    const auto text_of = [&](const Finding& finding) { return finding_json(finding).text(pretty); };
    return cat(R"({"status":")", name_of(worst_of(findings)), R"(","findings":[)",
               join(findings, ",", text_of), "]}\n");
}

}  // namespace rdmastat::output
