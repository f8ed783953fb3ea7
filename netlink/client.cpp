#include "netlink/client.h"

#include <netinet/in.h>
#include <rdma/rdma_netlink.h>

#include <cerrno>

namespace rdmastat::netlink {
namespace {

// RDMA_NLDEV_ATTR_STAT_OPCOUNTER_ENABLED of Linux 6.15, which older headers lack.
constexpr uint16_t kOptionalCountersEnabled = 104;

// RDMA_NLDEV_ATTR_DRIVER_DETAILS and RDMA_NLDEV_ATTR_RES_SUBTYPE, likewise.
constexpr uint16_t kDriverDetails = 97;
constexpr uint16_t kSubtype = 98;

// Likewise, so that the headers of Linux 5.10 are enough.
constexpr uint16_t kGetContexts = 22;       // RDMA_NLDEV_CMD_RES_CTX_GET
constexpr uint16_t kGetCounterStatus = 24;  // RDMA_NLDEV_CMD_STAT_GET_STATUS
constexpr uint16_t kContexts = 86;          // RDMA_NLDEV_ATTR_RES_CTX
constexpr uint16_t kContextEntry = 87;      // RDMA_NLDEV_ATTR_RES_CTX_ENTRY
constexpr uint16_t kCounterIndex = 94;      // RDMA_NLDEV_ATTR_STAT_HWCOUNTER_INDEX
constexpr uint16_t kCounterIsEnabled = 95;  // RDMA_NLDEV_ATTR_STAT_HWCOUNTER_DYNAMIC

Request device_request(uint16_t command, const Link& link) {
    Request request(command);
    request.put_u32(RDMA_NLDEV_ATTR_DEV_INDEX, link.device_index);
    return request;
}

Request port_request(uint16_t command, const Link& link) {
    return std::move(device_request(command, link).put_u32(RDMA_NLDEV_ATTR_PORT_INDEX, link.port));
}

Request qp_request(uint16_t command, const Link& link) {
    return std::move(port_request(command, link).put_u32(RDMA_NLDEV_ATTR_STAT_RES, RDMA_NLDEV_ATTR_RES_QP));
}

Counters decode_counters(const Attribute& table) {
    constexpr size_t kSmallestEntry = 32;
    Counters counters;
    counters.reserve(table.payload.size() / kSmallestEntry);
    table.nested().for_each_entry(RDMA_NLDEV_ATTR_STAT_HWCOUNTER_ENTRY, [&](Attributes entry) {
        counters.push_back({entry.require(RDMA_NLDEV_ATTR_STAT_HWCOUNTER_ENTRY_NAME).as<std::string>(),
                            entry.require(RDMA_NLDEV_ATTR_STAT_HWCOUNTER_ENTRY_VALUE).as<uint64_t>()});
    });
    return counters;
}

Owner decode_owner(Attributes entry) {
    const auto id = entry.get<uint32_t>(RDMA_NLDEV_ATTR_RES_PID);
    // Some kernels give 0 for a thread that they cannot name.
    return {.pid = id,
            .kernel_module = entry.get<std::string>(RDMA_NLDEV_ATTR_RES_KERN_NAME),
            .thread = id == 0U ? std::nullopt : id};
}

CounterSet decode_counter_set(Attributes entry) {
    CounterSet set{
        .id = entry.require(RDMA_NLDEV_ATTR_STAT_COUNTER_ID).as<uint32_t>(),
        .qp_type = entry.get<QpType>(RDMA_NLDEV_ATTR_RES_TYPE),
        .owner = decode_owner(entry),
        .qps = {},
        .counters = decode_counters(entry.require(RDMA_NLDEV_ATTR_STAT_HWCOUNTERS)),
    };
    entry.require(RDMA_NLDEV_ATTR_RES_QP)
        .nested()
        .for_each_entry(RDMA_NLDEV_ATTR_RES_QP_ENTRY, [&](Attributes qp) {
            set.qps.push_back(qp.require(RDMA_NLDEV_ATTR_RES_LQPN).as<uint32_t>());
        });
    return set;
}

QueuePair decode_queue_pair(Attributes entry) {
    return {
        .number = entry.require(RDMA_NLDEV_ATTR_RES_LQPN).as<uint32_t>(),
        .port = entry.get<uint32_t>(RDMA_NLDEV_ATTR_PORT_INDEX),
        .type = entry.get<QpType>(RDMA_NLDEV_ATTR_RES_TYPE),
        .state = entry.get<QpState>(RDMA_NLDEV_ATTR_RES_STATE),
        .owner = decode_owner(entry),
        .protection_domain = entry.get<uint32_t>(RDMA_NLDEV_ATTR_RES_PDN),
        .subtype = entry.get<std::string>(kSubtype),
        .remote_number = entry.get<uint32_t>(RDMA_NLDEV_ATTR_RES_RQPN),
        .send_psn = entry.get<uint32_t>(RDMA_NLDEV_ATTR_RES_SQ_PSN),
        .receive_psn = entry.get<uint32_t>(RDMA_NLDEV_ATTR_RES_RQ_PSN),
    };
}

std::optional<Address> decode_address(const std::optional<Attribute>& attribute) {
    if (!attribute) return std::nullopt;
    const sa_family_t family = attribute->as<sockaddr_storage>().ss_family;
    const std::byte* bytes = attribute->payload.data();
    if (family == AF_INET6) return Address::of_ipv6(bytes + offsetof(sockaddr_in6, sin6_addr));
    if (family == AF_INET) return Address::of_ipv4(bytes + offsetof(sockaddr_in, sin_addr));
    return std::nullopt;
}

CmConnection decode_cm_connection(Attributes entry) {
    return {entry.get<uint32_t>(RDMA_NLDEV_ATTR_RES_LQPN),
            decode_address(entry.find(RDMA_NLDEV_ATTR_RES_SRC_ADDR)),
            decode_address(entry.find(RDMA_NLDEV_ATTR_RES_DST_ADDR))};
}

std::vector<std::byte> decode_raw(Attributes entry) {
    const Bytes bytes = entry.find(RDMA_NLDEV_ATTR_RES_RAW).value_or(Attribute{}).payload;
    return {bytes.begin(), bytes.end()};
}

VerbsObject decode_verbs_object(Attributes entry) {
    return {entry.get<uint32_t>(RDMA_NLDEV_ATTR_RES_CTXN), entry.get<uint32_t>(RDMA_NLDEV_ATTR_RES_PDN),
            decode_owner(entry)};
}

MemoryRegion decode_memory_region(Attributes entry) {
    const std::optional<Attribute> table = entry.find(RDMA_NLDEV_ATTR_STAT_HWCOUNTERS);
    return {entry.require(RDMA_NLDEV_ATTR_RES_MRN).as<uint32_t>(),
            table ? decode_counters(*table) : Counters{}};
}

void for_each_status(Channel& channel, const Link& link, const std::function<void(Attributes)>& visit) {
    const Attributes reply = channel.ask(port_request(kGetCounterStatus, link));
    reply.require(RDMA_NLDEV_ATTR_STAT_HWCOUNTERS)
        .nested()
        .for_each_entry(RDMA_NLDEV_ATTR_STAT_HWCOUNTER_ENTRY, visit);
}

// Fills `items` from a dump, and starts again if the kernel says that its list changed meanwhile.
// Returns whether `visit` let the dump reach its end.
template <class Item>
bool collect(Channel& channel, const Request& request, Channel::Messages size, std::vector<Item>& items,
             const std::function<Channel::Next(Attributes)>& visit) {
    constexpr int kAttempts = 5;
    for (int attempt = 0; attempt < kAttempts; ++attempt) {
        items.clear();
        const Channel::DumpEnd end = channel.dump(request, size, visit);
        if (end != Channel::DumpEnd::kInterrupted) return end == Channel::DumpEnd::kComplete;
    }
    throw Error("the kernel's list kept changing while it was read; try again");
}

// An entry that does not fit in a message makes the kernel send empty tables for ever. A few are normal: the
// first message on a socket is small, and so is one for which the kernel found no large block of memory.
template <class Item>
bool collect_table(Channel& channel, const Request& request, uint16_t table_type, uint16_t entry_type,
                   Item (*decode)(Attributes), std::vector<Item>& items) {
    constexpr int kMostEmptyTables = 8;
    int empty_tables = 0;
    return collect(channel, request, Channel::Messages::kLarge, items, [&](Attributes message) {
        const Attributes table = message.require(table_type).nested();
        table.for_each_entry(entry_type, [&](Attributes entry) { items.push_back(decode(entry)); });
        empty_tables = table.empty() ? empty_tables + 1 : 0;
        return empty_tables > kMostEmptyTables ? Channel::Next::kAbandon : Channel::Next::kContinue;
    });
}

template <class Item>
std::vector<Item> whole_table(Channel& channel, const Request& request, uint16_t table_type,
                              uint16_t entry_type, Item (*decode)(Attributes), const char* of_what) {
    std::vector<Item> items;
    if (!collect_table(channel, request, table_type, entry_type, decode, items))
        throw Error(std::string("the kernel's list of ") + of_what + " does not advance");
    return items;
}

}  // namespace

std::vector<Link> Client::links() {
    constexpr uint32_t kMostPorts = 65535;
    std::vector<Link> links;
    collect(channel_, Request(RDMA_NLDEV_CMD_GET), Channel::Messages::kSmall, links, [&](Attributes device) {
        const auto name = device.require(RDMA_NLDEV_ATTR_DEV_NAME).as<std::string>();
        const auto index = device.require(RDMA_NLDEV_ATTR_DEV_INDEX).as<uint32_t>();
        const auto last_port = device.require(RDMA_NLDEV_ATTR_PORT_INDEX).as<uint32_t>();
        if (last_port > kMostPorts) throw_malformed("a device has too many ports");
        // A switch has port 0 alone.
        for (uint32_t port = last_port == 0 ? 0 : 1; port <= last_port; ++port)
            links.push_back({name, port, index});
        return Channel::Next::kContinue;
    });
    return links;
}

Counters Client::port_counters(const Link& link) {
    const Attributes reply = channel_.ask(port_request(RDMA_NLDEV_CMD_STAT_GET, link));
    return decode_counters(reply.require(RDMA_NLDEV_ATTR_STAT_HWCOUNTERS));
}

std::optional<std::string> Client::netdev(const Link& link) {
    return channel_.ask(port_request(RDMA_NLDEV_CMD_PORT_GET, link))
        .get<std::string>(RDMA_NLDEV_ATTR_NDEV_NAME);
}

std::vector<std::string> Client::hw_counter_names(const Link& link) {
    std::vector<std::string> names;
    for_each_status(channel_, link, [&](Attributes entry) {
        names.push_back(entry.require(RDMA_NLDEV_ATTR_STAT_HWCOUNTER_ENTRY_NAME).as<std::string>());
    });
    return names;
}

OptionalCounters Client::optional_counters(const Link& link) {
    OptionalCounters counters;
    for_each_status(channel_, link, [&](Attributes entry) {
        const auto enabled = entry.get<uint8_t>(kCounterIsEnabled);
        if (!enabled) return;
        counters.push_back({entry.require(RDMA_NLDEV_ATTR_STAT_HWCOUNTER_ENTRY_NAME).as<std::string>(),
                            entry.require(kCounterIndex).as<uint32_t>(), *enabled != 0});
    });
    return counters;
}

void Client::enable_optional_counters(const Link& link, std::span<const uint32_t> indexes) {
    channel_.ask(port_request(RDMA_NLDEV_CMD_STAT_SET, link)
                     .put_u32_table(RDMA_NLDEV_ATTR_STAT_HWCOUNTERS, kCounterIndex, indexes));
}

AutoMode Client::auto_mode(const Link& link) {
    // The attribute's presence asks for the mode; its value is ignored.
    const Attributes reply =
        channel_.ask(qp_request(RDMA_NLDEV_CMD_STAT_GET, link).put_u32(RDMA_NLDEV_ATTR_STAT_MODE, 0));
    if (reply.require(RDMA_NLDEV_ATTR_STAT_MODE).as<uint32_t>() != RDMA_COUNTER_MODE_AUTO) return {};
    const auto mask = reply.require(RDMA_NLDEV_ATTR_STAT_AUTO_MODE_MASK).as<uint32_t>();
    AutoMode mode{(mask & RDMA_COUNTER_MASK_QP_TYPE) != 0, (mask & RDMA_COUNTER_MASK_PID) != 0, std::nullopt};
    if (const auto enabled = reply.get<uint8_t>(kOptionalCountersEnabled))
        mode.optional_counters = *enabled != 0;
    return mode;
}

void Client::set_auto_mode(const Link& link, const AutoMode& mode) {
    uint32_t mask = 0;
    if (mode.by_type) mask |= RDMA_COUNTER_MASK_QP_TYPE;
    if (mode.by_pid) mask |= RDMA_COUNTER_MASK_PID;
    Request request = qp_request(RDMA_NLDEV_CMD_STAT_SET, link);
    request.put_u32(RDMA_NLDEV_ATTR_STAT_MODE, RDMA_COUNTER_MODE_AUTO)
        .put_u32(RDMA_NLDEV_ATTR_STAT_AUTO_MODE_MASK, mask);
    // Absent means off, and kernels before 6.15 reject the attribute whatever its value.
    if (mode.optional_counters.value_or(false)) request.put_u8(kOptionalCountersEnabled, 1);
    channel_.ask(std::move(request));
}

CounterSets Client::counter_sets(const Link& link) {
    CounterSets result;
    result.cut_short =
        !collect_table(channel_, qp_request(RDMA_NLDEV_CMD_STAT_GET, link), RDMA_NLDEV_ATTR_STAT_COUNTER,
                       RDMA_NLDEV_ATTR_STAT_COUNTER_ENTRY, decode_counter_set, result.sets);
    return result;
}

std::optional<CounterSet> Client::counter_set(const Link& link, uint32_t id) {
    try {
        return decode_counter_set(channel_.ask(
            qp_request(RDMA_NLDEV_CMD_STAT_GET, link).put_u32(RDMA_NLDEV_ATTR_STAT_COUNTER_ID, id)));
    } catch (const Refusal& refusal) {
        // EAGAIN is the answer for a set on another port of the device.
        if (refusal.code() == ENOENT || refusal.code() == EAGAIN) return std::nullopt;
        throw;
    }
}

uint32_t Client::bind(const Link& link, uint32_t qp, std::optional<uint32_t> set_id) {
    Request request = qp_request(RDMA_NLDEV_CMD_STAT_SET, link);
    request.put_u32(RDMA_NLDEV_ATTR_STAT_MODE, RDMA_COUNTER_MODE_MANUAL)
        .put_u32(RDMA_NLDEV_ATTR_RES_LQPN, qp);
    if (set_id) request.put_u32(RDMA_NLDEV_ATTR_STAT_COUNTER_ID, *set_id);
    return channel_.ask(std::move(request)).require(RDMA_NLDEV_ATTR_STAT_COUNTER_ID).as<uint32_t>();
}

void Client::unbind(const Link& link, uint32_t qp, uint32_t set_id) {
    channel_.ask(qp_request(RDMA_NLDEV_CMD_STAT_DEL, link)
                     .put_u32(RDMA_NLDEV_ATTR_STAT_COUNTER_ID, set_id)
                     .put_u32(RDMA_NLDEV_ATTR_RES_LQPN, qp));
}

std::vector<QueuePair> Client::queue_pairs(const Link& link) {
    Request request = device_request(RDMA_NLDEV_CMD_RES_QP_GET, link);
    // Without this, QPs of a driver's own type are left out. A dump ignores attributes that it does not know.
    request.put_u8(kDriverDetails, 1);
    return whole_table(channel_, request, RDMA_NLDEV_ATTR_RES_QP, RDMA_NLDEV_ATTR_RES_QP_ENTRY,
                       decode_queue_pair, "QPs");
}

std::vector<std::vector<std::byte>> Client::raw_queue_pairs(const Link& link) {
    return whole_table(channel_, device_request(RDMA_NLDEV_CMD_RES_QP_GET_RAW, link), RDMA_NLDEV_ATTR_RES_QP,
                       RDMA_NLDEV_ATTR_RES_QP_ENTRY, decode_raw, "QPs");
}

uint64_t Client::count_queue_pairs(const Link& link) {
    uint64_t count = 0;
    channel_.ask(device_request(RDMA_NLDEV_CMD_RES_GET, link))
        .require(RDMA_NLDEV_ATTR_RES_SUMMARY)
        .nested()
        .for_each_entry(RDMA_NLDEV_ATTR_RES_SUMMARY_ENTRY, [&](Attributes entry) {
            if (entry.get<std::string>(RDMA_NLDEV_ATTR_RES_SUMMARY_ENTRY_NAME) == "qp")
                count = entry.require(RDMA_NLDEV_ATTR_RES_SUMMARY_ENTRY_CURR).as<uint64_t>();
        });
    return count;
}

std::vector<CmConnection> Client::cm_connections(const Link& link) {
    return whole_table(channel_, device_request(RDMA_NLDEV_CMD_RES_CM_ID_GET, link),
                       RDMA_NLDEV_ATTR_RES_CM_ID, RDMA_NLDEV_ATTR_RES_CM_ID_ENTRY, decode_cm_connection,
                       "connections");
}

std::vector<VerbsObject> Client::verbs_objects(const Link& link, ObjectKind kind) {
    const auto list = [&](uint16_t command, uint16_t table_type, uint16_t entry_type) {
        return whole_table(channel_, device_request(command, link), table_type, entry_type,
                           decode_verbs_object, "verbs objects");
    };
    if (kind == ObjectKind::kContext) return list(kGetContexts, kContexts, kContextEntry);
    if (kind == ObjectKind::kProtectionDomain)
        return list(RDMA_NLDEV_CMD_RES_PD_GET, RDMA_NLDEV_ATTR_RES_PD, RDMA_NLDEV_ATTR_RES_PD_ENTRY);
    return list(RDMA_NLDEV_CMD_RES_CQ_GET, RDMA_NLDEV_ATTR_RES_CQ, RDMA_NLDEV_ATTR_RES_CQ_ENTRY);
}

std::vector<MemoryRegion> Client::memory_regions(const Link& link) {
    Request request = device_request(RDMA_NLDEV_CMD_STAT_GET, link);
    request.put_u32(RDMA_NLDEV_ATTR_STAT_RES, RDMA_NLDEV_ATTR_RES_MR);
    return whole_table(channel_, request, RDMA_NLDEV_ATTR_RES_MR, RDMA_NLDEV_ATTR_RES_MR_ENTRY,
                       decode_memory_region, "MRs");
}

}  // namespace rdmastat::netlink
