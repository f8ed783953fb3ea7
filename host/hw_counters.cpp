#include "host/hw_counters.h"

#include <algorithm>

#include "base/file.h"
#include "base/text.h"
#include "host/sysfs.h"

namespace rdmastat::host {
namespace {

bool has_hw_counters_folder(const Link& link, const std::string& sysfs) {
    return exists(path_of_port(sysfs, link) + "/hw_counters");
}

}  // namespace

std::optional<Counters> read_hw_counters(netlink::Client& rdma, const Link& link, const std::string& sysfs) {
    if (auto counters = unless_invalid([&] { return rdma.port_counters(link); })) return counters;
    // The list of names comes from the core without a query, so it answers even when the driver does not.
    if (!unless_invalid([&] { return rdma.optional_counters(link); })) {
        require_statistics(rdma, link);
        // Before Linux 5.16 that request does not exist, and only sysfs can tell.
        if (!has_hw_counters_folder(link, sysfs)) return std::nullopt;
    }
    throw Error("the driver failed to read the hw counters; see dmesg");
}

std::optional<OptionalCounters> read_optional_counters(netlink::Client& rdma, const Link& link,
                                                       const std::string& sysfs) {
    if (auto counters = unless_invalid([&] { return rdma.optional_counters(link); })) return counters;
    if (!read_hw_counters(rdma, link, sysfs)) return std::nullopt;
    throw Error("the kernel is too old: optional counters need Linux 5.16");
}

void require_statistics(netlink::Client& rdma, const Link& link) {
    if (unless_invalid([&] { return rdma.auto_mode(link); })) return;
    if (std::ranges::count(rdma.links(), link.device_index, &Link::device_index) == 0) {
        throw Error("the device was removed while it was read");
    }
    throw NoStatistics();
}

}  // namespace rdmastat::host
