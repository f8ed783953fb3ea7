#include "files/fabric_file.h"

#include <algorithm>
#include <set>

#include "base/file.h"
#include "files/db_csv_file.h"
#include "files/fabric_snapshot_file.h"
#include "files/limits.h"
#include "files/topology_file.h"

namespace rdmastat::files {
namespace {

// Most files list only links. So a switch's other ports were down, unless its sweep failed there. And a link
// that leads to nothing known is a hole in that sweep.
void add_what_is_implied(fabric::Topology& topology) {
    std::set<fabric::End> failed;
    for (const fabric::Gap& gap : topology.gaps) failed.insert(gap.where);
    for (const fabric::End end : topology.counting_ports()) {
        fabric::Port& port = topology.port(end);
        if (failed.contains(end)) continue;
        if (!port.info && !port.peer) port.info.emplace();
        if (port.is_linked() && !port.peer)
            topology.gaps.push_back({end, "the file does not know the node at the other end"});
    }
}

fabric::Dump parse_dump(std::string text, const std::string& name) {
    if (is_fabric_snapshot(text)) return parse_fabric_dump(text, name);
    if (is_db_csv(text)) return {name, parse_db_csv(text, name)};
    fabric::Topology topology = parse_topology(std::move(text), name);
    if (topology.linked_ports().empty()) throw Error(name + " has no links; is it cut short?");
    topology.has_states = std::ranges::any_of(topology.linked_ports(), [&](fabric::End end) {
        return topology.port(end).info.value_or(mad::PortInfo{}).physical_state != 0;
    });
    return {name,
            {.origin = {}, .topology = std::make_shared<fabric::Topology>(std::move(topology)), .ports = {}}};
}

}  // namespace

fabric::Dump load_fabric(const std::string& path, const fabric::NameMap& names) {
    InputFile file(path);
    fabric::Dump dump = parse_dump(file.read_all(kMostFileBytes), file.name());
    const auto topology = std::make_shared<fabric::Topology>(*dump.sweep.topology);
    dump.sweep.topology = topology;
    add_what_is_implied(*topology);
    name_nodes(*topology, names);
    return dump;
}

fabric::Sweep load_baseline(const std::string& path, const fabric::NameMap& names) {
    InputFile file(path);
    const std::string text = file.read_all(kMostFileBytes);
    return !is_fabric_snapshot(text) && is_db_csv(text) ? parse_db_csv(text, file.name(), names)
                                                        : parse_fabric_snapshot(text, file.name(), names);
}

}  // namespace rdmastat::files
