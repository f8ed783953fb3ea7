#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/address.h"
#include "model/counter.h"
#include "model/number_set.h"

namespace rdmastat {

// The kernel's enum ib_qp_type and enum ib_qp_state.
enum class QpType : uint8_t {};
enum class QpState : uint8_t {};

inline constexpr QpType kDriverQpType{255};
inline constexpr QpState kResetState{0};

std::string_view name_of(QpType type);
std::string_view name_of(QpState state);

// Reads a comma-separated list in any letter case.
std::vector<QpType> parse_qp_types(std::string_view text);

// Who holds a resource. The kernel names the thread that made it, unless that has ended or is in another pid
// namespace.
struct Owner {
    std::optional<uint32_t> pid;  // As the kernel gives it, until host/jobs/owners.h puts the process here.
    std::optional<std::string> kernel_module;
    std::optional<std::string> command = std::nullopt;  // The name of `pid`, which comes from procfs.
    std::optional<uint32_t> thread = std::nullopt;

    // By its process or by its thread.
    bool is_among(const NumberSet& ids) const;
};

struct QueuePair {
    uint32_t number = 0;
    std::optional<uint32_t> port;  // A QP in the RESET state has none yet.
    std::optional<QpType> type;
    std::optional<QpState> state;
    Owner owner;
    std::optional<uint32_t> protection_domain = std::nullopt;
    std::optional<std::string> subtype = std::nullopt;  // Of a driver's own type, such as DCI.

    // Only RC and UC have one peer, and expect one sequence of packets. PSNs have 24 bits.
    std::optional<uint32_t> remote_number = std::nullopt;
    std::optional<uint32_t> send_psn = std::nullopt;
    std::optional<uint32_t> receive_psn = std::nullopt;

    std::string type_name() const;
    std::string state_name() const;
};

// The IP addresses of a QP that was connected through rdma_cm.
struct CmConnection {
    std::optional<uint32_t> qp;
    std::optional<Address> source;
    std::optional<Address> destination;
};

// A verbs context, or a PD or CQ in one.
struct VerbsObject {
    std::optional<uint32_t> context;
    std::optional<uint32_t> protection_domain;
    Owner owner;
};

// Counters that count for some QPs only. The type and owner are there if auto mode grouped by them.
struct CounterSet {
    uint32_t id = 0;
    std::optional<QpType> qp_type;
    Owner owner;
    std::vector<uint32_t> qps;
    Counters counters;

    // The processes whose QPs it holds, where there are several and host/jobs/owners.h has looked.
    std::vector<uint32_t> sharers = {};
};

// A set passes if it meets every condition that is given.
struct CounterSetFilter {
    std::vector<NumberSet> ids;
    std::vector<NumberSet> qps;
    std::vector<NumberSet> pids;
    std::vector<std::vector<QpType>> qp_types;

    bool passes(const CounterSet& set) const;
};

// How a port binds new QPs by itself.
struct AutoMode {
    bool by_type = false;
    bool by_pid = false;
    std::optional<bool> optional_counters;  // Since Linux 6.15.

    bool is_on() const { return by_type || by_pid; }
};

}  // namespace rdmastat
