#include "fabric/checks/path_faults.h"

#include <algorithm>
#include <map>
#include <set>

#include "fabric/checks/checks.h"
#include "fabric/down_ports.h"

namespace rdmastat::fabric {
namespace {

using NodeKey = FabricPort::NodeKey;
using PortKey = FabricPort::Key;

NodeKey key_of(const Topology& topology, uint32_t node) { return topology.fabric_port({node, 0}).node_key(); }

// A finding may have its place from the earlier topology, so all is looked up by key.
class Way {
public:
    Way(const SharedLinks& shared, const Topology& now, const Topology& then) {
        for (const auto& [link, routes] : shared.routes) {
            const End peer = now.port(link).peer.value_or(link);
            for (const End side : {link, peer}) {
                links_.emplace(now.fabric_port(side).key(), link);
                if (!now.joins_switches(link)) continue;
                trunks_[key_of(now, side.node)].push_back(link);
                switches_.insert(side.node);
            }
        }
        for (const Topology* topology : {&now, &then}) {
            for (const uint32_t node : topology->switches()) all_switches_.insert(key_of(*topology, node));
        }
    }

    const std::set<uint32_t>& switches() const { return switches_; }

    std::vector<End> links_for(const Finding& finding) const {
        const Place& place = finding.place;
        if (!place.node) return {};
        const auto own = links_.find(place.node->key());
        if (own != links_.end()) return {own->second};
        const bool is_loss = finding.check == CheckId::kLinkState || finding.check == CheckId::kUplinks;
        if (!is_loss || (place.peer && !all_switches_.contains(place.peer->node_key()))) return {};
        std::vector<End> links;
        for (const std::optional<FabricPort>* side : {&place.node, &place.peer}) {
            const auto found = *side ? trunks_.find((*side)->node_key()) : trunks_.end();
            if (found != trunks_.end()) links.insert(links.end(), found->second.begin(), found->second.end());
        }
        return links;
    }

private:
    std::map<PortKey, End> links_;
    std::map<NodeKey, std::vector<End>> trunks_;  // The links to other switches that routes cross.
    std::set<uint32_t> switches_;                 // Those that have any.
    std::set<NodeKey> all_switches_;
};

Findings notes_on_down_ports(Source& source, const Way& way, const Findings& findings) {
    const Topology& topology = source.topology();
    std::set<PortKey> told;
    for (const Finding& finding : findings) {
        for (const std::optional<FabricPort>* side : {&finding.place.node, &finding.place.peer}) {
            if (*side) told.insert((*side)->key());
        }
    }
    std::vector<End> ports;
    for (const uint32_t node : way.switches())
        std::ranges::copy(topology.counting_ports(node), std::back_inserter(ports));
    const Sweep down = read_down_ports(source, std::move(ports), 0);
    Findings notes;
    for (const PortCounters& port : down.ports) {
        if (has_had_link(down, port.end) != true || told.contains(topology.fabric_port(port.end).key()))
            continue;
        notes.push_back({Severity::kNote, CheckId::kLinkState, topology.place_of(port.end),
                         "it is down, and once had a link",
                         "If that led to a switch, the others carry its routes. 'rdmastat fabric links down' "
                         "tells more."});
    }
    return notes;
}

}  // namespace

std::vector<PathFault> faults_along(const SharedLinks& shared, Source& source, const Sweep& now,
                                    const Sweep& before) {
    const CheckSet checks{CheckId::kLinkState, CheckId::kLinkWidth, CheckId::kLinkSpeed, CheckId::kChange,
                          CheckId::kUplinks};
    Evidence evidence;
    evidence.sweep.topology = now.topology;
    evidence.before.emplace().topology = before.topology;
    Findings findings = run_checks(checks, evidence);
    std::erase_if(findings, [&](const Finding& finding) {
        return !checks.contains(finding.check) || finding.severity == Severity::kNote;
    });
    const Way way(shared, *now.topology, *before.topology);
    std::ranges::move(notes_on_down_ports(source, way, findings), std::back_inserter(findings));
    sort_worst_first(findings);

    std::vector<PathFault> faults;
    for (Finding& finding : findings) {
        std::vector<End> links = way.links_for(finding);
        if (!links.empty()) faults.push_back({std::move(finding), std::move(links)});
    }
    return faults;
}

}  // namespace rdmastat::fabric
