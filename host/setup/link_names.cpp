#include "host/setup/link_names.h"

#include <algorithm>

#include "base/folder.h"
#include "host/roles.h"
#include "host/setup/ip_addresses.h"
#include "host/setup/tables.h"
#include "host/sysfs.h"

namespace rdmastat::host {
namespace {

LinkPatterns ports_called(const LinkPattern& pattern, const Sources& sources) {
    const Folder sysfs(sources.sysfs + "/class");
    const std::optional<Address> address = Address::parse(pattern.device);
    if (sysfs.has("infiniband/" + pattern.device) ||
        (!address && !sysfs.has(cat("net/", pattern.device, "/ifindex"))))
        return {};
    std::vector<std::string> netdevs;
    if (!address) netdevs.push_back(pattern.device);
    // InfiniBand has no GID for an IP address.
    if (address && !sources.sysfs_only) {
        for (const InterfaceAddress& own : read_ip_addresses()) {
            if (own.address == *address) netdevs.push_back(own.netdev);
        }
    }
    LinkPatterns found;
    for (std::vector<Link>& ports :
         by_device(links_in_sysfs(sources.sysfs, [](const std::string&) { return false; }))) {
        classify(ports, sources.sysfs);
        for (const Link& link : ports) {
            if (!has_own_setup(link.port_class) || (pattern.port && *pattern.port != link.port)) continue;
            PortSetup setup;
            read_gids(sources.sysfs, link, setup);
            const auto is_here = [&](const std::string& netdev) {
                return runs_on(netdev, link, setup, sources.sysfs);
            };
            if ((address && setup.has(*address)) || std::ranges::any_of(netdevs, is_here))
                found.push_back({link.device, link.port});
        }
    }
    return found;
}

}  // namespace

LinkPatterns resolve_link_names(const LinkPatterns& patterns, const Sources& sources) {
    LinkPatterns resolved;
    for (const LinkPattern& pattern : patterns) {
        const LinkPatterns ports = pattern.is_glob() ? LinkPatterns{} : ports_called(pattern, sources);
        if (ports.empty()) resolved.push_back(pattern);
        resolved.insert(resolved.end(), ports.begin(), ports.end());
    }
    return resolved;
}

LinkSelection resolve_link_names(LinkSelection selection, const Sources& sources) {
    selection.wanted = resolve_link_names(selection.wanted, sources);
    selection.excluded = resolve_link_names(selection.excluded, sources);
    return selection;
}

}  // namespace rdmastat::host
