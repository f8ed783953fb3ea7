#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/file.h"
#include "model/link.h"
#include "netlink/client.h"

// In exclusive mode a device is in one network namespace only, and no request tells of the others.
namespace rdmastat::host {

bool is_netns_mode_exclusive(const std::string& sysfs);

// The ports in all namespaces but ours. It needs root. `earlier` lends the namespaces that are still there.
std::vector<Link> links_elsewhere(const netlink::Client& rdma, const std::string& procfs,
                                  const std::vector<Link>& earlier);

// The sysfs that shows this port.
std::string sysfs_of(const Link& link, const std::string& ours);

// This thread is in the namespace for as long as the visit lasts.
class Visit {
public:
    // Throws if it has ended, or we lack the right.
    Visit(const Namespace& netns, const netlink::Client& rdma);
    Visit(const Visit&) = delete;
    ~Visit();

    netlink::Client& rdma() { return rdma_; }

private:
    Descriptor home_;
    netlink::Client rdma_;
};

}  // namespace rdmastat::host
