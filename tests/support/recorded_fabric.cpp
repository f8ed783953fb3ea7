#include "tests/support/recorded_fabric.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "base/error.h"
#include "base/text.h"

namespace rdmastat::test {
namespace {

using fabric::End;
using fabric::Topology;
using Nodes = std::vector<uint32_t>;

mad::PortInfo active_port() {
    mad::PortInfo info;
    info.state = mad::PortState::kActive;
    info.physical_state = 5;
    info.active = mad::LinkMode::parse("4xNDR");
    return info;
}

Nodes add_nodes(Topology& topology, std::string_view stem, size_t count, uint8_t ports) {
    Nodes added;
    for (size_t i = 0; i < count; ++i) {
        added.push_back(static_cast<uint32_t>(topology.nodes.size()));
        fabric::Node& node = topology.nodes.emplace_back();
        node.info = {.type = ports > 1 ? mad::NodeType::kSwitch : mad::NodeType::kHost,
                     .ports = ports,
                     .vendor = mad::kMellanox,
                     .guid = 0xa088c20300000000 + 0x3d18 * topology.nodes.size()};
        node.description = cat(stem, i, ports > 1 ? "" : " mlx5_0");
        node.ports.resize(ports + 1U);
        for (size_t port = 1; port <= ports; ++port) node.ports[port].info.emplace().physical_state = 2;
        fabric::Port& own = node.ports[ports > 1 ? 0 : 1];
        own.guid = node.info.guid;
        own.info.emplace(active_port()).lid = static_cast<uint16_t>(topology.nodes.size());
    }
    return added;
}

void plug(Topology& topology, End end, uint32_t upper) {
    End other{upper, 1};
    while (topology.port(other).peer) ++other.port;
    topology.connect(end, other);
    for (const End side : {end, other}) {
        if (topology.node(side).is_switch()) topology.port(side).info = active_port();
    }
}

Topology fat_tree(uint32_t hosts, uint8_t half) {
    Topology topology;
    const auto ports = static_cast<uint8_t>(2 * half);
    const size_t count = (hosts + half - 1) / half;
    std::vector<Nodes> tiers{add_nodes(topology, "leaf", count, ports)};
    if (count > ports) tiers.push_back(add_nodes(topology, "spine", count, ports));
    tiers.push_back(add_nodes(topology, count > ports ? "core" : "spine", (count + 1) / 2, ports));
    for (size_t host = 0; const uint32_t node : add_nodes(topology, "gpu", hosts, 1))
        plug(topology, {node, 1}, tiers[0][host++ / half]);
    for (size_t tier = 0; tier + 1 < tiers.size(); ++tier) {
        for (size_t next = 0; const uint32_t node : tiers[tier]) {
            for (uint8_t port = half + 1; port <= ports; ++port)
                plug(topology, {node, port}, tiers[tier + 1][next++ % tiers[tier + 1].size()]);
        }
    }
    topology.sort();
    return topology;
}

// The shortest ways, of which each LID takes another.
fabric::ForwardingTables shortest_routes(const Topology& topology) {
    fabric::ForwardingTables tables(topology.nodes.size());
    const Nodes switches = topology.switches();
    for (const uint32_t node : switches)
        tables[node].emplace().ports.assign(topology.nodes.size() + 1, fabric::kNoPort);
    for (const uint32_t last : switches) {
        std::vector<uint16_t> lids{*topology.lid_of({last, 0})};
        tables[last]->ports[lids[0]] = 0;
        for (const End end : topology.linked_ports(last)) {
            if (const End peer = *topology.port(end).peer; !topology.node(peer).is_switch())
                tables[last]->ports[lids.emplace_back(*topology.lid_of(peer))] = end.port;
        }
        std::vector<int> hops(switches.size(), -1);
        hops[last] = 0;
        Nodes queue{last};
        for (size_t i = 0; i < queue.size(); ++i) {
            const uint32_t node = queue[i];
            std::vector<uint8_t> ways;
            for (const End end : topology.linked_ports(node)) {
                const uint32_t peer = topology.port(end).peer->node;
                if (peer >= hops.size()) continue;
                if (hops[peer] < 0) hops[queue.emplace_back(peer)] = hops[node] + 1;
                if (hops[peer] < hops[node]) ways.push_back(end.port);
            }
            for (const uint16_t lid : lids) {
                if (!ways.empty()) tables[node]->ports[lid] = ways[lid % ways.size()];
            }
        }
    }
    return tables;
}

size_t position_of(const fabric::PortCounters& port, std::string_view counter) {
    for (size_t i = 0; i < port.fields().size(); ++i) {
        if (mad::counter_fields()[port.fields()[i]].key.name == counter) return i;
    }
    throw Error(cat("the port has no ", counter));
}

}  // namespace

RecordedFabric::RecordedFabric(const std::string& folder, double start, uint32_t hosts, uint8_t per_leaf)
    : sweep{{"admin", "boot", start},
            std::chrono::hours(100),
            std::make_shared<Topology>(fat_tree(hosts, per_leaf)),
            {}},
      recorder(folder, "admin", {kInterval, std::nullopt, false}) {
    const Topology& topology = *sweep.topology;
    tables.forwarding = shortest_routes(topology);
    const std::span<const mad::CounterField> fields = mad::counter_fields();
    // As the recorder reads them: the traffic at one end of each link.
    fabric::PortCounters near({});
    fabric::PortCounters far({});
    for (size_t field = 0; field < fields.size(); ++field) {
        if (fields[field].is_basic()) near.set(field, 0);
        if (fields[field].group == mad::kErrors) far.set(field, 0);
    }
    for (const End end : topology.counting_ports()) {
        sweep.ports.push_back(end < topology.port(end).peer.value_or(end) ? near : far);
        sweep.ports.back().end = end;
    }
    pause(0);
    survey_those_due();
}

void RecordedFabric::survey_those_due() {
    for (const uint32_t node : schedule_.due(sweep, std::chrono::seconds(static_cast<int>(kInterval)))) {
        survey(node);
        schedule_.note_asked(sweep, node);
    }
}

End RecordedFabric::end(std::string_view node, uint8_t port) const {
    const auto& nodes = sweep.topology->nodes;
    const auto found = std::ranges::find_if(
        nodes, [&](const fabric::Node& one) { return one.name() == node || one.host_name() == node; });
    if (found == nodes.end()) throw Error(cat("there is no ", node));
    return {static_cast<uint32_t>(found - nodes.begin()), port};
}

uint64_t RecordedFabric::value(End end, std::string_view counter) const {
    return sweep.find(end)->values()[position_of(*sweep.find(end), counter)];
}

void RecordedFabric::set(End end, std::string_view counter, uint64_t value) {
    fabric::PortCounters& port = *std::ranges::find(sweep.ports, end, &fabric::PortCounters::end);
    port.replace(position_of(port, counter), value);
}

Topology& RecordedFabric::new_topology() {
    const auto copy = std::make_shared<Topology>(*sweep.topology);
    sweep.topology = copy;
    return *copy;
}

void RecordedFabric::unplug(End end) {
    Topology& topology = new_topology();
    for (const End side : {end, *topology.port(end).peer}) {
        topology.port(side).peer.reset();
        topology.port(side).info.emplace().physical_state = 2;
        set(side, "link_downed", value(side, "link_downed") + 1);
    }
}

void RecordedFabric::remove(std::string_view node) {
    const uint32_t dead = end(node, 0).node;
    std::set<uint32_t> gone{dead};
    for (const End link : sweep.topology->linked_ports(dead)) {
        const End peer = *sweep.topology->port(link).peer;
        if (!sweep.topology->node(peer).is_switch()) gone.insert(peer.node);
        unplug(link);
    }
    const auto renumber = [&](End& end) {
        end.node -= static_cast<uint32_t>(std::distance(gone.begin(), gone.lower_bound(end.node)));
    };
    std::erase_if(sweep.ports,
                  [&](const fabric::PortCounters& port) { return gone.contains(port.end.node); });
    for (fabric::PortCounters& port : sweep.ports) renumber(port.end);
    Topology& topology = new_topology();
    for (const uint32_t last : std::vector(gone.rbegin(), gone.rend()))
        topology.nodes.erase(topology.nodes.begin() + last);
    for (fabric::Node& kept : topology.nodes) {
        for (fabric::Port& port : kept.ports) {
            if (port.peer) renumber(*port.peer);
        }
    }
    tables = {};
}

void RecordedFabric::survey(uint32_t node) {
    const Topology& topology = *sweep.topology;
    // As a module gives it: so many steps of its unit.
    const auto measured = [&](uint64_t least, uint64_t spread) {
        return static_cast<double>(least + random_() % spread);
    };
    fabric::Survey survey;
    survey.nodes[node].general.firmware = "31.2012.1068";
    survey.nodes[node].general.uptime = static_cast<uint32_t>(in_seconds(sweep.uptime)) - 99 * 3600;
    for (const End end : topology.linked_ports(node)) {
        const End lower = std::min(end, *topology.port(end).peer);
        LinkSignal& signal = (survey.ports[end] = {{}, sweep.uptime}).signal;
        signal.fec = "RS(544,514)";
        signal.counts.seconds = in_seconds(sweep.uptime);
        signal.counts.counted_bits =
            static_cast<uint64_t>(*signal.counts.seconds * 425e9) + random_() % 400'000'000'000;
        signal.counts.errors[Stage::kEffective] = signal.counts.errors[Stage::kSymbol] = 0;
        signal.counts.errors[Stage::kRaw] = 0;
        Module& module = signal.module.emplace();
        module.kind = Module::Kind::kOptical;
        module.vendor = "NVIDIA";
        module.part = "MMA4Z00-NS";
        module.serial = serials.contains(end) ? serials[end] : cat("MT", 1000 * lower.node + lower.port);
        module.temperature = measured(40, 20);
        module.voltage = measured(32000, 1500) / 1e4;
        module.temperature_limits = {-10, 80};
        module.voltage_limits = {3.1, 3.5};
        module.rx_limits = module.tx_limits = {dbm_of_microwatts(200), dbm_of_microwatts(5000)};
        for (int lane = 0; lane < 4; ++lane) {
            module.lanes.push_back({dbm_of_microwatts(measured(1000, 800)),
                                    dbm_of_microwatts(measured(1200, 600)), measured(4000, 500) / 500});
            *signal.counts.errors[Stage::kRaw] +=
                signal.counts.lane_errors.emplace_back(random_() % 100'000'000);
        }
    }
    recorder.take_hardware(topology, survey, sweep.uptime);
}

void RecordedFabric::pause(double seconds) {
    sweep.origin.time += seconds;
    sweep.uptime += std::chrono::milliseconds(std::llround(seconds * 1000));
    for (int64_t number = 0; fabric::PortCounters & port : sweep.ports)
        port.uptime = sweep.uptime + std::chrono::microseconds(80 * number++);
}

// 100 to 300 Gb/s each way, in packets of 2 to 4 kB.
void RecordedFabric::add_traffic() {
    constexpr auto kWordsOfAThird = static_cast<uint64_t>(kInterval * 100e9 / 32);
    for (fabric::PortCounters& port : sweep.ports) {
        if (port.empty() || !sweep.topology->port(port.end).peer) continue;
        const auto add = [&](std::string_view counter, uint64_t rise) {
            const size_t position = position_of(port, counter);
            port.replace(position, port.values()[position] + rise);
        };
        add("port_xmit_wait", random_() % 10'000'000);
        if (!port.value_of(Role::kTxBytes)) continue;
        for (const std::string_view way : {"xmit", "rcv"}) {
            const uint64_t words = kWordsOfAThird + random_() % (2 * kWordsOfAThird);
            const uint64_t unicast = words / (512 + random_() % 512);
            const uint64_t multicast = random_() % 100;
            add(cat("port_", way, "_data"), words);
            add(cat("port_", way, "_packets"), unicast + multicast);
            add(cat("unicast_", way, "_packets"), unicast);
            add(cat("multicast_", way, "_packets"), multicast);
        }
    }
}

void RecordedFabric::run(size_t samples) {
    for (; samples > 0; --samples) {
        recorder.append(sweep, tables);
        if (is_busy) add_traffic();
        pause(kInterval);
    }
}

}  // namespace rdmastat::test
