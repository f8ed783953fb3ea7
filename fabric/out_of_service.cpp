#include "fabric/out_of_service.h"

#include <algorithm>
#include <array>
#include <utility>

#include "base/text.h"
#include "counters/reading.h"
#include "fabric/tiers.h"

namespace rdmastat::fabric {
namespace {

// Such a link slows or breaks whatever is routed over it. One that only drops packets may be innocent.
bool tells_of_bad_link(const Finding& finding) {
    if (finding.severity != Severity::kWarning && finding.severity != Severity::kCritical) return false;
    if (finding.check == CheckId::kCounter) {
        if (!finding.counter || finding.reason != Reason::kOther) return false;
        const CounterKey key = CounterKey::of(*finding.counter, rdmastat::Source::kPort);
        return key.role() == Role::kFlaps || key.role() == Role::kDamage || key.role() == Role::kCrcErrors;
    }
    return finding.check == CheckId::kBer || finding.check == CheckId::kCableBer ||
           finding.check == CheckId::kLinkWidth || finding.check == CheckId::kLinkSpeed;
}

}  // namespace

bool OutOfService::is_gone(End end) const {
    const std::optional<End> peer = topology_.port(end).peer;
    return !peer || topology_.state_of(end) != mad::PortState::kActive ||
           commands_.contains(std::min(end, *peer));
}

// Adapters forward nothing, so only switches are on the way.
std::vector<bool> OutOfService::reached_from(uint32_t start, Way way) const {
    std::vector<std::array<bool, 2>> is_seen(topology_.nodes.size());  // Before and after it has turned down.
    std::vector<bool> is_reached(topology_.nodes.size());
    for (std::vector<std::pair<uint32_t, bool>> left{{start, false}}; !left.empty();) {
        const auto [node, has_turned] = left.back();
        left.pop_back();
        if (std::exchange(is_seen[node].at(has_turned ? 1 : 0), true)) continue;
        is_reached[node] = true;
        for (const End end : topology_.linked_ports(node)) {
            if (is_gone(end)) continue;
            const uint32_t next = topology_.port(end).peer->node;
            if (!topology_.nodes[next].is_switch() || (has_turned && tiers_[next] > tiers_[node])) continue;
            left.emplace_back(next, has_turned || (way == Way::kUpThenDown && tiers_[next] < tiers_[node]));
        }
    }
    return is_reached;
}

std::optional<std::string> OutOfService::command_for(End end) {
    const std::optional<End> peer = topology_.port(end).peer;
    if (!topology_.joins_switches(end)) return std::nullopt;
    const End link = std::min(end, *peer);
    if (const auto known = commands_.find(link); known != commands_.end()) return known->second;

    // Not by LID, which may be another switch's by the time that a file is read.
    const Guid guid = topology_.node(link).info.guid;
    const auto has_guid = [&](const Node& node) { return node.info.guid == guid; };
    if (guid == 0 || is_gone(link) || std::ranges::count_if(topology_.nodes, has_guid) > 1)
        return std::nullopt;

    if (tiers_.empty()) tiers_ = tiers_of(topology_);
    const auto [lower, upper] = tiers_[end.node] <= tiers_[peer->node] ? std::pair(end.node, peer->node)
                                                                       : std::pair(peer->node, end.node);
    // The routing of a tree takes no way that goes down and up again, so a cable alone is no way to a leaf.
    const std::vector<bool> before = reached_from(lower, Way::kUpThenDown);
    const Guid port_guid = topology_.port(topology_.addressed(link)).guid;
    commands_[link] =
        cat("ibportstate -G ", mad::guid_text(port_guid != 0 ? port_guid : guid), ' ', link.port, " disable");
    const std::vector<bool> after = reached_from(lower, Way::kUpThenDown);
    bool cuts_off = !reached_from(lower, Way::kAny)[upper];
    for (uint32_t node = 0; node < before.size(); ++node)
        cuts_off = cuts_off || (tiers_[node] == kLeafTier && before[node] && !after[node]);
    if (!cuts_off) return commands_[link];
    commands_.erase(link);
    return std::nullopt;
}

void advise_taking_out(const Topology& topology, Findings& findings) {
    std::vector<Finding*> bad;
    for (Finding& finding : findings) {
        if (finding.place.node && tells_of_bad_link(finding)) bad.push_back(&finding);
    }
    if (bad.empty()) return;
    std::ranges::stable_sort(bad, std::greater{}, &Finding::severity);
    std::map<FabricPort::Key, End> ends;
    for (const uint32_t node : topology.switches()) {
        for (const End end : topology.linked_ports(node)) ends.emplace(topology.fabric_port(end).key(), end);
    }
    OutOfService out_of_service(topology);
    std::map<FabricPort::Key, std::string> commands;
    for (const Finding* finding : bad) {
        const auto found = ends.find(finding->place.node->key());
        if (found == ends.end()) continue;
        const End end = found->second;
        if (const std::optional<std::string> command = out_of_service.command_for(end)) {
            for (const End side : {end, topology.port(end).peer.value_or(end)})
                commands.emplace(topology.fabric_port(side).key(), *command);
        }
    }
    // Any fault of the link may come to stand for the others.
    for (Finding& finding : findings) {
        const auto found = finding.place.node ? commands.find(finding.place.node->key()) : commands.end();
        if (found != commands.end() && finding.severity != Severity::kNote) finding.take_out = found->second;
    }
}

}  // namespace rdmastat::fabric
