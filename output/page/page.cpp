#include "output/page/page.h"

#include <algorithm>
#include <iterator>
#include <map>
#include <set>
#include <span>
#include <utility>

#include "base/json_writer.h"
#include "base/printable.h"
#include "base/text.h"
#include "counters/totals.h"
#include "fabric/checks/spots.h"
#include "fabric/port_labels.h"
#include "fabric/routing/link_loads.h"
#include "fabric/tiers.h"
#include "health/digest.h"
#include "output/fabric/topology.h"
#include "output/findings.h"
#include "output/page/sources.h"

namespace rdmastat::output {
namespace {

using fabric::End;

constexpr size_t kMostPageData = 4'600'000;
constexpr size_t kMostPageCauses = 40;

std::string html_text(std::string_view text) {
    std::string html;
    for (const char c : text) html += c == '<' ? "&lt;" : c == '&' ? "&amp;" : std::string(1, c);
    return html;
}

// Inside a script element only "<" can end it, and in JSON that occurs only in strings.
std::string script_safe(std::string_view json) {
    std::string safe;
    for (const char c : json) {
        if (c == '<') {
            safe += "\\u003c";
        } else {
            safe += c;
        }
    }
    return safe;
}

// In one pass, so that nothing which is put in is taken for a {{name}}.
std::string filled(std::string_view form, const std::map<std::string_view, std::string_view>& parts) {
    std::string text;
    for (size_t open = form.find("{{"); open != std::string_view::npos; open = form.find("{{")) {
        const size_t close = form.find("}}", open);
        append(text, form.substr(0, open), parts.at(form.substr(open + 2, close - open - 2)));
        form.remove_prefix(close + 2);
    }
    return text += form;
}

std::optional<std::string> printable_if_any(const std::optional<std::string>& text) {
    return text ? std::optional(printable(*text)) : std::nullopt;
}

Json pair_json(End end) { return std::move(Json::array().add(end.node).add(end.port)); }

// Absent unless it is exact: a counter that is stuck or was reset would pass for an idle link.
std::optional<double> known_load(const std::optional<Difference>& difference, std::optional<double> gbps) {
    const auto is_exact = [&](Role role) {
        const std::optional<Amount> amount = total_of(*difference, role);
        return amount && amount->is_exact();
    };
    return difference && is_exact(Role::kTxBytes) && is_exact(Role::kRxBytes) ? utilisation(*difference, gbps)
                                                                              : std::nullopt;
}

class PageData {
public:
    explicit PageData(const PageFacts& facts)
        : facts_(facts),
          sweep_(facts.evidence.sweep),
          topology_(*sweep_.topology),
          index_(topology_),
          spots_(topology_, facts.evidence),
          tiers_(tiers_of(topology_)) {
        if (facts.evidence.before && !sweep_.ports.empty()) baseline_.emplace(*facts.evidence.before, sweep_);
        for (uint32_t node = 0; node < topology_.nodes.size(); ++node)
            by_key_.emplace(topology_.fabric_port({node, 0}).node_key(), node);
        for (const End end : topology_.links()) links_.emplace(end, topology_.port(end).peer);
        for (const Finding& finding : facts.verdict.findings()) {
            // A known fault is a note, and its link must still not look healthy.
            if (finding.severity == Severity::kNote && finding.known == nullptr) continue;
            mark(finding.place, finding.severity);
            for (const Place& place : finding.also_at) mark(place, finding.severity);
        }
    }

    std::string text(const std::vector<DigestEntry>& causes) {
        std::vector<uint32_t> nodes(topology_.nodes.size());
        for (uint32_t node = 0; node < nodes.size(); ++node) nodes[node] = node;
        std::string text;
        JsonWriter json([&](std::string_view piece) { text += script_safe(piece); });
        json.open_object(Json::object().set("about", about_json()));
        json.key("nodes").array(nodes, [&](uint32_t node) { return node_facts(node); });
        json.key("links").array(links_,
                                [&](const auto& link) { return link_facts(link.first, link.second); });
        json.key("causes").array(causes, [&](const DigestEntry& cause) { return cause_facts(cause); });
        json.key("findings").open_array();
        for (const Finding& finding : facts_.verdict.findings()) {
            if (text.size() + advice_size_ > kMostPageData) break;
            json.add(finding_facts(finding));
        }
        std::vector<std::string> advice(advice_.size());
        for (const auto& [sentence, number] : advice_) advice[number] = printable(sentence);
        json.close().key("advice").array(advice, Json::string).close();
        return text;
    }

private:
    // Where this fabric has that port, which may be from an earlier topology or from a plan.
    std::vector<End> ends_of(const std::optional<FabricPort>& port) const {
        if (!port) return {};
        if (by_key_.count(port->node_key()) < 2) {
            const std::optional<fabric::Spots::Spot> spot = spots_.of(port);
            return spot && spot->is_found() ? std::vector{spot->end} : std::vector<End>{};
        }
        // Where twins cannot be told apart, neither may look healthy.
        fabric::Node wanted;
        wanted.info.guid = port->guid;
        wanted.description = port->description;
        const std::optional<uint32_t> described = index_.find(wanted);
        std::vector<End> ends;
        for (auto [twin, past] = by_key_.equal_range(port->node_key()); twin != past; ++twin) {
            const End end{twin->second, port->port.value_or(0)};
            if (described.value_or(end.node) == end.node && end.port < topology_.node(end).ports.size())
                ends.push_back(end);
        }
        return ends;
    }

    std::vector<End> ends_of(const Place& place) const {
        std::vector<End> ends = ends_of(place.node);
        std::ranges::copy(ends_of(place.peer), std::back_inserter(ends));
        return ends;
    }

    // A port without a link gets a row too if something is wrong there, since that is where a cable was.
    void mark(const Place& place, Severity severity) {
        const std::vector<End> ends = ends_of(place);
        if (ends.size() == 1 && place.node && place.peer)
            former_peers_.emplace(ends[0], (ends_of(place.node).empty() ? place.node : place.peer)->text());
        const auto is_down = [&](End end) { return end.port != 0 && !topology_.port(end).is_linked(); };
        for (const End end : ends) worst_[end] = std::max(worst_[end], severity);
        if (ends.size() == 2 && is_down(ends[0]) && is_down(ends[1])) {
            const auto [first, second] = std::minmax(ends[0], ends[1]);
            links_.erase(second);
            links_[first] = second;
            far_ends_.insert(second);
            return;
        }
        for (const End end : ends) {
            if (is_down(end) && !far_ends_.contains(end)) links_.emplace(end, std::nullopt);
        }
        // The far end may have another cable by now.
        if (ends.size() == 2 && is_down(ends[0]) != is_down(ends[1]))
            former_peers_.emplace(ends[is_down(ends[0]) ? 0 : 1],
                                  topology_.name_of(ends[is_down(ends[0]) ? 1 : 0]));
    }

    Severity worst_at(End end) const {
        const auto found = worst_.find(end);
        return found == worst_.end() ? Severity::kOk : found->second;
    }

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
        if (baseline_ && facts_.evidence.before)
            json.set("interval", duration_text(baseline_->seconds_between(facts_.evidence.before->uptime,
                                                                          sweep_.uptime)));
        return json;
    }

    Json node_facts(uint32_t index) const {
        const fabric::Node& node = topology_.nodes[index];
        const fabric::Hardware* hardware = sweep_.survey.hardware_of(index);
        Json json = Json::object();
        json.set("name", printable(node.label()))
            .set("guid", mad::known_guid_text(node.info.guid))
            .set("tier", tiers_[index]);
        add_addresses(json, index);
        if (hardware != nullptr || node.info.device != 0) json.set("model", model_of(node, hardware));
        if (const Severity worst = worst_at({index, 0}); worst != Severity::kOk)
            json.set("health", name_of(worst));
        if (node.is_aggregation_node()) json.set("is_engine", true);
        std::vector<std::string> labels;
        for (uint8_t port = 1; port < node.ports.size(); ++port) {
            const std::optional<std::string> label = port_label(node, port);
            if (!label) continue;
            labels.resize(port);
            labels.push_back(*label);
        }
        if (!labels.empty()) json.set("labels", labels);
        if (const std::string hosts = folded_hosts_text(topology_, index); node.is_switch() && !hosts.empty())
            json.set("hosts", printable(hosts));
        if (hardware == nullptr) return json;
        json.set("firmware", printable_if_any(hardware->general.firmware))
            .set("psid", printable_if_any(hardware->general.psid))
            .set("uptime", hardware->general.uptime)
            .set("celsius", hardware->temperature.now);
        return json;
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

    Json link_facts(End end, std::optional<End> peer) const {
        const Severity worst = std::max(worst_at(end), worst_at(peer.value_or(end)));
        const std::optional<mad::PortState> state = topology_.state_of(end);
        const std::optional<fabric::LinkLoad> moved =
            baseline_ ? std::optional(load_of(sweep_, *baseline_, end)) : std::nullopt;
        const bool is_vouched_for = are_counters_judged() && state == mad::PortState::kActive && peer &&
                                    is_read(end) && is_read(*peer) &&
                                    (!moved || (moved->here && moved->at_peer));
        Json json = Json::object();
        json.set("a", pair_json(end));
        if (peer) json.set("b", pair_json(*peer));
        json.set("health", worst != Severity::kOk || is_vouched_for ? name_of(worst) : "unchecked")
            .set("mode", mode_text(topology_, end));
        if (const auto former = former_peers_.find(end); !peer && former != former_peers_.end())
            json.set("former", printable(former->second));
        if (!topology_.port(end).is_linked()) return std::move(json.set("is_down", true));
        json.set("gbps", topology_.gbps_of(end));
        if (state && state != mad::PortState::kActive) json.set("state", name_of(*state));
        if (moved) add_movement(json, *moved);
        return json;
    }

    void add_movement(Json& json, const fabric::LinkLoad& moved) const {
        const std::optional<double> gbps = topology_.gbps_of(moved.end);
        if (const auto load = std::max(known_load(moved.here, gbps), known_load(moved.at_peer, gbps)))
            json.set("percent", to_real(fixed(*load * 100, 1)));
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

    Json ends_json(const std::vector<Place>& places) const {
        Json ends = Json::array();
        for (const Place& place : places) {
            for (const End end : ends_of(place)) ends.add(pair_json(end));
        }
        return ends;
    }

    Json finding_facts(const Finding& finding) {
        std::vector<Place> places = finding.also_at;
        places.insert(places.begin(), finding.place);
        Json json = words_of(finding);
        json.set("at", ends_json(places));
        if (!finding.mentions.empty()) json.set("mentions", ends_json(finding.mentions));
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
    fabric::NodeIndex index_;
    fabric::Spots spots_;
    std::multimap<FabricPort::NodeKey, uint32_t> by_key_;
    std::vector<unsigned> tiers_;
    std::optional<fabric::Baseline> baseline_;
    std::map<End, std::optional<End>> links_;
    std::set<End> far_ends_;                   // Of the links that are gone.
    std::map<End, std::string> former_peers_;  // Where only one end of such a link is left.
    std::map<End, Severity> worst_;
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

std::string page_text(const PageFacts& facts) {
    const std::vector<DigestEntry> causes = leading_causes(facts.verdict.findings());
    Findings told;
    for (const DigestEntry& cause : causes) told.push_back(cause.finding);
    const std::string plain = html_text(verdict_text(facts.verdict, false) + details_text(told, false, true));
    const std::string data = PageData(facts).text(causes);
    return filled(kPageHtml,
                  {{"style", kPageStyle}, {"plain", plain}, {"data", data}, {"script", kPageScript}});
}

}  // namespace rdmastat::output
