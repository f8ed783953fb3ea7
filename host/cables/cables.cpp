#include "host/cables/cables.h"

#include <algorithm>
#include <map>

#include "base/text.h"
#include "host/cables/ethernet_signal.h"
#include "host/ethtool.h"
#include "host/hw_counters.h"

namespace rdmastat::host {
namespace {

using CableSamples = std::vector<CableSample>;

bool is_infiniband(const PortFacts& info) { return info.link_layer == "InfiniBand"; }

// What the port's own files have told.
CableSamples bare_cables(const PortSample& port) {
    const PortFacts& info = port.info;
    CableSample cable;
    cable.uptime = port.uptime;
    cable.is_up = info.state != "DOWN";
    if (cable.is_up) cable.gbps = info.rate_gbps;
    cable.lanes = to_number<uint8_t>(trim(info.width.value_or(""), "X"));
    if (info.slaves.empty()) return {cable};
    CableSamples cables;
    for (const BondSlave& slave : info.slaves) {
        cables.push_back(cable);
        cables.back().slave = slave.name;
        cables.back().is_up = slave.is_up;
        cables.back().gbps = slave.gbps;
    }
    return cables;
}

void read_bit_counts(const std::string& interface, Stage last, const Clock& clock, CableSample& cable) {
    static const Scope scope{.wants = [](const CounterKey& key) { return counts_bits(key.name); }};
    const Nanoseconds start = clock.uptime();
    cable.signal.counts = bit_counts_in(read_ethtool_statistics(interface, scope), last, cable.lanes);
    cable.uptime = clock.halfway_since(start);
}

CableSamples ask_interfaces(netlink::Client& rdma, const PortSample& port, const Clock& clock,
                            bool with_modules) {
    CableSamples cables = port.cables;
    if (is_infiniband(port.info)) {
        // An IPoIB interface has the statistics, and nothing else.
        const std::vector<std::string>& interfaces = port.link.port_class.interfaces;
        if (!interfaces.empty()) read_bit_counts(interfaces.front(), Stage::kSymbol, clock, cables.front());
        return cables;
    }
    const auto own = unless_invalid([&] { return rdma.netdev(port.link); }).value_or(std::nullopt);
    for (CableSample& cable : cables) {
        if (!own) {
            cable.signal.unread.emplace_back("the port has no interface in this network namespace");
            continue;
        }
        const std::string name = cable.slave.value_or(*own);
        read_bit_counts(name, Stage::kEffective, clock, cable);
        netlink::EthtoolClient ethtool(netlink::connect_to_generic_netlink, name);
        read_ethernet_signal(ethtool, with_modules, cable);
    }
    return cables;
}

CableSamples ask_adapter_of(const PortSample& port, const Clock& clock, const CablePlan& plan) {
    CableSample cable = port.cables.front();
    try {
        if (!port.link.port_class.pci_id.value_or("15B3").starts_with("15B3"))
            throw Error("only NVIDIA's tell of their cables");
        const Nanoseconds start = clock.uptime();
        LinkSignal signal = plan.ask_adapter(port.link);
        if (signal.counts.has_ber()) {
            cable.uptime = clock.halfway_since(start);
        } else {
            signal.counts = cable.signal.counts;
        }
        cable.signal = std::move(signal);
    } catch (const Error& error) {
        cable.signal.unread.push_back(cat("the adapter cannot be asked: ", error.what()));
    }
    return {cable};
}

// Replaces the cables of each port with read(client, port). One that fails keeps what it had.
template <class Read>
void improve_cables(Machine& machine, const ReadBounds& limits, const std::vector<PortSample*>& ports,
                    Read read) {
    std::vector<Link> links;
    std::map<std::string, PortSample> copies;
    for (const PortSample* port : ports) {
        links.push_back(port->link);
        PortSample& copy = copies[port->link.name()];
        copy.link = port->link;
        copy.info = port->info;
        copy.cables = port->cables;
    }
    const auto read_one = [copies = std::move(copies), read](netlink::Client& rdma, const Link& link) {
        return read(rdma, copies.at(link.name()));
    };
    auto next = ports.begin();
    machine.read_each(links, limits, read_one, [&](Outcome<CableSamples> outcome) {
        CableSamples& cables = (*next++)->cables;
        if (outcome.value) cables = std::move(*outcome.value);
        if (outcome.failure.empty()) return;
        for (CableSample& cable : cables) cable.failure = outcome.failure;
    });
}

}  // namespace

void read_cables(Machine& machine, const Sources& sources, ReadBounds limits, const CablePlan& plan,
                 std::vector<PortSample>& ports) {
    std::vector<PortSample*> asked;
    for (PortSample& port : ports) {
        if (!port.link.port_class.is_link() || (!port.failure.empty() && !port.info.state)) continue;
        port.cables = bare_cables(port);
        for (CableSample& cable : port.cables) {
            if (sources.sysfs_only) cable.signal.unread.emplace_back("--sysfs has nothing on cables");
        }
        if (!sources.sysfs_only) asked.push_back(&port);
    }
    if (asked.empty()) return;
    const Clock* clock = sources.clock;
    const Nanoseconds start = clock->uptime();
    improve_cables(machine, limits, asked,
                   [clock, with_modules = plan.with_modules](netlink::Client& rdma, const PortSample& port) {
                       return ask_interfaces(rdma, port, *clock, with_modules);
                   });

    std::erase_if(asked, [](const PortSample* port) {
        return !is_infiniband(port->info) || !port->cables.front().failure.empty();
    });
    if (asked.empty()) return;
    if (limits.all) *limits.all -= clock->uptime() - start;
    // libibumad makes no promise about threads.
    limits.workers = 1;
    improve_cables(machine, limits, asked, [clock, plan](netlink::Client& /*rdma*/, const PortSample& port) {
        return ask_adapter_of(port, *clock, plan);
    });
}

}  // namespace rdmastat::host
