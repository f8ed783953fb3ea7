#pragma once

#include <optional>
#include <string>
#include <vector>

#include "counters/difference.h"
#include "counters/snapshot.h"

// Two snapshots of one machine, port by port.
namespace rdmastat {

// One side is null for a port that appeared or vanished.
struct PortPair {
    const PortSample* before;
    const PortSample* after;

    const PortSample& earliest() const { return before != nullptr ? *before : *after; }
    const PortSample& latest() const { return after != nullptr ? *after : *before; }
};

// Follows renames. The order is that of `after`, and then come the ports that vanished. One that
// `after` passes over has not.
std::vector<PortPair> pair_ports(const Snapshot& before, const Snapshot& after);

// Those that the selection has under either name.
std::vector<PortPair> selected_pairs(const Snapshot& before, const Snapshot& after,
                                     const LinkSelection& selection);

// A message, if something that was asked for is on neither side.
std::optional<std::string> missing_link(const std::vector<PortPair>& pairs, const LinkSelection& selection);

// Counters that one side or both could not read.
std::vector<std::string> unreadable_in(const PortPair& pair);

// "mlx5_0/1 has gone", if anything but counting happened to the port.
std::optional<std::string> describe_event(const PortPair& pair);

// That the hw counters are read less often from now on, or as often as the rest again.
std::optional<std::string> describe_pace(std::optional<double> period_before, const PortSample& now);

struct PortChange {
    Link link;
    double time = 0;  // Of the end, in seconds since 1970.
    Difference difference;
    PortFacts info = {};

    std::vector<std::string> unreadable = {};
    bool is_partial = false;  // A source failed or is hidden, in one sample or both.

    // At the start.
    std::optional<std::string> former_state = std::nullopt;
    std::optional<double> former_rate_gbps = std::nullopt;

    std::optional<double> hw_period = std::nullopt;

    bool has_new_state() const { return former_state && info.state && former_state != info.state; }

    // A port that is down shows a rate that means nothing.
    bool has_new_rate() const {
        return !has_new_state() && info.is_active() && former_rate_gbps && info.rate_gbps &&
               former_rate_gbps != info.rate_gbps;
    }

    // Of all error counters. It is not exact if some were not seen.
    std::optional<Amount> errors() const;
};

// Of one port, in two times that follow each other.
PortChange sum_of(PortChange earlier, PortChange later);

bool gave_nothing(const PortSample* port);
Continuity continuity_of(const PortPair& pair);

// For a pair with both sides.
PortChange change_with(Difference moved, const PortPair& pair, double time);

// Absent unless both sides gave something.
std::optional<PortChange> change_of(const PortPair& pair, double time);

// Throws if the counters of the two cannot be subtracted: another host, a reboot, or the wrong order.
void require_comparable(const Snapshot& before, const std::string& before_name, const Snapshot& after,
                        const std::string& after_name);

}  // namespace rdmastat
