#pragma once

#include <bitset>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/address.h"
#include "model/partition_key.h"

namespace rdmastat {

struct GidEntry {
    uint32_t index = 0;
    Address gid;
    std::optional<uint8_t> roce_version = std::nullopt;
    std::optional<std::string> netdev = std::nullopt;

    // Only RoCE's GIDs have an interface or a version, and only they stand for IP addresses.
    bool is_of_roce() const { return netdev || roce_version; }
    bool is_routable() const { return is_of_roce() && !gid.is_link_local(); }

    bool operator==(const GidEntry&) const = default;
};

// An IP address of an interface that runs on a port.
struct InterfaceAddress {
    Address address;
    uint8_t prefix_length = 0;
    std::string netdev;

    // Whether the interface answers ARP requests for the addresses of other interfaces. Absent for IPv6.
    std::optional<bool> answers_for_others = std::nullopt;

    // "10.0.0.5/24".
    std::string text() const;

    bool operator==(const InterfaceAddress&) const = default;
};

// The far end of an Ethernet cable, as LLDP names it.
struct SwitchPort {
    std::string netdev;  // At this end.
    std::string name;    // Of the switch.
    std::string port;

    // "leaf03 swp7".
    std::string text() const;

    bool operator==(const SwitchPort&) const = default;
};

using Priorities = std::bitset<8>;

std::vector<uint32_t> numbers_of(Priorities priorities);

// "3,4" or "off".
std::string text_of(Priorities priorities);

// What gives a packet its priority. Only of mlx5 is it known that PCP does where DSCP does not.
enum class Trust : uint8_t { kDscp, kPcp, kNotDscp };

std::string_view name_of(Trust trust);

// 256, 512, 1024, 2048 or 4096.
bool is_roce_mtu(uint32_t bytes);

// How a port is set up. What is absent is unknown, and not off.
struct PortSetup {
    std::optional<std::vector<GidEntry>> gids = std::nullopt;  // Those that are set.
    bool has_gid_table = true;
    std::vector<uint16_t> pkeys = {};  // By their index, with 0 for an empty one. None if they are unknown.
    std::vector<InterfaceAddress> addresses = {};
    std::optional<uint32_t> mtu = std::nullopt;  // Of RoCE, from 256 to 4096.
    std::optional<uint32_t> netdev_mtu = std::nullopt;
    std::optional<Priorities> pfc = std::nullopt;
    std::optional<Trust> trust = std::nullopt;
    std::optional<Priorities> ecn = std::nullopt;  // Those on which it both sends and obeys CNPs.
    std::vector<SwitchPort> switch_ports = {};     // One for each slave of a bond.

    // What a job would use across routers: RoCE v2 before v1, IPv4 before IPv6, and then the lowest index.
    // Null if it has only link-local GIDs.
    const GidEntry* routable_gid() const;

    // The one at this index, if a job could use it across routers.
    const GidEntry* routable_gid_at(uint32_t index) const;

    bool has_roce_gids() const;

    // Whether it is among the GIDs or the addresses.
    bool has(const Address& address) const;

    bool operator==(const PortSetup&) const = default;
};

}  // namespace rdmastat
