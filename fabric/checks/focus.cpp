#include "fabric/checks/focus.h"

#include <algorithm>
#include <deque>

#include "base/host_list.h"
#include "base/text.h"
#include "fabric/addresses.h"

namespace rdmastat::fabric {
namespace {

// Wherever it is found, it hurts every part.
bool is_of_whole_fabric(const Finding& finding) {
    return !finding.place.node || finding.check == CheckId::kLocalPort ||
           finding.check == CheckId::kRouting || finding.check == CheckId::kCreditLoop ||
           (finding.check == CheckId::kSubnetManager && finding.severity > Severity::kWarning);
}

}  // namespace

Focus::Focus(const Topology& found, const Evidence& evidence, std::string_view target,
             const SerialFinder& find_serial)
    : found_(found), plan_(evidence.expected ? &*evidence.expected : nullptr), spots_(found, evidence) {
    const std::vector<Spots::View>& views = spots_.views();
    std::deque<TargetFinder> finders;
    for (const Spots::View& view : views) finders.emplace_back(*view.topology);
    const auto add = [&](size_t view, const std::vector<Target>& targets) {
        for (const auto& [node, port] : targets) {
            const Spot spot = spots_.of(view, {node, port.value_or(0)});
            named_.insert(spot);
            neighbours_.insert(spots_.node_of(spot));
        }
        return !targets.empty();
    };
    const auto take = [&](std::string_view name) {
        bool is_known = false;
        for (size_t view = 0; view < views.size(); ++view) {
            is_known = add(view, finders[view].find(name)) || is_known;
            if (views[view].survey != nullptr)
                is_known = add(view, targets_with_serial(*views[view].survey, name)) || is_known;
        }
        return is_known || add(0, find_serial(name));
    };
    take_each_name(found, target, take);

    for (size_t view = 0; view < views.size(); ++view) {
        const Topology& topology = *views[view].topology;
        for (const End end : topology.linked_ports()) {
            const std::optional<End> peer = topology.port(end).peer;
            if (!peer || !is_named(spots_.of(view, end))) continue;
            far_ends_.insert(spots_.of(view, *peer));
            neighbours_.insert(spots_.of(view, {peer->node, 0}));
        }
    }
}

std::vector<End> Focus::ports() const {
    std::vector<End> ends = found_.linked_ports();
    std::erase_if(ends, [&](End end) { return !has({0, end}); });
    return ends;
}

// Such a finding stands at only one of the nodes that share something.
bool Focus::has_twin_of(CheckId check, End end) const {
    const Node& node = found_.node(end);
    const End address = found_.addressed(end);
    return std::ranges::any_of(named_, [&](Spot spot) {
        if (!spot.is_found()) return false;
        const Node& own = found_.node(spot.end);
        if (check == CheckId::kDuplicateDescription) return own.description == node.description;
        return std::ranges::any_of(found_.addressed_ports(spot.end.node), [&](End port) {
            if (check == CheckId::kDuplicateGuid)
                return own.info.guid == node.info.guid || found_.port(port).guid == found_.port(address).guid;
            return has_lid(found_, port, found_.lid_of(address).value_or(0)) ||
                   has_lid(found_, address, found_.lid_of(port).value_or(0));
        });
    });
}

bool Focus::concerns(const Finding& finding) const {
    const std::optional<Spot> here = spots_.of(finding.place.node);
    const std::optional<Spot> there = spots_.of(finding.place.peer);
    if (is_of_whole_fabric(finding) || !here || has(*here) || (there && has(*there))) return true;
    const CheckId check = finding.check;
    if (check == CheckId::kDuplicateDescription || check == CheckId::kDuplicateGuid ||
        check == CheckId::kDuplicateLid)
        return here->is_found() && has_twin_of(check, here->end);
    // A neighbour that is missing or was not read has one finding for all its cables.
    return neighbours_.contains(spots_.node_of(*here)) &&
           (here->is_found() ? here->end.port == 0 && finding.severity == Severity::kUnknown
                             : here->end.port == 0 || !there || check == CheckId::kTopology);
}

// The plan of one pod may well end at its uplinks.
void Focus::note_unplanned_switches(Findings& findings) const {
    const Matching matching(*plan_, found_);
    std::vector<std::string> names;
    for (const Spot& far : far_ends_) {
        if (far.is_found() && !is_named(far) && found_.node(far.end).is_switch() &&
            !matching.planned_for(far.end.node))
            names.push_back(found_.node(far.end).label());
    }
    if (names.empty()) return;
    findings.push_back({Severity::kNote,
                        CheckId::kTopology,
                        {},
                        cat("not compared: ", plural(names.size(), "cable"), " to ", host_list_text(names),
                            ", which the file does not have")});
}

void Focus::apply(const CheckSet& checks, Findings& findings) const {
    std::erase_if(findings, [&](const Finding& finding) { return !concerns(finding); });
    if (plan_ != nullptr && checks.contains(CheckId::kTopology)) note_unplanned_switches(findings);
    if (worst_of(findings) == Severity::kOk && ports().empty())
        findings.push_back({Severity::kUnknown,
                            CheckId::kNotRun,
                            {},
                            "the target has no link, so there is nothing to judge",
                            "'rdmastat fabric links down' shows the ports without a link."});
}

std::string Focus::text() const {
    std::set<uint32_t> nodes;
    for (const Spot& spot : named_) {
        if (spot.is_found()) nodes.insert(spot.end.node);
    }
    const std::vector<End> links = found_.links();
    return cat(nodes.size(), " of ", plural(found_.nodes.size(), "node"), " and ",
               std::ranges::count_if(links,
                                     [&](End end) {
                                         return has({0, end});
                                     }),
               " of ", plural(links.size(), "link"));
}

}  // namespace rdmastat::fabric
