#pragma once

#include "health/history/series.h"

// When a job sent less than it could. Throughput says when something was wrong, and never who.
namespace rdmastat::history {

// A time in which a job sent next to nothing.
struct Pause {
    Slots slots;
    bool is_planned;  // It comes again, or the hosts' other ports are busy in it, as at a checkpoint.
    bool is_stall;    // Not that, and too long for a checkpoint that shows no such sign.
};

// From its first traffic to its last. Empty if it has none.
Slots active_part_of(const Series& gbps, const Grid& grid);

// Those after its first traffic. `aside` is what its hosts' other ports carry.
std::vector<Pause> pauses_in(const Series& gbps, const Series& aside, const Grid& grid);

// Leaves the time before the first traffic and the pauses out, and the slots that they share with work.
Series at_work(Series gbps, Slots active, const std::vector<Pause>& pauses);

struct Slowdown {
    Slots slots;
    double share;  // Of the traffic in the rest of the time.
};

// The stretches in which the traffic is under this share of its best.
std::vector<Slowdown> slowdowns_in(const Series& gbps, double share, const Grid& grid);

// The traffic in these times as a share of that just before, between and after them, as far as is needed.
std::optional<double> share_during(const Periods& times, const Series& gbps, const Grid& grid);

}  // namespace rdmastat::history
