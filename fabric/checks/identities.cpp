#include <algorithm>
#include <map>
#include <set>

#include "base/text.h"
#include "fabric/addresses.h"
#include "fabric/checks/checks.h"

namespace rdmastat::fabric {
namespace {

// Twins may share a name too, so each is told by where it is plugged in.
std::string located(const Topology& topology, End end) { return topology.place_of(end).text(); }

End entry_of(const Topology& topology, uint32_t node) { return {node, topology.nodes[node].info.entry_port}; }

template <class Key, class Add>
void for_each_duplicate(const std::map<Key, std::vector<End>>& owners, Add add) {
    for (const auto& [key, ends] : owners) {
        for (size_t i = 1; i < ends.size(); ++i) add(key, ends[i], ends.front());
    }
}

}  // namespace

void check_guids(const Evidence& evidence, Report& report) {
    const Topology& topology = evidence.topology();
    std::map<Guid, std::vector<End>> nodes;
    std::map<Guid, std::vector<End>> ports;
    for (uint32_t node = 0; node < topology.nodes.size(); ++node)
        nodes[topology.nodes[node].info.guid].push_back(entry_of(topology, node));
    for (const End end : topology.addressed_ports()) {
        if (topology.port(end).guid != 0) ports[topology.port(end).guid].push_back(end);
    }

    std::set<std::pair<uint32_t, uint32_t>> reported;
    for (const auto& [kind, owners] : {std::pair{"node", &nodes}, std::pair{"port", &ports}}) {
        for_each_duplicate(*owners, [&, what = kind](Guid guid, End end, End first) {
            if (!reported.emplace(end.node, first.node).second) return;
            report.add(Severity::kCritical, topology.place_of(end),
                       cat("its ", what, " GUID ", mad::guid_text(guid), " is also that of ",
                           located(topology, first)),
                       "The subnet manager cannot tell them apart. Burn a new GUID into one, or unplug it.");
            report.also_at(topology.place_of(first));
        });
    }
}

void check_descriptions(const Evidence& evidence, Report& report) {
    const Topology& topology = evidence.topology();
    std::map<std::string_view, std::vector<End>> nodes;
    for (uint32_t node = 0; node < topology.nodes.size(); ++node) {
        if (!topology.nodes[node].is_aggregation_node() && topology.nodes[node].mapped_name.empty())
            nodes[topology.nodes[node].description].push_back(entry_of(topology, node));
    }
    for (const auto& [description, ends] : nodes) {
        if (ends.size() < 2 || description.empty()) continue;
        // Unmanaged switches all leave the factory with one description, which is one finding and not
        // hundreds.
        const Node& first = topology.node(ends[0]);
        report.add(first.has_factory_description() ? Severity::kNote : Severity::kWarning,
                   topology.place_of(ends[0]),
                   cat(ends.size(), " nodes have the description ", quote(description), "; another is ",
                       located(topology, ends[1])),
                   "Name them in a node-name-map. On hosts, run rdma-ndd or write node_desc in sysfs.");
        report.also_at(topology.place_of(ends[1]));
    }
}

void check_shared_lids(const Evidence& evidence, Report& report) {
    const Topology& topology = evidence.topology();
    const Addresses addresses(topology);
    std::set<End> reported;
    for (uint16_t lid = 1; lid <= addresses.highest(); ++lid) {
        const std::vector<End>& owners = addresses.owners_of(lid);
        for (size_t i = 1; i < owners.size(); ++i) {
            if (!reported.insert(owners[i]).second) continue;
            report.add(
                Severity::kCritical, topology.place_of(owners[i]),
                cat("its LID ", lid, " is also that of ", located(topology, owners.front())),
                "Packets reach only one of them. Make the subnet manager sweep, and look for a second one.");
            report.also_at(topology.place_of(owners.front()));
        }
    }
}

void check_invalid_lids(const Evidence& evidence, Report& report) {
    const Topology& topology = evidence.topology();
    for (const End end : topology.addressed_ports()) {
        const std::optional<mad::PortInfo>& info = topology.port(end).info;
        if (const std::optional<std::string> fault = info ? fault_of_lid(*info) : std::nullopt) {
            report.add(Severity::kCritical, topology.place_of(end), *fault,
                       "Nothing can be sent to it. Check that a subnet manager runs and reaches it.",
                       info->lid == 0 ? Reason::kUnconfigured : Reason::kOther);
        }
    }
}

}  // namespace rdmastat::fabric
