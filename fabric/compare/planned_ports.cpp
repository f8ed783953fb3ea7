#include "fabric/compare/planned_ports.h"

#include <vector>

#include "base/error.h"
#include "base/text.h"
#include "fabric/compare/matching.h"
#include "fabric/port_labels.h"

namespace rdmastat::fabric {
namespace {

void number_ports_as(Topology& plan, uint32_t index, const Node& model) {
    Node& node = plan.nodes[index];
    std::vector<uint8_t> numbers(node.ports.size());
    std::vector<Port> ports(model.ports.size());
    ports[0] = node.ports[0];
    for (size_t old = 1; old < node.ports.size(); ++old) {
        const std::string& label = node.ports[old].label;
        if (label.empty()) continue;
        const std::optional<uint8_t> number = port_labelled(model, label);
        if (!number) throw Error("the plan does not fit: " + no_such_label_text(model, label));
        if (!ports[*number].label.empty())
            throw Error(cat("the plan has port ", *number, " of ", node.label(), " twice, as ",
                            quote(ports[*number].label), " and as ", quote(label)));
        numbers[old] = *number;
        ports[*number] = node.ports[old];
    }
    node.ports = std::move(ports);
    node.info.ports = model.info.ports;
    node.has_only_labels = false;
    for (End end{index, 1}; end.port < node.ports.size(); ++end.port) {
        Port& port = plan.port(end);
        port.label = port_label(model, end.port).value_or("");
        if (!port.peer) continue;
        if (port.peer->node == index) {
            port.peer->port = numbers[port.peer->port];
        } else {
            plan.port(*port.peer).peer = end;
        }
    }
}

}  // namespace

void number_planned_ports(Topology& plan, const Topology& found) {
    const Matching matching(plan, found);
    for (uint32_t index = 0; index < plan.nodes.size(); ++index) {
        const std::optional<uint32_t> there = matching.found_for(index);
        if (!there) continue;
        if (plan.nodes[index].has_only_labels) number_ports_as(plan, index, found.nodes[*there]);
        for (const End end : plan.linked_ports(index))
            plan.port(end).label = port_label(found.nodes[*there], end.port).value_or(plan.port(end).label);
    }
}

void number_planned_ports(Topology& plan) {
    for (uint32_t index = 0; index < plan.nodes.size(); ++index) {
        if (!plan.nodes[index].has_only_labels) continue;
        Node model = plan.nodes[index];
        model.info = {.type = mad::NodeType::kSwitch, .ports = kTwinCagePorts, .device = kQuantum2};
        model.ports.assign(model.info.ports + 1U, {});
        number_ports_as(plan, index, model);
    }
}

}  // namespace rdmastat::fabric
