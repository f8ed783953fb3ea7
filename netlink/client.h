#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "model/counter.h"
#include "model/link.h"
#include "model/queue_pair.h"
#include "netlink/channel.h"

namespace rdmastat::netlink {

struct CounterSets {
    std::vector<CounterSet> sets;

    // The kernel met a set that does not fit in a message. That one and all after it are missing.
    bool cut_short = false;
};

enum class ObjectKind { kContext, kProtectionDomain, kCompletionQueue };

// One typed function for each operation of RDMA netlink. A refusal is thrown as the kernel gave it.
class Client {
public:
    explicit Client(Connector connector) : channel_(std::move(connector)) {}

    // One without a socket yet. It will speak for the network namespace in which it is first used.
    Client twin() const { return Client(channel_.connector()); }

    std::vector<Link> links();

    // Absent if the port has none, or it is in another network namespace.
    std::optional<std::string> netdev(const Link& link);

    Counters port_counters(const Link& link);
    std::vector<std::string> hw_counter_names(const Link& link);
    OptionalCounters optional_counters(const Link& link);

    // Disables those that are not listed.
    void enable_optional_counters(const Link& link, std::span<const uint32_t> indexes);

    AutoMode auto_mode(const Link& link);
    void set_auto_mode(const Link& link, const AutoMode& mode);

    CounterSets counter_sets(const Link& link);

    // Absent if this port has no such set. Refused with EMSGSIZE above about 220 QPs.
    std::optional<CounterSet> counter_set(const Link& link, uint32_t id);

    // Returns the set's id. Without one, the kernel makes a new set.
    uint32_t bind(const Link& link, uint32_t qp, std::optional<uint32_t> set_id);
    void unbind(const Link& link, uint32_t qp, uint32_t set_id);

    // These cover the link's whole device.
    std::vector<QueuePair> queue_pairs(const Link& link);
    std::vector<CmConnection> cm_connections(const Link& link);
    std::vector<VerbsObject> verbs_objects(const Link& link, ObjectKind kind);
    std::vector<MemoryRegion> memory_regions(const Link& link);

    // What the driver holds for each QP, in a form of its own. It needs CAP_NET_ADMIN.
    std::vector<std::vector<std::byte>> raw_queue_pairs(const Link& link);

    // Unlike the list, this asks the firmware nothing.
    uint64_t count_queue_pairs(const Link& link);

private:
    Channel channel_;
};

}  // namespace rdmastat::netlink
