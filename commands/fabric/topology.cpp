#include "output/fabric/topology.h"

#include <algorithm>
#include <map>
#include <set>

#include "base/text.h"
#include "commands/fabric/session.h"
#include "commands/families.h"
#include "fabric/down_ports.h"
#include "files/fabric/fabric_snapshot_file.h"
#include "files/fabric/topology_file.h"
#include "output/fabric/graphviz.h"
#include "output/fabric/slurm.h"

namespace rdmastat::commands {
namespace {

constexpr Word kSwitches{{.keyword = "switches", .summary = "Only switches."}};
constexpr Word kHosts{{.keyword = "hosts", .summary = "Only adapters."}};
constexpr Word kGraphviz{{.keyword = "graphviz",
                          .synonym = "dot",
                          .summary = "For Graphviz, by tier; -d unfolds the hosts.",
                          .company = {.excludes = "--json"}}};
constexpr Word kSlurm{{.keyword = "slurm",
                       .summary = "Print it as Slurm's topology.conf.",
                       .company = {.excludes = "graphviz --json"}}};
constexpr Word kDown{
    {.keyword = "down", .summary = "Only ports that are not active, first those that had a link."}};

// What a listing is held to: a target, or else everything.
class Part {
public:
    Part(FabricSession& session, const Arguments& arguments) : topology_(session.discover()) {
        const std::optional<std::string> text = arguments.get(kPart);
        if (!text) return;
        ports_.emplace();
        for (const auto& [node, port] : find_targets(topology_, *text, session.serial_finder()))
            (*ports_)[node].insert(port.value_or(0));
    }

    bool has_node(uint32_t node) const { return !ports_ || ports_->contains(node); }
    bool has_link(fabric::End end) const {
        return has_port(end) || has_port(topology_.port(end).peer.value_or(end));
    }

    fabric::Gaps gaps() const {
        fabric::Gaps own = topology_.gaps;
        std::erase_if(own, [&](const fabric::Gap& gap) {
            return gap.where.port == 0 ? !has_node(gap.where.node) : !has_link(gap.where);
        });
        return own;
    }

private:
    bool has_port(fabric::End end) const {
        return has_node(end.node) &&
               (!ports_ || ports_->at(end.node).contains(0) || ports_->at(end.node).contains(end.port));
    }

    const fabric::Topology& topology_;
    std::optional<std::map<uint32_t, std::set<uint8_t>>> ports_;  // Port 0 stands for all.
};

void nodes(Context& context, const Arguments& arguments) {
    FabricSession session(context, arguments);
    const Part part(session, arguments);
    const fabric::Topology& topology = session.topology();
    std::vector<uint32_t> chosen;
    for (uint32_t index = 0; index < topology.nodes.size(); ++index) {
        if (!part.has_node(index)) continue;
        const mad::NodeType type = topology.nodes[index].info.type;
        if ((arguments.has(kSwitches) && type == mad::NodeType::kSwitch) ||
            (arguments.has(kHosts) && type == mad::NodeType::kHost) ||
            (!arguments.has(kSwitches) && !arguments.has(kHosts)))
            chosen.push_back(index);
    }
    session.report(part.gaps());
    std::optional<fabric::AliasGuids> aliases;
    if (context.format().details && session.file()) {
        aliases = session.file()->aliases;
        if (!aliases) context.notify(session.file()->name + " holds no alias GUIDs or virtual ports");
    } else if (context.format().details) {
        fabric::Gaps gaps;
        aliases = read_aliases(session.live().window(), topology, chosen, gaps);
        session.report(gaps);
    }
    if (!context.format().json) return context.out.write(output::nodes_text(topology, chosen, aliases));
    context.print_json(chosen, [&](uint32_t index) { return output::node_json(topology, index, aliases); });
}

void list_fabric_links(Context& context, const Arguments& arguments) {
    FabricSession session(context, arguments);
    const Part part(session, arguments);
    const fabric::Topology& topology = session.topology();
    std::vector<fabric::End> ends = topology.links();
    std::erase_if(ends, [&](fabric::End end) { return !part.has_link(end); });
    if (arguments.has(kDown) || arguments.has(kAll)) {
        for (uint32_t node = 0; node < topology.nodes.size(); ++node) {
            for (fabric::End end{node, 1}; end.port < topology.nodes[node].ports.size(); ++end.port) {
                if (!topology.port(end).is_linked() && part.has_link(end)) ends.push_back(end);
            }
        }
        session.source().read_unseen(ends);
        std::ranges::sort(ends);
    }
    if (arguments.has(kDown))
        std::erase_if(ends, [&](fabric::End end) {
            return topology.has_states ? topology.state_of(end) == mad::PortState::kActive
                                       : topology.port(end).is_linked();
        });
    std::optional<fabric::Sweep> past;
    if (arguments.has(kDown))
        sort_by_past(ends, past.emplace(read_down_ports(session.source(), ends, fabric::kModules)));
    session.report(part.gaps());
    if (context.format().csv) return context.out.write(output::links_csv(topology, ends));
    if (!context.format().json) return context.out.write(output::links_text(topology, ends, past));
    context.print_json(ends, [&](fabric::End end) {
        return past ? output::down_link_json(*past, end) : output::link_json(topology, end);
    });
}

void show_fabric_port(Context& context, const Arguments& arguments) {
    FabricSession session(context, arguments);
    std::vector<fabric::End> ends =
        session.find_ports(arguments, FabricSession::Ports::kCounting, fabric::Search::kWithPeers);
    const fabric::Topology& topology = session.topology();
    std::vector<fabric::End> peers = ends;
    for (fabric::End& end : peers) end = topology.port(end).peer.value_or(end);
    session.source().read_ports(peers);
    session.report(session.gaps_for_target());
    std::erase_if(ends, [&](fabric::End end) {
        const bool is_unknown = !topology.port(end).info && !topology.port(end).unseen;
        if (is_unknown && context.problems().empty())
            context.report(topology.name_of(end) + ": its PortInfo could not be read");
        return is_unknown;
    });
    if (context.format().json)
        return context.print_json(ends, std::bind_front(output::fabric_port_json, std::cref(topology)));
    context.out.write(join(ends, "\n", std::bind_front(output::fabric_port_text, std::cref(topology))));
}

void print_for_slurm(Context& context, const fabric::Topology& topology) {
    const auto [text, left_out] = output::slurm_topology(topology);
    if (!left_out.empty())
        context.notify(cat("left out ", plural(left_out.size(), "adapter"),
                           " without a host's name: ", some_of(left_out, 1)));
    context.out.write(text);
}

void print_topology(Context& context, const Arguments& arguments) {
    FabricSession session(context, arguments);
    session.report(session.discover().gaps);
    if (arguments.has(kSlurm)) return print_for_slurm(context, session.topology());
    if (arguments.has(kGraphviz))
        return context.out.write(context.format().details ? output::unfolded_graphviz_text(session.topology())
                                                          : output::graphviz_text(session.topology()));
    if (context.format().json)
        return context.out.write(files::fabric_snapshot_text(session.source().read_counters({}, {0})));
    fabric::Gaps gaps;
    context.out.write(files::topology_text(session.topology(), session.source().read_switches(gaps)));
    session.report(gaps);
}

void managers(Context& context, const Arguments& arguments) {
    FabricSession session(context, arguments);
    const fabric::Topology& topology = session.discover();
    if (const auto& file = session.file())
        file->require(file->tables.managers.has_value(), "subnet managers");
    const fabric::Managers all = *session.source().read_tables(fabric::kManagers).managers;
    const std::vector<fabric::Manager>& found = all.seen;
    session.report(topology.gaps);
    for (const fabric::Manager& manager : found) {
        if (!manager.info) session.report({{manager.end, manager.failure}});
    }
    const size_t masters = all.masters().size();
    if (all.unseen_master) {
        context.report(
            cat("a master answers at LID ", *all.unseen_master, ", where directed routes do not get"));
    } else if (masters != 1) {
        context.report(masters > 1     ? cat(masters, " subnet managers are master")
                       : found.empty() ? "no port that was seen has a subnet manager"
                                       : "no subnet manager is master");
    }
    if (!context.format().json) return context.out.write(output::managers_text(topology, found));
    context.print_json(found, std::bind_front(output::manager_json, std::cref(topology)));
}

constexpr Slot kViaSlots[] = {{&kFrom}, {&kAt}, {&kVia}};
constexpr Slot kLinkSlots[] = {kPartSlot, {&kDown}, {&kAll, Use::kOptional, "Also the ports without a link."},
                               {&kFrom},  {&kAt},   {&kVia}};
constexpr Slot kFabricPortSlots[] = {{&kTarget, Use::kRequired}, {&kTargetPort}, {&kFrom}, {&kAt}, {&kVia}};
constexpr Slot kNodeSlots[] = {kPartSlot, {&kSwitches}, {&kHosts}, {&kFrom}, {&kAt}, {&kVia}};
constexpr Slot kTopologySlots[] = {{&kGraphviz}, {&kSlurm}, {&kFrom}, {&kAt}, {&kVia}};

constexpr Command kFabricTopologyCommands[] = {
    {{"fabric nodes", kNodeSlots, &kFabric, "List nodes with their GUIDs and LIDs; -d adds alias GUIDs.",
      "fabric nodes switches", kEntersFabric},
     nodes},
    {{"fabric links", kLinkSlots, &kFabric, "List each link once, with its state, width and speed.",
      "fabric links down", kEntersFabric | kTakesCsv},
     list_fabric_links},
    {{"fabric port", kFabricPortSlots, &kFabric,
      "Show a port's state, and the widths and speeds that both ends allow.", "fabric port leaf3 17",
      kEntersFabric},
     show_fabric_port},
    {{"fabric topology", kTopologySlots, &kFabric, "Print the topology as ibnetdiscover does.",
      "fabric topology graphviz", kEntersFabric},
     print_topology},
    {{"fabric sm", kViaSlots, &kFabric, "List the subnet managers. Exits with 1 unless one is master.",
      "fabric sm", kEntersFabric},
     managers},
};

}  // namespace

std::span<const Command> fabric_topology_commands() { return kFabricTopologyCommands; }

}  // namespace rdmastat::commands
