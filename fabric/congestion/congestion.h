#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "fabric/sweep.h"

// Where waiting starts. A port that cannot send fills the buffers behind it, so a tree of ports waits, back
// to the senders. The port that waits most is seldom its root.
namespace rdmastat::fabric {

// Bursts that meet make a sound port wait for some per cent of the time. No limit has been published.
inline constexpr double kHeldBack = 1.0 / 8;

// Where every host is a slow receiver, each holds back all the others, and those lists would fill the memory.
inline constexpr size_t kMostRootsWithSenders = 64;

enum class RootKind : uint8_t {
    kSlowReceiver,  // A port toward a host waits, so the host takes less than its link brings.
    kIncast,        // A link to a host is full.
    kFullLink,      // A link between switches is full.
    kDegradedLink,  // A link is full, and narrower or slower than it should be.

    // Why the waiting could not be followed to a root.
    kUnread,       // A port on the way is not known.
    kBursts,       // No way out of the switch is full on average.
    kSeveralFull,  // Several are, and some only pass a flow on.
    kCircle,
};

struct CongestionRoot {
    RootKind kind;
    End port;  // The end that sends. Where no root was found, the last that waits.

    // Shares of the time, from 0 to 1.
    std::optional<double> used;
    double waiting = 0;

    // The hosts' ports that are held back on a way to it, and what they could have sent while they waited. A
    // sender that may be behind two roots counts for both.
    size_t sender_count = 0;
    std::vector<End> senders = {};  // Empty past the first kMostRootsWithSenders of a list.
    double lost_gbps = 0;

    std::vector<End> suspects = {};  // Where no root was found: the ways on that it may be.
    std::string defect = {};         // Of a degraded link, as `fabric check` words it.
};

// "slow-receiver".
std::string_view name_of(RootKind kind);

struct Congestion {
    std::vector<CongestionRoot> roots;        // That which costs most comes first.
    std::vector<CongestionRoot> unexplained;  // Likewise.
    size_t judged_ports = 0;
    Gaps gaps;  // The ports with a link whose waiting is not known. A root may hide there.
};

// It needs only the topology and the basic counters, and its ports are those of `after`. Throws if `before`
// is the later one.
Congestion find_congestion(const Sweep& before, const Sweep& after);

// Each root and each unexplained tree as a warning, in that order, with the cable's serials if `after` has
// them.
Findings findings_of(const Congestion& congestion, const Sweep& after);

}  // namespace rdmastat::fabric
