#include "fabric/routing/forwarding.h"

#include <algorithm>
#include <set>

#include "base/text.h"
#include "fabric/addresses.h"
#include "fabric/switches.h"

namespace rdmastat::fabric {
namespace {

using mad::Reply;

constexpr uint32_t kLidsPerBlock = 64;

class TableReader {
public:
    TableReader(mad::Window& window, const Topology& topology, Gaps& gaps,
                const std::vector<uint16_t>& only_lids)
        : window_(window), topology_(topology), gaps_(gaps), tables_(topology.nodes.size()) {
        for (const uint16_t lid : only_lids) only_blocks_.insert(lid / kLidsPerBlock);
    }

    ForwardingTables read(const std::vector<uint32_t>& switches) {
        const SwitchInfos infos = read_switches(window_, topology_, switches, gaps_);
        for (const uint32_t node : switches) {
            if (!infos[node]) continue;
            tables_[node].emplace().ports.resize(infos[node]->highest_lid + 1U, kNoPort);
            read_block(node, only_blocks_.empty() ? 0 : *only_blocks_.begin());
        }
        window_.run();
        return std::move(tables_);
    }

private:
    void fail(uint32_t node, const Reply& reply) {
        tables_[node].reset();
        gaps_.push_back(topology_.gap({node}, mad::failure_of(mad::kLinearForwardingTable, reply)));
    }

    void read_block(uint32_t node, uint32_t block) {
        const size_t first = size_t{block} * kLidsPerBlock;
        if (first >= tables_[node]->ports.size()) return;
        window_.submit(topology_.query({node}, mad::kLinearForwardingTable, block),
                       [this, node, block, first](const Reply& reply) {
                           if (!reply) return fail(node, reply);
                           std::vector<uint8_t>& ports = tables_[node]->ports;
                           for (size_t i = 0; i < kLidsPerBlock && first + i < ports.size(); ++i)
                               ports[first + i] = reply.byte(i);
                           if (only_blocks_.empty()) return read_block(node, block + 1);
                           if (const auto next = only_blocks_.upper_bound(block); next != only_blocks_.end())
                               read_block(node, *next);
                       });
    }

    mad::Window& window_;
    const Topology& topology_;
    Gaps& gaps_;
    std::set<uint32_t> only_blocks_;
    ForwardingTables tables_;
};

}  // namespace

ForwardingTables read_tables(mad::Window& window, const Topology& topology,
                             const std::vector<uint32_t>& switches, Gaps& gaps,
                             const std::vector<uint16_t>& only_lids) {
    return TableReader(window, topology, gaps, only_lids).read(switches);
}

Step step_from(const Topology& topology, End out, End destination) {
    if (out.port == kNoPort) return {Step::kNoEntry};
    if (out.port == 0) return {out == destination ? Step::kArrives : Step::kWrongNode, out};
    if (out.port >= topology.node(out).ports.size()) return {Step::kDeadPort};
    const Port& port = topology.port(out);
    if (port.info && port.info->state != mad::PortState::kActive) return {Step::kDeadPort};
    if (!port.peer) return {Step::kUnseen};
    if (topology.node(*port.peer).is_switch()) return {Step::kGoesOn, *port.peer};
    return {*port.peer == destination ? Step::kArrives : Step::kWrongNode, *port.peer};
}

std::string_view describe(Step::Outcome outcome) {
    switch (outcome) {
        case Step::kNoEntry: return "has no entry";
        case Step::kDeadPort: return "uses a port that is not active";
        case Step::kWrongNode: return "leads to the wrong node";
        default: return "leads to a node that does not answer";
    }
}

Trace trace(const TableSource& tables_of, const Topology& topology, End source, uint16_t lid,
            const std::function<void(End)>& reveal) {
    Trace way{{{source.node, std::nullopt}}, ""};
    for (End out = source; !has_lid(topology, source, lid);) {
        const std::string name = topology.node(out).label();
        if (topology.node(out).is_switch()) {
            Gaps gaps;
            const ForwardingTables tables = tables_of({out.node}, gaps, {lid});
            if (!gaps.empty()) return {way.hops, cat(name, ": ", gaps.front().message)};
            out.port = tables[out.node]->port_for(lid);
        }
        End next{out.node, 0};
        if (out.port != 0 && out.port < topology.node(out).ports.size()) {
            way.hops.back().out = out.port;
            reveal(out);
            next = topology.port(out).peer.value_or(next);
        }
        const Step step =
            step_from(topology, out, has_lid(topology, next, lid) ? next : End{mad::kUnknownNode});
        if (step.outcome != Step::kArrives && step.outcome != Step::kGoesOn)
            return {way.hops, cat(name, ' ', describe(step.outcome), " for LID ", lid)};
        if (out.port == 0) break;
        const bool loops =
            step.outcome == Step::kGoesOn && std::ranges::count(way.hops, step.next.node, &Hop::node) > 0;
        way.hops.push_back({step.next.node, step.next.port});
        if (loops)
            return {way.hops,
                    cat("the route to LID ", lid, " loops back to ", topology.node(step.next).label())};
        if (step.outcome == Step::kArrives) break;
        out = step.next;
    }
    return way;
}

}  // namespace rdmastat::fabric
