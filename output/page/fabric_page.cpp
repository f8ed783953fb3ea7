#include "output/page/fabric_page.h"

#include <algorithm>
#include <map>
#include <set>
#include <span>
#include <utility>

#include "base/json_writer.h"
#include "base/printable.h"
#include "base/text.h"
#include "counters/totals.h"
#include "fabric/port_labels.h"
#include "fabric/routing/link_loads.h"
#include "health/digest.h"
#include "output/fabric/topology.h"
#include "output/findings.h"
#include "output/page/fabric_map.h"
#include "output/page/page.h"

namespace rdmastat::output {
namespace {

using fabric::End;

constexpr size_t kMostPageCauses = 40;

std::optional<std::string> printable_if_any(const std::optional<std::string>& text) {
    return text ? std::optional(printable(*text)) : std::nullopt;
}

class PageData {
public:
    explicit PageData(const PageFacts& facts)
        : facts_(facts), sweep_(facts.evidence.sweep), topology_(*sweep_.topology), map_(facts.evidence) {
        if (facts.evidence.before && !sweep_.ports.empty()) baseline_.emplace(*facts.evidence.before, sweep_);
        for (const Finding& finding : facts.verdict.findings()) {
            // A known fault is a note, and its link must still not look healthy.
            if (finding.severity == Severity::kNote && finding.known == nullptr) continue;
            map_.mark(finding.place, finding.severity);
            for (const Place& place : finding.also_at) map_.mark(place, finding.severity);
        }
    }

    std::string text(const std::vector<DigestEntry>& causes) {
        std::string text;
        JsonWriter json([&](std::string_view piece) { text += script_safe(piece); });
        json.open_object(Json::object().set("about", about_json()));
        map_.write(
            json, [&](Json& node, uint32_t index) { add_node_facts(node, index); },
            [&](Json& link, End end, std::optional<End> peer) { add_link_facts(link, end, peer); });
        json.key("causes").array(causes, [&](const DigestEntry& cause) { return cause_facts(cause); });
        json.key("findings").open_array();
        for (const Finding& finding : facts_.verdict.findings()) {
            if (text.size() + advice_size_ > kMostPageFacts) break;
            json.add(finding_facts(finding));
        }
        std::vector<std::string> advice(advice_.size());
        for (const auto& [sentence, number] : advice_) advice[number] = printable(sentence);
        json.close().key("advice").array(advice, Json::string).close();
        return text;
    }

private:
    // One sample without a limit passes any number of errors.
    bool are_counters_judged() const {
        if (!facts_.evidence.before && facts_.evidence.rules.thresholds.empty()) return false;
        const std::optional<fabric::LocalFault>& fault = facts_.evidence.local_fault;
        return facts_.checks.contains(CheckId::kCounter) && !(fault && fault->stops_everything);
    }

    bool is_read(End end) const {
        const fabric::PortCounters* counters = sweep_.find(end);
        return counters != nullptr && !counters->empty() && counters->failure.empty();
    }

    Json about_json() const {
        std::set<std::string_view> ran;
        std::set<std::string_view> without_data;
        std::set<std::string_view> not_run;
        std::set<std::string_view> not_asked;
        for (const fabric::Check& check : fabric::all_checks()) {
            const std::string_view name = name_of(check.id);
            if (facts_.checks.contains(check.id)) {
                ran.insert(name);
                if (check.topics != 0 && !sweep_.survey.has_any(check.topics)) without_data.insert(name);
            } else if (facts_.dropped.contains(check.id)) {
                not_run.insert(name);
            } else if (check.runs != fabric::Runs::kEvenIfSkipped) {
                not_asked.insert(name);
            }
        }
        Json json = Json::object();
        json.set("status", name_of(facts_.verdict.status()))
            .set("verdict", trim(verdict_text(facts_.verdict, false)))
            .set("findings", facts_.verdict.findings().size())
            .set("host", printable(sweep_.origin.host))
            .set("time", sweep_.origin.time)
            .set("file", printable_if_any(facts_.file))
            .set("checks", ran)
            .set("without_data", without_data)
            .set("not_run", not_run)
            .set("not_asked", not_asked)
            .set("has_counters", are_counters_judged() && !sweep_.ports.empty());
        if (baseline_) json.set("interval", duration_text(baseline_->seconds()));
        return json;
    }

    void add_node_facts(Json& json, uint32_t index) const {
        const fabric::Node& node = topology_.nodes[index];
        const fabric::Hardware* hardware = sweep_.survey.hardware_of(index);
        json.set("guid", mad::known_guid_text(node.info.guid));
        add_addresses(json, index);
        if (hardware != nullptr || node.info.device != 0) json.set("model", model_of(node, hardware));
        std::vector<std::string> labels;
        for (size_t port = 1; port < node.ports.size(); ++port) {
            const std::optional<std::string> label = port_label(node, static_cast<uint8_t>(port));
            if (!label) continue;
            labels.resize(port);
            labels.push_back(*label);
        }
        if (!labels.empty()) json.set("labels", labels);
        if (hardware == nullptr) return;
        json.set("firmware", printable_if_any(hardware->general.firmware))
            .set("psid", printable_if_any(hardware->general.psid))
            .set("uptime", hardware->general.uptime)
            .set("celsius", hardware->temperature.now);
    }

    // What else a person may search for.
    void add_addresses(Json& json, uint32_t index) const {
        const fabric::Node& node = topology_.nodes[index];
        std::vector<unsigned> lids;
        std::vector<std::string> guids;
        for (const End end : topology_.addressed_ports(index)) {
            if (const std::optional<uint16_t> lid = topology_.lid_of(end)) lids.push_back(*lid);
            const fabric::Guid guid = topology_.port(end).guid;
            if (guid != 0 && guid != node.info.guid) guids.push_back(mad::guid_text(guid));
        }
        if (!lids.empty()) json.set("lids", lids);
        if (!guids.empty()) json.set("port_guids", guids);
        if (node.description != node.label()) json.set("description", printable(node.description));
    }

    void add_link_facts(Json& json, End end, std::optional<End> peer) const {
        const std::optional<mad::PortState> state = topology_.state_of(end);
        const std::optional<fabric::LinkLoad> moved =
            baseline_ ? std::optional(load_of(sweep_, *baseline_, end)) : std::nullopt;
        const bool is_vouched_for = are_counters_judged() && state == mad::PortState::kActive && peer &&
                                    is_read(end) && is_read(*peer) &&
                                    (!moved || (moved->here && moved->at_peer));
        if (is_vouched_for && map_.worst_on(end, peer) == Severity::kOk)
            json.set("health", name_of(Severity::kOk));
        json.set("mode", mode_text(topology_, end));
        if (!topology_.port(end).is_linked()) return;
        json.set("gbps", topology_.gbps_of(end));
        if (state && state != mad::PortState::kActive) json.set("state", name_of(*state));
        if (moved) add_movement(json, *moved);
    }

    void add_movement(Json& json, const fabric::LinkLoad& moved) const {
        if (moved.busier_end) json.set("percent", to_real(fixed(moved.utilisation * 100, 1)));
        double errors = 0;
        bool is_exact = true;
        for (const std::optional<Difference>* side : {&moved.here, &moved.at_peer}) {
            const std::optional<Amount> amount = *side ? total_errors(**side) : std::nullopt;
            errors += amount ? static_cast<double>(amount->delta) : 0;
            is_exact = is_exact && amount && amount->is_exact();
        }
        if (is_exact || errors > 0) json.set("errors", errors);
        if (!is_exact && errors > 0) json.set("or_more", true);
    }

    Json words_of(const Finding& finding) {
        const auto [advice, is_new] = advice_.try_emplace(finding.whole_advice(), advice_.size());
        if (is_new) advice_size_ += advice->first.size();
        Json json = Json::object();
        json.set("severity", name_of(finding.severity))
            .set("check", name_of(finding.check))
            .set("place", printable(finding.where()))
            .set("message",
                 printable(finding.what() + (finding.known ? cat(" (", finding.known->text(), ')') : "")))
            .set("advice", advice->second);
        return json;
    }

    Json finding_facts(const Finding& finding) {
        std::vector<Place> places = finding.also_at;
        places.insert(places.begin(), finding.place);
        Json json = words_of(finding);
        json.set("at", map_.ends_json(places));
        if (!finding.mentions.empty()) json.set("mentions", map_.ends_json(finding.mentions));
        return json;
    }

    Json cause_facts(const DigestEntry& cause) {
        std::vector<size_t> positions;
        for (const Finding* member : cause.members)
            positions.push_back(static_cast<size_t>(member - facts_.verdict.findings().data()));
        return std::move(words_of(cause.finding).set("findings", positions));
    }

    const PageFacts& facts_;
    const fabric::Sweep& sweep_;
    const fabric::Topology& topology_;
    FabricMap map_;
    std::optional<fabric::Baseline> baseline_;
    std::map<std::string, size_t> advice_;
    size_t advice_size_ = 0;
};

// As the text of `fabric check` has them.
std::vector<DigestEntry> leading_causes(const Findings& findings) {
    std::vector<DigestEntry> causes = digest_entries_of(findings);
    if (causes.size() <= kMostPageCauses) return causes;
    const Finding& first = causes[kMostPageCauses].finding;
    DigestEntry rest{{first.severity, first.check, {}, {}}, {}};
    for (const DigestEntry& cause : std::span(causes).subspan(kMostPageCauses))
        rest.members.insert(rest.members.end(), cause.members.begin(), cause.members.end());
    rest.finding.message = cat("and ", plural(rest.members.size(), "more finding"));
    causes.erase(causes.begin() + kMostPageCauses, causes.end());
    causes.push_back(std::move(rest));
    return causes;
}

}  // namespace

std::string fabric_page_text(const PageFacts& facts) {
    const std::vector<DigestEntry> causes = leading_causes(facts.verdict.findings());
    Findings told;
    for (const DigestEntry& cause : causes) told.push_back(cause.finding);
    return page_of(verdict_text(facts.verdict, false) + details_text(told, false, true),
                   PageData(facts).text(causes));
}

}  // namespace rdmastat::output
