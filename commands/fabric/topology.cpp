#include "output/fabric/topology.h"

#include <algorithm>

#include "commands/fabric/session.h"
#include "commands/families.h"
#include "files/fabric_snapshot_file.h"

namespace rdmastat::commands {
namespace {

constexpr Word kSwitches{{.keyword = "switches", .summary = "Only switches."}};
constexpr Word kHosts{{.keyword = "hosts", .summary = "Only adapters."}};
constexpr Word kGraphviz{{.keyword = "graphviz", .synonym = "dot", .summary = "Print it for Graphviz."}};

void nodes(Context& context, const Arguments& arguments) {
    FabricSession session(context, arguments);
    const fabric::Topology& topology = session.topology();
    std::vector<uint32_t> chosen;
    for (uint32_t index = 0; index < topology.nodes.size(); ++index) {
        const mad::NodeType type = topology.nodes[index].info.type;
        if ((arguments.has(kSwitches) && type == mad::NodeType::kSwitch) ||
            (arguments.has(kHosts) && type == mad::NodeType::kHost) ||
            (!arguments.has(kSwitches) && !arguments.has(kHosts)))
            chosen.push_back(index);
    }
    session.report(topology.gaps);
    if (!context.format().json) return context.out.write(output::nodes_text(topology, chosen));
    context.print_json(chosen, std::bind_front(output::node_json, std::cref(topology)));
}

void list_fabric_links(Context& context, const Arguments& arguments) {
    FabricSession session(context, arguments);
    const fabric::Topology& topology = session.topology();
    session.report(topology.gaps);
    if (!context.format().json) return context.out.write(output::links_text(topology));
    context.print_json(topology.links(), std::bind_front(output::link_json, std::cref(topology)));
}

void print_topology(Context& context, const Arguments& arguments) {
    if (arguments.has(kGraphviz) && context.format().json) throw Error("choose one of -j and graphviz");
    FabricSession session(context, arguments);
    session.report(session.topology().gaps);
    if (arguments.has(kGraphviz)) return context.out.write(output::graphviz_text(session.topology()));
    if (context.format().json) return context.out.write(files::fabric_snapshot_text(session.sweep({}, 0)));
    context.out.write(session.topology_text());
}

void managers(Context& context, const Arguments& arguments) {
    FabricSession session(context, arguments);
    const fabric::Topology& topology = session.topology();
    const std::vector<fabric::Manager> found = read_managers(session.window(), topology);
    session.report(topology.gaps);
    for (const fabric::Manager& manager : found) {
        if (!manager.info) session.report({{manager.end, manager.failure}});
    }
    if (found.empty()) context.report("no port has a subnet manager");
    if (!context.format().json) return context.out.write(output::managers_text(topology, found));
    context.print_json(found, std::bind_front(output::manager_json, std::cref(topology)));
}

constexpr Slot kViaSlots[] = {{&kVia}};
constexpr Slot kNodeSlots[] = {{&kSwitches}, {&kHosts}, {&kVia}};
constexpr Slot kTopologySlots[] = {{&kGraphviz}, {&kVia}};

constexpr Command kFabricTopologyCommands[] = {
    {{"fabric nodes", kNodeSlots, &kFabric, "List nodes with their GUIDs and LIDs.", "fabric nodes switches",
      kEntersFabric},
     nodes},
    {{"fabric links", kViaSlots, &kFabric, "List each link once, with its state, width and speed.",
      "fabric links", kEntersFabric},
     list_fabric_links},
    {{"fabric topology", kTopologySlots, &kFabric, "Print the topology as ibnetdiscover does.",
      "fabric topology graphviz", kEntersFabric},
     print_topology},
    {{"fabric sm", kViaSlots, &kFabric, "List the subnet managers.", "fabric sm", kEntersFabric}, managers},
};

}  // namespace

std::span<const Command> fabric_topology_commands() { return kFabricTopologyCommands; }

}  // namespace rdmastat::commands
