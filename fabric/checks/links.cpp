#include <algorithm>
#include <map>

#include "base/text.h"
#include "fabric/checks/checks.h"
#include "fabric/compare/matching.h"

namespace rdmastat::fabric {
namespace {

// Links are comparable if they join the same two models.
using Model = std::tuple<mad::NodeType, uint32_t, uint16_t>;
using LinkKind = std::pair<Model, Model>;

LinkKind kind_of(const Topology& topology, End end) {
    const auto model = [](const Node& node) {
        return Model(node.info.type, node.info.vendor, node.info.device);
    };
    const Model near = model(topology.node(end));
    const Model far = model(topology.node(*topology.port(end).peer));
    return {std::min(near, far), std::max(near, far)};
}

std::string text_of(uint8_t lanes) { return cat(lanes, 'X'); }
std::string text_of(mad::Speed speed) { return std::string(name_of(speed)); }

// The mode of each link that the plan has as it is cabled.
std::map<End, mad::LinkMode> planned_modes(const Evidence& evidence) {
    std::map<End, mad::LinkMode> modes;
    if (!evidence.expected) return modes;
    const Topology& plan = *evidence.expected;
    const Matching matching(plan, evidence.topology());
    for (const End end : plan.linked_ports()) {
        const std::optional<End> peer = plan.port(end).peer;
        const std::optional<End> found = matching.found_for(end);
        if (!peer || !found || evidence.topology().port(*found).peer != matching.found_for(*peer)) continue;
        const std::optional<uint16_t> gbps = plan.port(end).planned_gbps;
        const bool has_planned_rate = gbps && evidence.topology().gbps_of(*found) == *gbps;
        modes[*found] = (has_planned_rate ? evidence.topology().mode_of(*found) : plan.mode_of(end))
                            .value_or(mad::LinkMode{});
    }
    return modes;
}

template <class Value>
void check_mode(const Evidence& evidence, std::optional<Value> mad::LinkMode::*part, Report& report) {
    const Topology& topology = evidence.topology();
    std::map<End, mad::LinkMode> planned = planned_modes(evidence);
    std::vector<End> links = topology.links();
    std::erase_if(links, [&](End end) { return !topology.port(end).peer || !topology.mode_of(end); });
    const auto active = [&](End end) { return *topology.mode_of(end).*part; };
    std::map<LinkKind, std::map<std::optional<Value>, size_t>> counts;
    for (const End end : links) ++counts[kind_of(topology, end)][active(end)];

    for (const End end : links) {
        constexpr std::string_view kReseat =
            "Reseat or replace the cable, and check what it and both ports allow.";
        if (!planned.empty() && active(end) && planned[end].*part == active(end)) continue;
        const Port& near = topology.port(end);
        const Port& far = topology.port(*near.peer);
        const std::optional<Value> enabled =
            best_common_mode(near.info.value_or(mad::PortInfo{}), far.info.value_or(mad::PortInfo{})).*part;
        // The most common, and of two that are as common the better.
        const auto& [usual, count] =
            *std::ranges::max_element(counts[kind_of(topology, end)], {},
                                      [](const auto& entry) { return std::pair(entry.second, entry.first); });
        // Where both ends allow no more, many such links are a design, and one in a hundred a slip.
        constexpr size_t kLoneAmong = 100;
        const bool is_lone = count > 1 && counts[kind_of(topology, end)][active(end)] <=
                                              std::max<size_t>(1, count / kLoneAmong);
        if (!active(end)) {
            report.add(Severity::kUnknown, topology.place_of(end),
                       "its port gives a code that rdmastat does not know", kReseat);
        } else if (active(end) < enabled) {
            report.add_slow(topology, end,
                            cat("it runs at ", text_of(*active(end)), ", but both ends have ",
                                text_of(*enabled), " enabled"),
                            kReseat);
        } else if (active(end) < usual && is_lone) {
            report.add_slow(topology, end,
                            cat("it runs at ", text_of(*active(end)), ", against ", text_of(*usual), " for ",
                                plural(count, "link"), " between the same models"),
                            kReseat);
        }
    }
}

}  // namespace

void check_link_states(const Evidence& evidence, Report& report) {
    const Topology& topology = evidence.topology();
    for (const End end : topology.links()) {
        for (const End side : {end, topology.port(end).peer.value_or(end)}) {
            const std::optional<mad::PortInfo>& info = topology.port(side).info;
            if (!info || info->state == mad::PortState::kActive) continue;
            report.add(Severity::kWarning, topology.place_of(side),
                       cat("the link is in ", name_of(info->state)),
                       "It carries no traffic. Check that a subnet manager runs and reaches it.",
                       Reason::kUnconfigured);
            break;
        }
    }
    for (uint32_t node = 0; node < topology.nodes.size(); ++node) {
        for (End end{node, 1}; end.port < topology.nodes[node].ports.size(); ++end.port) {
            const Port& port = topology.port(end);
            if (port.info && port.info->is_training() && !port.is_linked()) {
                report.add(Severity::kWarning, topology.place_of(end),
                           "the link is down, and trying to train",
                           "Check again. If it stays, reseat or replace the cable.");
            }
        }
    }
}

void check_link_widths(const Evidence& evidence, Report& report) {
    check_mode(evidence, &mad::LinkMode::lanes, report);
}

void check_link_speeds(const Evidence& evidence, Report& report) {
    check_mode(evidence, &mad::LinkMode::speed, report);
}

std::map<FabricPort::Key, Findings> slow_links_in(const Sweep& sweep) {
    Evidence evidence;
    evidence.sweep.topology = sweep.topology;
    std::map<FabricPort::Key, Findings> links;
    for (Finding& finding : run_checks({CheckId::kLinkWidth, CheckId::kLinkSpeed}, evidence)) {
        if (finding.reason != Reason::kSlowLink) continue;
        Findings& own = links[finding.place.node->key()];
        own.push_back(std::move(finding));
    }
    return links;
}

}  // namespace rdmastat::fabric
