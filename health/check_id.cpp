#include "health/check_id.h"

#include <algorithm>

#include "base/text.h"

namespace rdmastat {
namespace {

struct CheckRow {
    CheckId id;
    char name[23];  // A pointer would have to be relocated at the start of every command.
};

constexpr CheckRow kCheckRows[] = {
    {CheckId::kAbsent, "absent"},
    {CheckId::kArp, "arp"},
    {CheckId::kBer, "ber"},
    {CheckId::kCableBer, "cable-ber"},
    {CheckId::kCableChanged, "cable-changed"},
    {CheckId::kCableLane, "cable-lane"},
    {CheckId::kCableLight, "cable-light"},
    {CheckId::kCableOutlier, "cable-outlier"},
    {CheckId::kCableTemperature, "cable-temperature"},
    {CheckId::kCableUnread, "cable-unread"},
    {CheckId::kChange, "change"},
    {CheckId::kClock, "clock"},
    {CheckId::kCongestion, "congestion"},
    {CheckId::kCounter, "counter"},
    {CheckId::kCreditLoop, "credit-loop"},
    {CheckId::kDuplicateDescription, "duplicate-description"},
    {CheckId::kDuplicateGuid, "duplicate-guid"},
    {CheckId::kDuplicateLid, "duplicate-lid"},
    {CheckId::kEcn, "ecn"},
    {CheckId::kError, "error"},
    {CheckId::kExpect, "expect"},
    {CheckId::kExpectPorts, "expect-ports"},
    {CheckId::kExpectRate, "expect-rate"},
    {CheckId::kFan, "fan"},
    {CheckId::kFirmware, "firmware"},
    {CheckId::kGap, "gap"},
    {CheckId::kGidIndex, "gid-index"},
    {CheckId::kIncrease, "increase"},
    {CheckId::kInvalidLid, "invalid-lid"},
    {CheckId::kJobLog, "job-log"},
    {CheckId::kKnown, "known"},
    {CheckId::kLeftJob, "left-job"},
    {CheckId::kLinkDown, "link-down"},
    {CheckId::kLinkSpeed, "link-speed"},
    {CheckId::kLinkState, "link-state"},
    {CheckId::kLinkTraining, "link-training"},
    {CheckId::kLinkWidth, "link-width"},
    {CheckId::kLocalPort, "local-port"},
    {CheckId::kLossyPriority, "lossy-priority"},
    {CheckId::kMissing, "missing"},
    {CheckId::kMissingPort, "missing-port"},
    {CheckId::kMtu, "mtu"},
    {CheckId::kNoAddress, "no-address"},
    {CheckId::kNoGid, "no-gid"},
    {CheckId::kNoLink, "no-link"},
    {CheckId::kNoPorts, "no-ports"},
    {CheckId::kNoUverbs, "no-uverbs"},
    {CheckId::kNotRun, "not-run"},
    {CheckId::kOtherNetns, "other-netns"},
    {CheckId::kPartition, "partition"},
    {CheckId::kPastErrors, "past-errors"},
    {CheckId::kPastFlaps, "past-flaps"},
    {CheckId::kPauseStorm, "pause-storm"},
    {CheckId::kPcieLink, "pcie-link"},
    {CheckId::kPcieSlot, "pcie-slot"},
    {CheckId::kPfc, "pfc"},
    {CheckId::kPortDown, "port-down"},
    {CheckId::kRail, "rail"},
    {CheckId::kRateFell, "rate-fell"},
    {CheckId::kReboot, "reboot"},
    {CheckId::kRecording, "recording"},
    {CheckId::kReload, "reload"},
    {CheckId::kReset, "reset"},
    {CheckId::kRetries, "retries"},
    {CheckId::kRouting, "routing"},
    {CheckId::kSaturated, "saturated"},
    {CheckId::kSilent, "silent"},
    {CheckId::kSlaveDown, "slave-down"},
    {CheckId::kSlowJob, "slow-job"},
    {CheckId::kSlowPort, "slow-port"},
    {CheckId::kSlowRail, "slow-rail"},
    {CheckId::kSlowReceiver, "slow-receiver"},
    {CheckId::kSubnetManager, "subnet-manager"},
    {CheckId::kTemperature, "temperature"},
    {CheckId::kThreshold, "threshold"},
    {CheckId::kTopology, "topology"},
    {CheckId::kTrust, "trust"},
    {CheckId::kUnread, "unread"},
    {CheckId::kUnreadable, "unreadable"},
    {CheckId::kUnresponsive, "unresponsive"},
    {CheckId::kUplinks, "uplinks"},
    {CheckId::kVanished, "vanished"},
};

static_assert(std::ranges::all_of(kCheckRows, [](const CheckRow& row) {
    return &row == &kCheckRows[static_cast<size_t>(row.id)];
}));

}  // namespace

std::string_view name_of(CheckId check) { return kCheckRows[static_cast<size_t>(check)].name; }

std::optional<CheckId> check_named(std::string_view name) {
    const CheckRow* row =
        std::ranges::find_if(kCheckRows, [&](const CheckRow& own) { return name == own.name; });
    return row != std::end(kCheckRows) ? std::optional(row->id) : std::nullopt;
}

std::vector<std::string_view> check_names() {
    std::vector<std::string_view> names;
    for (const CheckRow& row : kCheckRows) names.emplace_back(row.name);
    return names;
}

std::string names_text(const CheckSet& checks) {
    return join(checks, ", ", [](CheckId check) { return name_of(check); });
}

}  // namespace rdmastat
