#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace rdmastat {

// What a finding is about: on a host, in a recording or in the fabric. In the order of the names.
enum class CheckId : uint8_t {
    kAbsent,
    kArp,
    kBer,
    kCableBer,
    kCableChanged,
    kCableLane,
    kCableLight,
    kCableOutlier,
    kCableTemperature,
    kCableUnread,
    kChange,
    kClock,
    kCongestion,
    kCounter,
    kCreditLoop,
    kDuplicateDescription,
    kDuplicateGuid,
    kDuplicateLid,
    kEcn,
    kError,
    kExpect,
    kExpectPorts,
    kExpectRate,
    kFan,
    kFirmware,
    kGap,
    kGidIndex,
    kIncrease,
    kInvalidLid,
    kJobLog,
    kKnown,
    kLeftJob,
    kLinkDown,
    kLinkSpeed,
    kLinkState,
    kLinkTraining,
    kLinkWidth,
    kLocalPort,
    kLossyPriority,
    kMissing,
    kMissingPort,
    kMtu,
    kNoAddress,
    kNoGid,
    kNoLink,
    kNoPorts,
    kNoUverbs,
    kNotRun,
    kOtherNetns,
    kPartition,
    kPastErrors,
    kPastFlaps,
    kPauseStorm,
    kPcieLink,
    kPcieSlot,
    kPfc,
    kPortDown,
    kRail,
    kRateFell,
    kReboot,
    kRecording,
    kReload,
    kReset,
    kRetries,
    kRouting,
    kSaturated,
    kSilent,
    kSlaveDown,
    kSlowJob,
    kSlowPort,
    kSlowRail,
    kSlowReceiver,
    kSubnetManager,
    kTemperature,
    kThreshold,
    kTopology,
    kTrust,
    kUnread,
    kUnreadable,
    kUnresponsive,
    kUplinks,
    kVanished,
};

// As users type it, and as JSON and the metrics have it.
std::string_view name_of(CheckId check);

std::optional<CheckId> check_named(std::string_view name);

// In the order of the ids.
std::vector<std::string_view> check_names();

using CheckSet = std::set<CheckId>;

// "ber, change, counter".
std::string names_text(const CheckSet& checks);

}  // namespace rdmastat
