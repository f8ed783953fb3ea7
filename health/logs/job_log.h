#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "counters/recorded_sample.h"
#include "model/address.h"

// What the lines of NCCL and UCX in a job's log say.
namespace rdmastat::logs {

// As much as a line tells of one end of a connection.
struct End {
    std::string host = {};
    std::string device = {};
    uint32_t port = 0;
    std::optional<Address> socket = std::nullopt;  // It names the host, and not the rail.
    std::optional<Address> gid = std::nullopt;
    uint16_t lid = 0;

    auto operator<=>(const End&) const = default;  // NOLINT(modernize-use-nullptr): a fault of clang-tidy 14
};

enum class Kind : uint8_t {
    kPortDown,
    kAdapterFailed,
    kCompletion,
    kNoRoute,   // A QP could not be connected, since the peer's address was not reached.
    kBadSetup,  // Or for another reason.
};

// Lines that say the same, within a minute.
struct Complaint {
    Kind kind;
    uint8_t status = 0;
    End here = {};
    End there = {};
    std::optional<uint32_t> vendor_error = std::nullopt;
    std::optional<Period> when = std::nullopt;
    size_t file = 0;
    uint64_t order = 0;  // Of the first, in its file.
};

struct JobLog {
    std::vector<std::string> files;
    double last_written = 0;
    std::vector<Complaint> complaints = {};  // The earliest first.
    uint64_t errors = 0;
    bool is_cut = false;  // Only the earliest were kept.

    std::set<std::string> hosts = {};
    std::map<Address, End> owners =
        {};  // The hosts' own addresses and GIDs. Without a host if two claim one.
};

}  // namespace rdmastat::logs
