#include <algorithm>
#include <map>

#include "base/text.h"
#include "fabric/addresses.h"
#include "fabric/checks/checks.h"

namespace rdmastat::fabric {
namespace {

// Follows the tables towards one LID after another. Ways to one LID merge, so each switch is visited once for
// it.
class RouteWalker {
public:
    RouteWalker(const Topology& topology, const ForwardingTables& tables)
        : topology_(topology), tables_(tables), visits_(topology.nodes.size()) {
        for (uint32_t node = 0; node < tables.size(); ++node) {
            if (tables[node]) (has_hosts(node) ? edge_switches_ : inner_switches_).push_back(node);
        }
    }

    void walk_to(uint16_t lid, End destination) {
        first_walk_of_lid_ = walks_ + 1;
        for (const uint32_t node : edge_switches_) walk(node, lid, destination, true);
        for (const uint32_t node : inner_switches_) walk(node, lid, destination, false);
    }

    void report_faults(Report& report) const {
        for (const auto& [key, fault] : faults_) {
            report.add(fault.severity, topology_.place_of(key.first),
                       cat("its forwarding table ", key.second, " for LID ", fault.lid, " of ",
                           topology_.node(fault.destination).label(),
                           fault.count > 1 ? cat(" and ", fault.count - 1, " more") : "",
                           fault.loop.empty() ? "" : ": " + cycle_text(fault.loop)),
                       fault.severity == Severity::kNote
                           ? "Hosts' traffic does not go there, and up-down routing often leaves no way."
                           : "Make the subnet manager route again, and read its log. 'rdmastat fabric trace' "
                             "shows the way.");
            report.mention(topology_.place_of(fault.destination));
            for (const End out : fault.loop) report.mention(topology_.place_of(out));
        }
    }

private:
    struct Fault {
        uint16_t lid;
        End destination;
        std::vector<End> loop;
        size_t count = 0;
        Severity severity = Severity::kNote;
    };

    bool has_hosts(uint32_t node) const {
        return std::ranges::any_of(topology_.nodes[node].ports, [&](const Port& port) {
            return port.peer && topology_.node(*port.peer).is_host();
        });
    }

    bool is_beside(uint32_t node, End host) const {
        const std::optional<End> leaf = topology_.port(host).peer;
        return leaf && std::ranges::any_of(topology_.nodes[node].ports, [&](const Port& port) {
                   return port.peer && port.peer->node == leaf->node;
               });
    }

    End out_of(uint32_t node, uint16_t lid) const { return {node, tables_[node]->port_for(lid)}; }

    std::string cycle_text(const std::vector<End>& cycle) const {
        return cat(join(cycle, " > ", [&](End end) { return topology_.name_of(end); }), " > ",
                   topology_.name_of(cycle.front()));
    }

    Fault& note(End out, std::string_view what, uint16_t lid, End destination, bool from_hosts) {
        const End place{out.node, out.port < topology_.node(out).ports.size() ? out.port : uint8_t{0}};
        Fault& fault = faults_.try_emplace({place, what}, Fault{lid, destination, {}}).first->second;
        ++fault.count;
        // Up-down routing leaves no way to some switches and their aggregation nodes, which hosts never
        // address.
        const bool to_host = topology_.node(destination).is_host();
        const Severity severity = from_hosts && to_host ? Severity::kCritical
                                  : out.port == kNoPort ? Severity::kNote
                                                        : Severity::kWarning;
        if (severity > fault.severity) fault = {lid, destination, fault.loop, fault.count, severity};
        return fault;
    }

    void note_loop(uint32_t node, uint16_t lid, End destination, bool from_hosts) {
        Fault& fault = note(out_of(node, lid), "makes a loop", lid, destination, from_hosts);
        if (fault.count > 1) return;
        std::vector<End> cycle;
        for (End out = out_of(node, lid); cycle.empty() || out != cycle.front();
             out = out_of(topology_.port(out).peer->node, lid))
            cycle.push_back(out);
        fault.loop = std::move(cycle);
    }

    void walk(uint32_t node, uint16_t lid, End destination, bool from_hosts) {
        const bool to_host = topology_.node(destination).is_host();
        for (++walks_; visits_[node] < first_walk_of_lid_;) {
            visits_[node] = walks_;
            const End out = out_of(node, lid);
            const Step step = step_from(topology_, out, destination);
            if (step.outcome != Step::kGoesOn) {
                // Nor does it leave one from a spine to another, or to a leaf that it has no cable to.
                const bool is_by_design =
                    !from_hosts &&
                    (!to_host || (step.outcome == Step::kNoEntry && !is_beside(node, destination)));
                if (step.outcome != Step::kArrives && step.outcome != Step::kUnseen && !is_by_design)
                    note(out, describe(step.outcome), lid, destination, from_hosts);
                return;
            }
            node = step.next.node;
            if (!tables_[node]) return;
            if (visits_[node] == walks_) note_loop(node, lid, destination, from_hosts);
        }
    }

    const Topology& topology_;
    const ForwardingTables& tables_;
    std::vector<uint32_t> edge_switches_;
    std::vector<uint32_t> inner_switches_;
    std::vector<uint64_t> visits_;  // The last walk that came to each node.
    uint64_t walks_ = 0;
    uint64_t first_walk_of_lid_ = 0;
    std::map<std::pair<End, std::string_view>, Fault> faults_;
};

}  // namespace

void check_routes(const Evidence& evidence, Report& report) {
    const Topology& topology = evidence.topology();
    const Addresses addresses(topology);
    RouteWalker walker(topology, evidence.tables.forwarding.value());
    for (uint16_t lid = 1; lid <= addresses.highest(); ++lid) {
        if (addresses.owners_of(lid).size() == 1) walker.walk_to(lid, addresses.owners_of(lid).front());
    }
    walker.report_faults(report);
}

}  // namespace rdmastat::fabric
