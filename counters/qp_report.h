#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "counters/usage.h"

// What is known of single QPs.
namespace rdmastat {

// Which QP it is, among those of many hosts.
struct QpEnd {
    std::string host;
    std::string device;
    std::optional<uint32_t> port;
    uint32_t number = 0;

    std::string link_name() const;
    // NOLINTNEXTLINE(modernize-use-nullptr): a fault of clang-tidy 14
    auto operator<=>(const QpEnd&) const = default;
};

// By its PSNs. A QP also stands still when its peer is stopped or dead, so idle says nothing about guilt.
enum class Progress : uint8_t {
    kMoving,
    kIdle,
    kNotSending,  // What it receives cannot be seen.
    kNew,
};

std::string_view name_of(Progress progress);

// From the worst.
enum class Trouble : uint8_t { kFailed, kGaveUp, kResends, kErrors, kCongestion, kNone };

struct CountedSet {
    uint32_t id = 0;
    size_t qps = 0;
    SetCounters counted;
    Trouble trouble = Trouble::kNone;
    uint64_t events = 0;  // Of that trouble.

    static std::shared_ptr<const CountedSet> of(uint32_t id, size_t qps, SetCounters counted);
};

struct QpReport {
    QpEnd end;
    double time = 0;
    std::shared_ptr<const Namespace> netns;
    std::string type;
    std::string state;
    Process process;
    std::optional<uint32_t> thread;
    std::optional<uint32_t> remote_number;  // Absent until it is connected.
    std::optional<uint32_t> send_psn;
    std::optional<uint32_t> receive_psn;
    QpAddresses addresses;
    std::optional<Progress> progress;       // It takes two samples.
    std::shared_ptr<const CountedSet> set;  // Null if it is not bound, or the set could not be read.
    bool may_be_bound = false;              // Then.

    // These are for pair_qps() to fill in.
    std::optional<QpEnd> peer;
    size_t tied = 0;               // How many QPs fit equally well.
    std::vector<QpEnd> some_tied;  // The first of them.

    // In a shared set, the counters' trouble may be another QP's.
    Trouble trouble() const;
    bool shares_its_set() const { return set && set->qps > 1; }
};

// `earlier` is the same device at the start of an interval, or null.
std::vector<QpReport> qp_reports_of(const DeviceUsage& usage, const DeviceUsage* earlier,
                                    const Origin& origin);

void sort_worst_first(std::vector<QpReport>& qps);

}  // namespace rdmastat
