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

struct Conclusion {
    std::string_view key;
    std::string_view text;
};

// What the numbers support. Never empty.
std::vector<Conclusion> conclusions_from(const PortChange& port);

}  // namespace rdmastat
