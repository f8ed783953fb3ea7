#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "counters/comparison.h"

// Why a port is slow, in one vocabulary for all drivers.
namespace rdmastat {

struct Signal {
    std::string_view key;
    std::string_view label;
    Role role;
};

inline constexpr Signal kSignals[] = {
    {"ecn_marks", "ECN marks received", Role::kEcnMarks},
    {"cnps_sent", "CNPs sent", Role::kCnpsSent},
    {"cnps_received", "CNPs received", Role::kCnpsReceived},
    {"cnps_ignored", "CNPs ignored", Role::kCnpsIgnored},
    {"retransmissions", "retransmissions", Role::kRetransmissions},
    {"transmit_wait", "transmit wait (ticks)", Role::kTransmitWait},
    {"pauses_received", "pause frames received", Role::kPausesReceived},
    {"pause_received_us", "paused by the network (us)", Role::kPauseTimeReceived},
    {"pauses_sent", "pause frames sent", Role::kPausesSent},
    {"pause_sent_us", "pausing the network (us)", Role::kPauseTimeSent},
};

bool is_congestion_signal(Role role);
bool is_pause(Role role);

// "0" to "7", or "global" for the pause of a whole link. Absent for other counters.
std::optional<std::string> pause_priority_of(const CounterKey& key);

std::map<std::string, Amount> by_priority(const Difference& difference, Role role);

// A port that pauses its switch for this share of the time holds back whoever sends to it.
inline constexpr double kPauseStorm = 0.2;

// Many senders to one receiver are paused too, so it takes more to say that something is wrong with the
// network.
inline constexpr double kMostlyPaused = 0.5;

// Less pause or waiting than this share of the time is the usual give and take of flow control.
inline constexpr double kNotablePressure = 0.02;

// A loss costs some hundred packets, so from this share of the packets on it is felt.
inline constexpr double kNotableLoss = 1e-4;

// Turns what a port has counted into shares of that time. They are absent where the counters cannot tell.
struct LinkTime {
    double seconds;
    std::optional<double> line_gbps;

    // By the microseconds if the driver gives them, or else estimated from the frames.
    std::optional<double> share_paused(const std::optional<Amount>& microseconds,
                                       const std::optional<Amount>& frames) const;

    // Of port_xmit_wait. If that filled up meanwhile, the least that it can have been.
    std::optional<double> share_waiting(const Amount& ticks) const;
};

// Without a count of packets, the fewest that can have carried the bytes.
double packets_of(const std::optional<Amount>& packets, const Amount& bytes);

enum class Way : uint8_t { kSent, kReceived };

// Absent if the port cannot tell.
std::optional<double> packets_in(const Difference& difference, Way way);

// One loss shows no rate, however few the packets.
inline constexpr uint64_t kLoneLoss = 1;

uint64_t harmless_losses_in(double packets);

// A signal as a share of the packets, or of the time.
struct Measure {
    std::string_view key;
    Role role;
    double limit;  // It matters from this share on.
    std::optional<Way> of_packets = std::nullopt;
    Role frames = Role::kNone;  // What tells of pause where its time is not counted.
};

// Congestion control holds a busy link at the edge of marking. One CNP answers many marks.
inline constexpr Measure kMarked{"marked", Role::kEcnMarks, 0.01, Way::kReceived};
inline constexpr Measure kNotifying{"cnps_sent", Role::kCnpsSent, 0.001, Way::kReceived};
inline constexpr Measure kThrottled{"cnps_received", Role::kCnpsReceived, 0.001, Way::kSent};
inline constexpr Measure kIgnoring{"cnps_ignored", Role::kCnpsIgnored, 0.001, Way::kSent};
inline constexpr Measure kPaused{
    "paused", Role::kPauseTimeReceived, kNotablePressure, {}, Role::kPausesReceived};
inline constexpr Measure kPausing{"pausing", Role::kPauseTimeSent, kNotablePressure, {}, Role::kPausesSent};
inline constexpr Measure kWaiting{"waiting", Role::kTransmitWait, kNotablePressure};
inline constexpr Measure kResent{"resent", Role::kRetransmissions, kNotableLoss, Way::kSent};

inline constexpr Measure kMeasures[] = {kMarked, kNotifying, kThrottled, kIgnoring,
                                        kPaused, kPausing,   kWaiting,   kResent};

struct Share {
    std::optional<Amount> count = std::nullopt;  // Absent if the port has no such counter.
    std::optional<double> value =
        std::nullopt;  // From 0 to 1. The least that it was, unless the count is exact.
    bool matters = false;

    // It may matter all the same.
    bool is_doubtful() const { return count && !matters && (!value || !count->is_exact()); }
};

Share share_of(const Measure& measure, const PortChange& port);

struct Conclusion {
    std::string_view key;
    std::string_view text;
};

inline constexpr std::string_view kNothingSeen = "nothing-seen";
inline constexpr std::string_view kNotActive = "link-down";
inline constexpr std::string_view kCannotTell = "unknown";

// What the shares that matter support. Never empty.
std::vector<Conclusion> conclusions_from(const PortChange& port);

}  // namespace rdmastat
