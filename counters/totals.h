#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "counters/difference.h"
#include "counters/snapshot.h"

// Amounts in the vocabulary that is common to all drivers. Absent if the port has no counter for them.
namespace rdmastat {

struct NamedRole {
    std::string_view name;
    Role role;
};

inline constexpr NamedRole kTrafficRoles[] = {
    {"tx_bytes", Role::kTxBytes},
    {"rx_bytes", Role::kRxBytes},
    {"tx_packets", Role::kTxPackets},
    {"rx_packets", Role::kRxPackets},
};

bool is_traffic(Role role);
std::optional<Role> traffic_role_named(std::string_view name);

// Words of data are turned into bytes.
std::optional<Amount> total_of(const Difference& difference, Role role);
std::optional<double> rate_of(const Difference& difference, Role role);

// The same for one who knows where the role's counters stand.
std::optional<Amount> total_of(const Difference& difference, Role role, std::span<const uint32_t> positions);

// The same since the counters began. Absent too if it is saturated or more than 64 bits hold.
std::optional<uint64_t> total_of(const Readings& readings, Role role);

// The same, but always from the preferred counters that the port has, so that it never jumps to another
// count.
std::optional<uint64_t> steady_total_of(const Readings& readings, Role role);

// Whether several sources count this role's faults, as the port and its interface both count a flap.
inline bool has_echoes(Role role) { return role == Role::kFlaps || role == Role::kCrcErrors; }

// Whether another counter tells of the same faults, and has seen at least as many.
bool is_echo(const Change& change, const Difference& difference);

// Since the counters began. Errors leave out flaps, and what stands above 0 on a healthy machine.
std::optional<Amount> lifetime_flaps(const PortSample& port);
std::optional<Amount> lifetime_errors(const PortSample& port);

std::optional<Amount> total_errors(const Difference& difference);

// ECN marks, CNPs and pause frames.
std::optional<Amount> total_congestion_events(const Difference& difference);

// The share of the line rate, from 0 to 1, that the busier direction uses.
std::optional<double> utilisation(const Difference& difference, std::optional<double> rate_gbps);

inline double in_gbps(double bytes_per_second) { return bytes_per_second * 8 / 1e9; }

}  // namespace rdmastat
