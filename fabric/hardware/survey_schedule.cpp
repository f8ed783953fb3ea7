#include "fabric/hardware/survey_schedule.h"

#include <algorithm>
#include <set>

#include "base/text.h"
#include "fabric/hardware/cables.h"

namespace rdmastat::fabric {
namespace {

size_t hash_of_links(const Sweep& sweep, uint32_t node) {
    const Topology& topology = *sweep.topology;
    std::string text;
    for (const End end : topology.counting_ports(node)) {
        const End peer = topology.port(end).peer.value_or(end);
        const PortCounters* port = sweep.find(end);
        append(text, topology.node(peer).info.guid, '/', peer.port, ' ',
               port != nullptr ? port->value_of(Role::kFlaps).value_or(UINT64_MAX) : 0, ',');
    }
    return std::hash<std::string>{}(text);
}

}  // namespace

std::vector<uint32_t> SurveySchedule::due(const Sweep& sweep, Nanoseconds interval) {
    const Topology& topology = *sweep.topology;
    std::vector<uint32_t> nodes;
    std::vector<std::pair<Nanoseconds, uint32_t>> others;
    std::set<Guid> present;
    for (uint32_t node = 0; node < topology.nodes.size(); ++node) {
        const Guid guid = topology.nodes[node].info.guid;
        if (!present.insert(guid).second) continue;
        const auto asked = asked_.find(guid);
        if (asked == asked_.end() || asked->second.links != hash_of_links(sweep, node)) {
            nodes.push_back(node);
        } else {
            others.emplace_back(asked->second.uptime, node);
        }
    }
    std::erase_if(asked_, [&](const auto& entry) { return !present.contains(entry.first); });

    std::ranges::sort(others);
    const auto ports = static_cast<double>(sweep.ports.size());
    owed_ports_ =
        others.empty() ? 0 : std::min(owed_ports_ + ports * in_seconds(interval) / in_seconds(kRound), ports);
    for (const auto& [uptime, node] : others) {
        if (owed_ports_ <= 0) break;
        owed_ports_ -= static_cast<double>(topology.counting_ports(node).size());
        nodes.push_back(node);
    }
    return nodes;
}

void SurveySchedule::note_asked(const Sweep& sweep, uint32_t node) {
    asked_[sweep.topology->nodes[node].info.guid] = {sweep.uptime, hash_of_links(sweep, node)};
}

std::vector<End> ports_to_survey(const Topology& topology, uint32_t node) {
    std::vector<End> ends = ends_of_cables(topology, topology.counting_ports(node));
    std::erase_if(ends, [&](End end) { return end.node != node; });
    return ends;
}

}  // namespace rdmastat::fabric
