#pragma once

#include <functional>
#include <vector>

#include "health/finding.h"
#include "model/signal.h"

// Whether cables are healthy, on this host and in the fabric. rdmastat-cables(8) gives the reason for each
// rule.
namespace rdmastat {

// What the specifications of InfiniBand and Ethernet allow a link.
inline constexpr double kSpecifiedBer = 1e-12;

// Those that the user has set.
using BerLimits = ByStage<double>;

struct CableEnd {
    Place place;
    const LinkSignal* signal;
    std::optional<double> gbps;
    std::optional<uint8_t> lanes;
    bool is_up = true;

    // An earlier sample, and its age.
    const LinkSignal* earlier = nullptr;
    double seconds = 0;

    // Without its peer.
    std::string name() const;

    // Since the earlier sample, or else since they were cleared.
    BitCounts counts() const;
};

// Both ends in the fabric, and one on a host.
using Cable = std::vector<CableEnd>;

// The findings of each cable, in their order.
std::vector<Findings> judge_each_cable(const std::vector<Cable>& cables, const BerLimits& limits);

// All of those, and a note if clean samples are too short to vouch for the limit.
Findings judge_cables(const std::vector<Cable>& cables, const BerLimits& limits);

// Such a note belongs to the entry of its cable.
bool is_about_errors(const Finding& finding);

// Gives the findings of each cable one cause, where those of no other check are to join them.
void join_by_cable(Findings& findings);

// A note for each reason that something was not read, with the ports that it holds for.
Findings unread_cable_notes(const std::vector<Cable>& cables);

// The same for any reasons.
Findings notes_by_reason(const std::vector<Cable>& cables,
                         const std::function<std::vector<std::string>(const CableEnd&)>& reasons_of);

}  // namespace rdmastat
