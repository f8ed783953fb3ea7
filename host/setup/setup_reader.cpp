#include "host/setup/setup_reader.h"

#include <algorithm>

#include "base/folder.h"
#include "host/setup/ip_addresses.h"
#include "host/setup/lldp.h"
#include "host/setup/tables.h"
#include "host/sysfs.h"
#include "netlink/dcb.h"

namespace rdmastat::host {
namespace {

// Settings get 2% of the time, and a change is seen within a minute.
Nanoseconds expiry_of_read_since(Nanoseconds start, const Clock& clock) {
    return start + std::min<Nanoseconds>(50 * (clock.uptime() - start), std::chrono::minutes(1));
}

// The largest payload that fits in a frame beside RoCE's headers.
std::optional<uint32_t> roce_mtu_in(uint32_t netdev_mtu, const Folder& device) {
    // Only Soft-RoCE has this file.
    const uint32_t headers = device.has("parent") ? 80 : 96;
    for (uint32_t mtu = 4096; is_roce_mtu(mtu); mtu /= 2) {
        if (mtu + headers <= netdev_mtu) return mtu;
    }
    return std::nullopt;
}

// Only NVIDIA's own driver has these files.
std::optional<Priorities> read_ecn(const Folder& interface) {
    Priorities priorities;
    for (size_t priority = 0; priority < priorities.size(); ++priority) {
        const std::optional<uint32_t> notifies = interface.number(cat("ecn/roce_np/enable/", priority));
        const std::optional<uint32_t> reacts = interface.number(cat("ecn/roce_rp/enable/", priority));
        if (!notifies || !reacts) return std::nullopt;
        priorities[priority] = *notifies != 0 && *reacts != 0;
    }
    return priorities;
}

// A bond has what all of its slaves have.
void read_interfaces(const std::string& sysfs, const Link& link, bool is_ethernet, PortSetup& setup) {
    Priorities ecn = Priorities().set();
    bool knows_ecn = is_ethernet && !link.port_class.interfaces.empty();
    for (const std::string& name : link.port_class.interfaces) {
        const Folder interface(cat(sysfs, "/class/net/", name));
        if (const std::optional<uint32_t> mtu = interface.number("mtu"))
            setup.netdev_mtu = std::min(*mtu, setup.netdev_mtu.value_or(*mtu));
        if (!knows_ecn) continue;
        const std::optional<Priorities> own = read_ecn(interface);
        knows_ecn = own.has_value();
        ecn &= own.value_or(0);
    }
    if (knows_ecn) setup.ecn = ecn;
    if (is_ethernet && setup.netdev_mtu && !is_iwarp(sysfs, link))
        setup.mtu = roce_mtu_in(*setup.netdev_mtu, Folder(path_of_device(sysfs, link)));
}

void read_qos(const PortClass& port_class, PortSetup& setup) {
    netlink::Channel channel(netlink::connect_to_routing_netlink);
    netlink::DcbState common{Priorities().set(), true};
    for (const std::string& name : port_class.interfaces) {
        try {
            const netlink::DcbState own = netlink::read_dcb(channel, name);
            common.pfc = common.pfc && own.pfc ? std::optional(*common.pfc & *own.pfc) : std::nullopt;
            common.maps_dscp = common.maps_dscp && own.maps_dscp;
        } catch (const Error&) {
            // Many drivers have no DCB, and that does not make the port's counters worth less.
            return;
        }
    }
    setup.pfc = common.pfc;
    setup.trust = common.maps_dscp                   ? Trust::kDscp
                  : port_class.driver == "mlx5_core" ? Trust::kPcp
                                                     : Trust::kNotDscp;
}

void read_addresses(const std::string& sysfs, const std::string& procfs, const Link& link, PortSetup& setup) {
    for (InterfaceAddress& own : read_ip_addresses()) {
        if (!runs_on(own.netdev, link, setup, sysfs)) continue;
        if (own.address.is_ipv4()) own.answers_for_others = answers_arp_for_others(own.netdev, sysfs, procfs);
        setup.addresses.push_back(std::move(own));
    }
}

PortSetup read_setup(const Link& link, const PortFacts& info, const Sources& sources, bool is_this_kernel) {
    const std::string sysfs = sysfs_of(link, sources.sysfs);
    const PortClass& port_class = link.port_class;
    const bool is_ethernet = info.link_layer == "Ethernet";
    PortSetup setup;
    // The GIDs of an interface that is in a pod are hidden from us.
    const bool has_lent_interface = is_ethernet && port_class.pci_address && port_class.interfaces.empty();
    if (!port_class.is_uplink && !has_lent_interface) read_gids(sysfs, link, setup);
    if (info.link_layer == "InfiniBand" && info.is_active()) read_pkeys(sysfs, link, setup);
    read_interfaces(sysfs, link, is_ethernet, setup);
    if (!is_this_kernel || port_class.interfaces.empty()) return setup;
    read_addresses(sysfs, sources.procfs, link, setup);
    if (is_ethernet) read_qos(port_class, setup);
    return setup;
}

}  // namespace

std::shared_ptr<const PortSetup> SetupReader::read(const Link& link, const PortFacts& info,
                                                   const Sources& sources) {
    if (!has_own_setup(link.port_class)) return nullptr;
    if (!has_drivers(sources)) return std::make_shared<PortSetup>(read_setup(link, info, sources, false));

    const std::pair key(link.device_index, link.port);
    const Nanoseconds start = sources.clock->uptime();
    std::unique_lock lock(mutex_);
    std::erase_if(known_, [&](const auto& entry) { return entry.second.expires <= start; });
    if (const auto found = known_.find(key); found != known_.end() && found->second.state == info.state)
        return found->second.setup;
    lock.unlock();
    auto setup = std::make_shared<const PortSetup>(read_setup(link, info, sources, !sources.sysfs_only));
    lock.lock();
    known_[key] = {setup, info.state, expiry_of_read_since(start, *sources.clock)};
    return setup;
}

void SetupReader::add_switch_ports(std::vector<PortSample>& ports, const Sources& sources) {
    const auto has_cable = [](const PortSample& port) {
        return port.info.setup && port.info.link_layer == "Ethernet" && !port.link.netns;
    };
    if (sources.sysfs_only || std::ranges::none_of(ports, has_cable) || !has_drivers(sources)) return;
    if (const Nanoseconds start = sources.clock->uptime(); start >= switch_ports_expire_) {
        switch_ports_ = ask_lldpd();
        switch_ports_expire_ = expiry_of_read_since(start, *sources.clock);
    }
    for (PortSample& port : ports) {
        if (switch_ports_.empty() || !has_cable(port)) continue;
        const auto setup = std::make_shared<PortSetup>(*port.info.setup);
        std::ranges::copy_if(switch_ports_, std::back_inserter(setup->switch_ports),
                             [&](const SwitchPort& far) {
                                 return std::ranges::count(port.link.port_class.interfaces, far.netdev) > 0;
                             });
        port.info.setup = setup;
    }
}

}  // namespace rdmastat::host
