#pragma once

#include <map>
#include <vector>

#include "fabric/sweep.h"

namespace rdmastat::fabric {

// Which nodes to ask about their hardware and cables after a sweep, so that a fabric never gets all those
// queries at once but at the start.
class SurveySchedule {
public:
    // Every node has its turn in that time.
    static constexpr std::chrono::hours kRound{1};

    // First those that are new or in which a link has changed or flapped, since that may be another cable.
    // Then the interval's share of the others, by their age.
    std::vector<uint32_t> due(const Sweep& sweep, Nanoseconds interval);

    void note_asked(const Sweep& sweep, uint32_t node);

private:
    struct Asked {
        Nanoseconds uptime;
        size_t links;  // A hash of its peers and flaps.
    };

    std::map<Guid, Asked> asked_;
    double owed_ports_ = 0;
};

// The node's own ends of the cables that it has or may have.
std::vector<End> ports_to_survey(const Topology& topology, uint32_t node);

}  // namespace rdmastat::fabric
