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

// "0" to "7", or "global" for the pause of a whole link. Absent for other counters.
std::optional<std::string> pause_priority_of(const CounterKey& key);

std::map<std::string, Amount> by_priority(const Difference& difference, Role role);

// A port that pauses its switch for this share of the time holds back whoever sends to it.
inline constexpr double kPauseStorm = 0.2;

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

struct Conclusion {
    std::string_view key;
    std::string_view text;
};

// What the numbers support. Never empty.
std::vector<Conclusion> conclusions_from(const PortChange& port);

}  // namespace rdmastat
