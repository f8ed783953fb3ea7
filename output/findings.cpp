#include "output/findings.h"

#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <span>

#include "base/printable.h"
#include "base/text.h"
#include "output/link.h"
#include "output/table.h"

namespace rdmastat::output {
namespace {

Json finding_json(const Finding& finding) {
    const Place& place = finding.place;
    Json json = Json::object();
    json.set("severity", name_of(finding.severity))
        .set("check", name_of(finding.check))
        .set_or_null("ifname", member_of(place.link, &HostPort::device));
    if (place.node) {
        json.set_or_null("port", place.node->port)
            .set("node", place.node->description)
            .set_or_null("guid", place.node->guid_text())
            .set_or_null("peer", member_of(place.peer, &FabricPort::description))
            .set_or_null("peer_port", member_of(place.peer, &FabricPort::port))
            .set("port_label", place.port_label())
            .set("peer_port_label", place.peer_port_label());
    } else {
        json.set_or_null("port", member_of(place.link, &HostPort::port));
    }
    if (place.link) add_namespace(json, place.link->netns);
    json.set_or_null("counter", finding.counter);
    set_quantity(json, "value", finding.value);
    set_quantity(json, "limit", finding.limit);
    json.set("message", finding.what()).set("advice", finding.whole_advice());
    if (const auto name = place.link ? place.link->slave : member_of(place.node, &FabricPort::name))
        json.set("name", name).set_or_null("peer_name", member_of(place.peer, &FabricPort::name));
    json.set("cause", finding.cause ? finding.cause->text : finding.sentence());
    json.set("cable_serial", finding.serials.either());
    add_known(json, finding);
    return json;
}

std::string painted(std::string_view text, Severity severity, bool in_colour) {
    constexpr std::array kColours{"32", "36", "33", "35", "31"};
    return in_colour ? cat("\x1b[1;", kColours.at(static_cast<size_t>(severity)), 'm', text, "\x1b[0m")
                     : cat(text);
}

std::string sentence_of(const Finding& finding) { return printable(finding.sentence()); }

size_t known_among(const Findings& findings) {
    return static_cast<size_t>(
        std::ranges::count_if(findings, [](const Finding& finding) { return finding.known != nullptr; }));
}

std::string counts_text(const Findings& findings) {
    std::vector<std::string> counts;
    for (const Severity severity : {Severity::kCritical, Severity::kUnknown, Severity::kWarning}) {
        const auto count = static_cast<size_t>(std::ranges::count(findings, severity, &Finding::severity));
        if (count > 0)
            counts.push_back(severity == Severity::kWarning ? plural(count, "warning")
                                                            : cat(count, ' ', name_of(severity)));
    }
    const size_t known = known_among(findings);
    if (counts.empty()) counts.emplace_back(known > 0 ? "nothing new" : "no findings");
    if (known > 0) counts.push_back(cat(known, " known"));
    if (const size_t notes =
            static_cast<size_t>(std::ranges::count(findings, Severity::kNote, &Finding::severity)) - known;
        notes > 0)
        counts.push_back(plural(notes, "note"));
    return join(counts, ", ");
}

// In the order of each group's first finding.
std::vector<std::vector<const Finding*>> grouped_by_advice(const Findings& findings) {
    std::vector<std::vector<const Finding*>> groups;
    std::map<std::pair<Severity, std::string_view>, size_t> positions;
    for (const Finding& finding : findings) {
        const auto [entry, is_new] = positions.try_emplace({finding.severity, finding.advice}, groups.size());
        if (is_new) groups.emplace_back();
        groups[entry->second].push_back(&finding);
    }
    return groups;
}

// The notes come last.
std::span<const Finding> faults_among(const Findings& findings) {
    return {findings.begin(), std::ranges::find(findings, Severity::kNote, &Finding::severity)};
}

// Notes that say the same of several places share a line.
Findings with_merged_notes(const Findings& findings) {
    const std::span<const Finding> faults = faults_among(findings);
    const std::span<const Finding> notes = std::span(findings).subspan(faults.size());
    Findings merged(faults.begin(), faults.end());
    std::map<std::string, std::vector<std::string>> places;
    for (const Finding& note : notes) {
        if (!note.known) places[note.what()].push_back(note.where());
    }
    for (const Finding& note : notes) {
        if (note.known) {
            merged.push_back(note);
            continue;
        }
        const auto entry = places.extract(note.what());
        if (!entry) continue;
        Finding& line = merged.emplace_back(note);
        if (entry.mapped().size() == 1) continue;
        line.message = cat(some_of(entry.mapped()), ": ", entry.key());
        line.is_summary = true;
    }
    return merged;
}

}  // namespace

void set_quantity(Json& json, std::string_view key, const std::optional<Quantity>& quantity) {
    json.set_or_null(key, std::optional<bool>());
    if (quantity) std::visit([&](auto number) { json.set(key, number); }, *quantity);
}

void add_known(Json& json, const Finding& finding) {
    if (!finding.known) return;
    const auto or_null = [](const std::string& text) {
        return text.empty() ? std::nullopt : std::optional(text);
    };
    Json known = Json::object();
    known.set("severity", name_of(finding.known->severity))
        .set_or_null("until", or_null(finding.known->until))
        .set_or_null("remark", or_null(finding.known->remark));
    json.set("known", std::move(known));
}

std::string status_word(Severity status, bool in_colour) {
    return painted(upper_case(name_of(status)), status, in_colour) + ": ";
}

std::string severity_column(Severity severity, bool in_colour) {
    return painted(padded(name_of(severity), kSeverityWidth), severity, in_colour);
}

std::string verdict_text(const Verdict& verdict, bool in_colour) {
    return cat(status_word(verdict.status(), in_colour), counts_text(verdict.findings()),
               verdict.scope.empty() ? "" : "; ", verdict.scope, '\n');
}

std::string details_text(const Findings& findings, bool in_colour, bool is_wrapped) {
    const std::string indent(kSeverityWidth, ' ');
    const Findings lines = with_merged_notes(findings);
    std::string text;
    std::set<std::string> commands;
    for (const std::vector<const Finding*>& group : grouped_by_advice(lines)) {
        for (const Finding* finding : group) {
            const std::string sentence = cat(sentence_of(*finding), " [", name_of(finding->check), ']');
            append(text, severity_column(finding->severity, in_colour),
                   is_wrapped ? paragraph(sentence, indent).substr(kSeverityWidth) : sentence + '\n');
            // On one line, to be pasted, and once for a link.
            if (finding->take_out && commands.insert(*finding->take_out).second)
                append(text, indent, kTakeOutAdvice, ' ', *finding->take_out, '\n');
        }
        if (!group.front()->advice.empty()) text += paragraph(group.front()->advice, indent);
    }
    return text;
}

std::string findings_text(const Verdict& verdict, const Findings& entries, bool in_colour) {
    const Findings& findings = verdict.findings();
    if (findings.size() == 1 && findings.front().advice.empty() && verdict.status() != Severity::kOk)
        return cat(status_word(verdict.status(), in_colour), sentence_of(findings.front()), '\n');
    return cat(verdict_text(verdict, in_colour), details_text(entries, in_colour, false),
               entries.size() + known_among(findings) < findings.size() ? "-d lists every finding.\n" : "");
}

std::string findings_line(const Verdict& verdict, const Findings& entries) {
    constexpr size_t kUsualLength = 160;
    const std::span<const Finding> faults = faults_among(entries);
    std::string line = status_word(verdict.status(), false);
    if (const size_t known = known_among(verdict.findings()); faults.empty())
        return cat(line, known > 0 ? cat("nothing new, ", known, " known") : "no findings", "; ",
                   verdict.scope, '\n');
    line += sentence_of(faults.front());
    size_t shown = 1;
    for (; shown < faults.size() && line.size() + sentence_of(faults[shown]).size() < kUsualLength; ++shown)
        append(line, "; ", sentence_of(faults[shown]));
    return cat(line, shown < faults.size() ? cat(" (and ", faults.size() - shown, " more)") : "", '\n');
}

std::string findings_json(const Verdict& verdict, bool pretty,
                          const std::function<void(JsonWriter&)>& add_more) {
    const std::span<const Finding> faults = faults_among(verdict.findings());
    const std::span<const Finding> notes = std::span(verdict.findings()).subspan(faults.size());
    std::string text;
    JsonWriter json(text, pretty);
    json.open_object(Json::object().set("status", name_of(verdict.status())))
        .key("findings")
        .array(faults, finding_json);
    if (!notes.empty()) json.key("notes").array(notes, finding_json);
    if (verdict.host()) json.key("host").add(Json::string(*verdict.host()));
    if (add_more) add_more(json);
    json.close();
    return text;
}

}  // namespace rdmastat::output
