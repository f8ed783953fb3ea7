#include "files/fabric/fabric_file.h"

#include <algorithm>
#include <set>

#include "base/error.h"
#include "base/file.h"
#include "base/text.h"
#include "fabric/compare/planned_ports.h"
#include "files/fabric/fabric_snapshot_file.h"
#include "files/fabric/port_list.h"
#include "files/fabric/topology_file.h"
#include "files/ibdiagnet/db_csv_file.h"
#include "files/limits.h"
#include "files/plan/cable_plan.h"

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

// The first line that is of some format decides, since a title or a command may stand above it.
fabric::Topology read_lines(std::string text, const std::string& name) {
    constexpr size_t kHeadBytes = 64 << 10;
    const std::string head = text.substr(0, kHeadBytes);
    LineReader lines(name, std::move(text));
    for (LineReader first(name, head); const std::optional<std::string> line = first.next();) {
        if (is_port_list_line(trim(*line))) return read_port_list(lines, name);
        if (is_node_line(*line)) return read_topology(lines, name);
    }
    const std::optional<char> separator = plan_separator(head);
    return separator ? read_cable_plan(lines, *separator, name) : read_topology(lines, name);
}

}  // namespace

fabric::SavedFabric parse_fabric(std::string text, const std::string& name) {
    if (trim(text, " \t\r\n\xEF\xBB\xBF").starts_with('{')) return parse_fabric_snapshot(text, name);
    if (is_db_csv(text)) return {name, parse_db_csv(text, name)};
    fabric::Topology topology = read_lines(std::move(text), name);
    if (topology.linked_ports().empty()) throw Error(name + " has no links; is it cut short?");
    topology.has_states = std::ranges::any_of(topology.linked_ports(), [&](fabric::End end) {
        return topology.port(end).info.value_or(mad::PortInfo{}).physical_state != 0;
    });
    return {name,
            {.origin = {}, .topology = std::make_shared<fabric::Topology>(std::move(topology)), .ports = {}}};
}

fabric::SavedFabric load_fabric(const std::string& path, const fabric::NameMap& names) {
    InputFile file(path);
    fabric::SavedFabric dump = parse_fabric(file.read_all(kMostFileBytes), file.name());
    const auto topology = std::make_shared<fabric::Topology>(*dump.sweep.topology);
    dump.sweep.topology = topology;
    number_planned_ports(*topology);
    add_what_is_implied(*topology);
    name_nodes(*topology, names);
    return dump;
}

fabric::Sweep load_counters(const std::string& path, const fabric::NameMap& names) {
    fabric::SavedFabric dump = load_fabric(path, names);
    dump.require(dump.sweep.has_counters(), "counters");
    return std::move(dump.sweep);
}

fabric::Topology load_topology(const std::string& path) {
    InputFile file(path);
    return parse_fabric(file.read_all(kMostFileBytes), file.name()).topology();
}

}  // namespace rdmastat::files
