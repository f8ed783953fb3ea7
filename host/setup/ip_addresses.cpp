#include "host/setup/ip_addresses.h"

#include <ifaddrs.h>
#include <net/if_arp.h>
#include <netinet/in.h>

#include <algorithm>
#include <bit>
#include <memory>

#include "base/folder.h"
#include "host/sysfs.h"

namespace rdmastat::host {
namespace {

std::optional<Address> address_of(const sockaddr* socket) {
    if (socket != nullptr && socket->sa_family == AF_INET)
        return Address::of_ipv4(&reinterpret_cast<const sockaddr_in*>(socket)->sin_addr);
    if (socket != nullptr && socket->sa_family == AF_INET6)
        return Address::of_ipv6(&reinterpret_cast<const sockaddr_in6*>(socket)->sin6_addr);
    return std::nullopt;
}

}  // namespace

std::vector<InterfaceAddress> read_ip_addresses() {
    ifaddrs* first = nullptr;
    if (getifaddrs(&first) != 0) return {};
    const std::unique_ptr<ifaddrs, void (*)(ifaddrs*)> list(first, freeifaddrs);
    std::vector<InterfaceAddress> found;
    for (const ifaddrs* item = first; item != nullptr; item = item->ifa_next) {
        const std::optional<Address> address = address_of(item->ifa_addr);
        const std::optional<Address> mask = address_of(item->ifa_netmask);
        if (!address || !mask || (!address->is_ipv4() && address->is_link_local())) continue;
        int length = 0;
        for (size_t i = address->is_ipv4() ? 12 : 0; i < mask->bytes.size(); ++i)
            length += std::popcount(mask->bytes[i]);
        // A further address may have a label, as in eth0:1.
        found.push_back({*address, static_cast<uint8_t>(length), std::string(split(item->ifa_name, ':')[0])});
    }
    return found;
}

bool runs_on(const std::string& netdev, const Link& link, const PortSetup& setup, const std::string& sysfs) {
    if (setup.gids && std::ranges::count(*setup.gids, std::optional(netdev), &GidEntry::netdev) > 0)
        return true;
    const Folder net(sysfs + "/class/net");
    const std::optional<uint32_t> parent = net.number(netdev + "/type") == uint32_t{ARPHRD_INFINIBAND}
                                               ? net.number(netdev + "/iflink")
                                               : std::nullopt;
    return std::ranges::any_of(link.port_class.interfaces, [&](const std::string& own) {
        return own == netdev || (parent && parent == net.number(own + "/ifindex")) ||
               (link.port_class.role == PortRole::kBond && net.has(cat(own, "/upper_", netdev)));
    });
}

std::optional<bool> answers_arp_for_others(const std::string& netdev, const std::string& sysfs,
                                           const std::string& procfs) {
    const Folder interface(cat(sysfs, "/class/net/", netdev));
    const Folder settings(procfs + "/sys/net/ipv4/conf");
    if (!settings.has(netdev)) return std::nullopt;
    // For each of these the kernel takes the higher of the two.
    const auto setting = [&](std::string_view name) {
        return std::max(settings.number(cat("all/", name)), settings.number(cat(netdev, '/', name)))
            .value_or(0);
    };
    // An arp_ignore of 3 looks only at an address's scope. Both filters leave the answer to the interface
    // that the routes choose, and a VRF knows only its own addresses.
    const uint32_t ignores = setting("arp_ignore");
    return ignores != 1 && ignores != 2 && ignores != 8 && setting("arp_filter") == 0 &&
           setting("rp_filter") != 1 &&
           value_in_lines(interface.read("master/uevent").value_or(""), "DEVTYPE=") != "vrf";
}

}  // namespace rdmastat::host
