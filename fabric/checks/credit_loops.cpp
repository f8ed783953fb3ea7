#include "fabric/checks/credit_loops.h"

#include <algorithm>
#include <bitset>
#include <map>

#include "base/text.h"
#include "fabric/addresses.h"
#include "fabric/checks/checks.h"

namespace rdmastat::fabric {
namespace {

using PortSet = std::bitset<256>;

// One lane of a way out of a switch.
struct Channel {
    End out;
    uint8_t lane = 0;

    auto operator<=>(const Channel&) const = default;  // NOLINT(modernize-use-nullptr): as for End
};

using Cycle = std::vector<Channel>;

// Which channel has to wait for room on which next one. Traffic can deadlock on a cycle of these.
class ChannelGraph {
public:
    void add(Channel channel, Channel next) {
        std::vector<Channel>& others = waits_for_[channel];
        const auto place = std::ranges::lower_bound(others, next);
        if (place == others.end() || *place != next) others.insert(place, next);
    }

    // Some that share no channel. There may be others.
    std::vector<Cycle> cycles() const {
        constexpr size_t kMostCycles = 16;
        enum class Mark : uint8_t { kNew, kOnPath, kDone };
        std::map<Channel, Mark> marks;
        std::vector<Cycle> found;

        // Depth first, with a stack of its own since a path may hold every channel.
        Cycle path;
        std::vector<std::span<const Channel>> untried;
        const auto enter = [&](Channel channel) {
            const auto waits = waits_for_.find(channel);
            if (waits == waits_for_.end()) return;
            marks[channel] = Mark::kOnPath;
            path.push_back(channel);
            untried.emplace_back(waits->second);
        };
        const auto shorten = [&](size_t length) {
            for (; path.size() > length; path.pop_back()) marks[path.back()] = Mark::kDone;
            untried.resize(length);
        };
        for (const auto& [start, waits] : waits_for_) {
            if (marks[start] == Mark::kNew) enter(start);
            while (!path.empty() && found.size() < kMostCycles) {
                if (untried.back().empty()) {
                    shorten(path.size() - 1);
                    continue;
                }
                const Channel next = untried.back().front();
                untried.back() = untried.back().subspan(1);
                if (marks[next] == Mark::kNew) {
                    enter(next);
                } else if (marks[next] == Mark::kOnPath) {
                    found.emplace_back(std::ranges::find(path, next), path.end());
                    shorten(path.size() - found.back().size());
                }
            }
        }
        return found;
    }

private:
    std::map<Channel, std::vector<Channel>> waits_for_;
};

// Calls visit(ways_in, out, next) for each LID of a host, and each two ways out of switches that other hosts'
// packets for it take in a row.
template <class Visit>
void for_each_turn(const Topology& topology, const ForwardingTables& tables, Visit visit) {
    std::map<uint32_t, PortSet> host_ports;
    for (const End end : topology.linked_ports()) {
        const std::optional<End> peer = topology.port(end).peer;
        if (end.node < tables.size() && tables[end.node] && peer && topology.node(*peer).is_host())
            host_ports[end.node].set(end.port);
    }
    const Addresses addresses(topology);
    std::vector<PortSet> ways_in(topology.nodes.size());
    std::vector<std::optional<End>> onward(topology.nodes.size());  // Where they come into the next switch.
    std::vector<uint32_t> reached;
    for (uint16_t lid = 1; lid <= addresses.highest(); ++lid) {
        const std::vector<End>& owners = addresses.owners_of(lid);
        if (owners.size() != 1 || !topology.node(owners.front()).is_host()) continue;
        const auto out_of = [&](uint32_t node) { return End{node, tables[node]->port_for(lid)}; };
        for (const auto& [node, ports] : host_ports) {
            ways_in[node] = ports;
            reached.push_back(node);
        }
        for (size_t i = 0; i < reached.size(); ++i) {
            const Step step = step_from(topology, out_of(reached[i]), owners.front());
            onward[reached[i]] = step.outcome == Step::kGoesOn ? std::optional(step.next) : std::nullopt;
            if (step.outcome != Step::kGoesOn || !tables[step.next.node]) continue;
            if (ways_in[step.next.node].none()) reached.push_back(step.next.node);
            ways_in[step.next.node].set(step.next.port);
        }
        for (const uint32_t node : reached) {
            if (const std::optional<End> next = onward[node];
                next && tables[next->node] && onward[next->node])
                visit(ways_in[node], out_of(node), out_of(next->node));
            ways_in[node].reset();
        }
        reached.clear();
    }
}

std::vector<Cycle> cycles_on_one_lane(const Topology& topology, const ForwardingTables& tables) {
    // Most turns come many times, and bits are far quicker to set.
    std::vector<std::vector<PortSet>> known;
    known.reserve(topology.nodes.size());
    for (const Node& node : topology.nodes) known.emplace_back(node.is_switch() ? node.ports.size() : 0);
    ChannelGraph graph;
    for_each_turn(topology, tables, [&](const PortSet&, End out, End next) {
        if (known[out.node][out.port][next.port]) return;
        known[out.node][out.port].set(next.port);
        graph.add({out}, {next});
    });
    return graph.cycles();
}

// The lanes that each service level takes on two ways out in a row.
struct Turn {
    End out;
    End next;
    LaneMap lanes;
    LaneMap next_lanes;

    // Absent if the level is dropped.
    std::optional<std::pair<Channel, Channel>> channels_of(unsigned level) const {
        const Channel first{out, lanes.lane_of(level)};
        const Channel second{next, next_lanes.lane_of(level)};
        if (first.lane == kManagementLane || second.lane == kManagementLane) return std::nullopt;
        return std::pair(first, second);
    }
};

// The tables give a lane for each service level, but only the subnet administrator knows a path's level.
class LaneAnalysis {
public:
    explicit LaneAnalysis(const Evidence& evidence)
        : topology_(evidence.topology()), tables_(evidence.tables.lanes) {
        std::map<std::pair<End, End>, PortSet> ways_in;
        for_each_turn(topology_, evidence.tables.forwarding.value(),
                      [&](const PortSet& ports, End out, End next) {
                          ways_in[{out, next}] |= ports;
                      });
        for (const auto& [ways_out, ports] : ways_in) add_turns(ports, ways_out.first, ways_out.second);
    }

    bool knows_all_lanes() const { return knows_all_lanes_; }

    std::vector<Cycle> cycles_of_any_levels() const {
        ChannelGraph graph;
        for (const Turn& turn : turns_) {
            std::optional<std::pair<Channel, Channel>> first;
            bool is_only = true;
            for (unsigned level = 0; level < kServiceLevels; ++level) {
                const auto channels = turn.channels_of(level);
                if (!first) first = channels;
                is_only = is_only && (!channels || channels == first);
            }
            if (first && is_only) graph.add(first->first, first->second);
        }
        return graph.cycles();
    }

    // If each path may have any of these.
    std::vector<Cycle> cycles_of_levels(unsigned lowest, unsigned highest) const {
        ChannelGraph graph;
        for (const Turn& turn : turns_) {
            for (unsigned level = lowest; level <= highest; ++level) {
                if (const auto channels = turn.channels_of(level))
                    graph.add(channels->first, channels->second);
            }
        }
        return graph.cycles();
    }

private:
    std::optional<LaneMap> lanes_between(size_t in, End out) const {
        const bool has_table = out.node < tables_.size() && tables_[out.node];
        std::optional<LaneMap> map = has_table ? (*tables_[out.node])[in][out.port] : std::nullopt;
        const std::optional<mad::PortInfo>& info = topology_.port(out).info;
        // What a port with one lane does not drop takes that lane, whatever its table says.
        return info && info->virtual_lanes() == 1U ? LaneMap{} : map;
    }

    void add_turns(const PortSet& ways_in, End out, End next) {
        const std::optional<LaneMap> next_lanes = lanes_between(topology_.port(out).peer->port, next);
        std::vector<LaneMap> seen;
        for (size_t in = 1; in < topology_.node(out).ports.size(); ++in) {
            if (!ways_in[in]) continue;
            const std::optional<LaneMap> lanes = lanes_between(in, out);
            if (!lanes || !next_lanes) {
                knows_all_lanes_ = false;
            } else if (std::ranges::count(seen, *lanes) == 0) {
                seen.push_back(*lanes);
                turns_.push_back({out, next, *lanes, *next_lanes});
            }
        }
    }

    const Topology& topology_;
    const LaneTables& tables_;
    std::vector<Turn> turns_;
    bool knows_all_lanes_ = true;
};

}  // namespace

bool has_cycle_on_one_lane(const Topology& topology, const ForwardingTables& tables) {
    return !cycles_on_one_lane(topology, tables).empty();
}

void check_credit_loops(const Evidence& evidence, Report& report) {
    const Topology& topology = evidence.topology();
    const auto has_reported = [&](const std::vector<Cycle>& cycles, Severity severity,
                                  std::string_view condition) {
        const auto name_of = [&](Channel channel) { return topology.name_of(channel.out); };
        for (const Cycle& cycle : cycles) {
            report.add(severity, topology.place_of(cycle.front().out),
                       cat("traffic can deadlock on the cycle ", join(cycle, " > ", name_of), " > ",
                           name_of(cycle.front())),
                       cat(condition,
                           " Route with updn or ftree, or with an engine that breaks cycles with VLs, such "
                           "as nue."));
            for (size_t i = 1; i < cycle.size(); ++i) report.also_at(topology.place_of(cycle[i].out));
        }
        return !cycles.empty();
    };
    const std::vector<Cycle> plain = cycles_on_one_lane(topology, evidence.tables.forwarding.value());
    if (plain.empty()) return;
    const LaneAnalysis lanes(evidence);
    if (has_reported(lanes.cycles_of_any_levels(), Severity::kWarning,
                     "This holds whatever SLs the paths have."))
        return;
    if (!lanes.knows_all_lanes()) {
        has_reported(plain, Severity::kWarning, "This holds if it all uses one VL.");
        return;
    }
    for (unsigned level = 0; level < kServiceLevels; ++level) {
        if (has_reported(lanes.cycles_of_levels(level, level), Severity::kWarning,
                         cat("This holds if its paths all have SL ", level, '.')))
            return;
    }
    has_reported(lanes.cycles_of_levels(0, kServiceLevels - 1), Severity::kNote,
                 "This holds only for some mixes of SLs among its paths.");
}

}  // namespace rdmastat::fabric
