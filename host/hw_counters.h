#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "model/counter.h"
#include "model/link.h"
#include "netlink/client.h"

// The kernel answers EINVAL for a port without hw counters, a driver that fails, a device that has just gone
// and a request that it is too old to know. These functions ask further until they can tell which.
namespace rdmastat::host {

inline constexpr std::string_view kNoHwCounters = "the driver has no hw counters for this port";

class NoStatistics : public Error {
public:
    NoStatistics() : Error("the kernel is too old: RDMA statistics need Linux 5.3") {}
};

// Absent if the port has none.
std::optional<Counters> read_hw_counters(netlink::Client& rdma, const Link& link, const std::string& sysfs);

// Absent if the port has no hw counters at all.
std::optional<OptionalCounters> read_optional_counters(netlink::Client& rdma, const Link& link,
                                                       const std::string& sysfs);

// Throws if the device has gone, or the kernel has no statistics at all.
void require_statistics(netlink::Client& rdma, const Link& link);

// The value of request(), or absent if the kernel answers EINVAL.
template <class Request>
auto unless_invalid(Request request) -> std::optional<decltype(request())> {
    try {
        return request();
    } catch (const netlink::Refusal& refusal) {
        if (refusal.code() == EINVAL) return std::nullopt;
        throw;
    }
}

// The same, and absent too if the answer does not fit in a page, as Omni-Path's counters do not.
template <class Request>
auto unless_invalid_or_too_large(Request request) -> std::optional<decltype(request())> {
    try {
        return unless_invalid(request);
    } catch (const netlink::Refusal& refusal) {
        if (refusal.code() == EMSGSIZE) return std::nullopt;
        throw;
    }
}

// The value of request(), for a request that every port of a kernel with statistics can answer.
template <class Request>
auto with_statistics(netlink::Client& rdma, const Link& link, Request request) {
    try {
        return request();
    } catch (const netlink::Refusal& refusal) {
        if (refusal.code() == EINVAL) require_statistics(rdma, link);
        throw;
    }
}

}  // namespace rdmastat::host
