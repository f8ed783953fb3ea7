#pragma once

#include <algorithm>

#include "counters/moment.h"
#include "health/host/siblings.h"

// What happened on a host in some period.
namespace rdmastat {

// A finding with its time.
struct Event {
    Finding finding;
    std::string_view preposition = {};  // "at", "since", or "from" with both times.
    std::optional<double> first = std::nullopt;
    std::optional<double> last = std::nullopt;
};

using Events = std::vector<Event>;

// Some minutes in which a rail carried far less than its siblings.
struct SlowSpell {
    Period when;
    std::string job;
    bool is_a_change;  // In that same job it carried its share just before or after.
    double share = 0;
};

struct PortStory {
    Place place;
    Rail rail;  // Over the whole period.
    bool is_active = false;
    bool is_gone = false;
    std::optional<std::string> firmware = std::nullopt;
    std::optional<double> congestion = std::nullopt;  // ECN marks, CNPs and pause frames in a second.
    std::optional<double> waiting = std::nullopt;     // Ticks of port_xmit_wait in a second.
    Events events = {};

    // The job that had it longest, if any did, and its load in that time.
    std::string job = {};
    Period job_ran = {};
    Rail in_job = {};
    std::optional<SlowSpell> spell = std::nullopt;

    bool has_event(std::initializer_list<CheckId> checks) const {
        return std::ranges::any_of(
            events, [&](const Event& event) { return std::ranges::count(checks, event.finding.check) > 0; });
    }
};

struct HostStory {
    std::string host;
    std::optional<Period> covered = std::nullopt;      // From its first sample in the period to its last.
    std::optional<double> last_before = std::nullopt;  // The time of its last sample before those.
    double interval = 0;
    bool is_done = false;  // The job that was asked for has ended here.
    double latest = 0;     // The time of the last sample that was read, in the period or not.
    std::string job = {};  // The one that ran longest, if any did.
    std::vector<PortStory> ports = {};
    Events events = {};
};

}  // namespace rdmastat
