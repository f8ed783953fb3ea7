#pragma once

#include <functional>
#include <map>

#include "fabric/sweep.h"
#include "mad/window.h"

namespace rdmastat::fabric {

// Reads and clears counters. It remembers what each agent can do and what it has refused, and asks neither
// twice. A port whose LID is in doubt is not asked, since another might answer.
class Sweeper {
public:
    struct Plan {
        unsigned groups = mad::kBasicGroups;  // mad::Group bits.

        // Those of the groups that this port is asked for. Null stands for all.
        std::function<unsigned(End)> groups_at = nullptr;

        // LIDs may have changed since the topology was found. If this accepts what a port gave, its node is
        // asked whether the LID is still its own.
        std::function<bool(const PortCounters&)> is_doubtful = nullptr;

        // The ports that have ever waited get their ticks. That takes a query for each kind of link on a
        // node.
        bool with_ticks = false;
    };

    explicit Sweeper(mad::Window& window) : window_(window) {}

    std::vector<PortCounters> read(const Topology& topology, const std::vector<End>& ports, const Plan& plan);

    // The results hold only failures.
    std::vector<PortCounters> clear(const Topology& topology, const std::vector<End>& ports,
                                    mad::Clearing clearing);

private:
    struct Agent {
        std::optional<unsigned> abilities;
        std::map<const mad::CounterAttribute*, mad::Result>
            verdicts;                                         // On those that no capability bit promises.
        std::map<std::string, std::optional<uint8_t>> ticks;  // By the link's mode.
    };
    class Round;

    Agent& agent_of(const Topology& topology, End end);
    void add_ticks(const Topology& topology, std::vector<PortCounters>& counters);
    void add_retransmissions(const Topology& topology, const Plan& plan, std::vector<PortCounters>& counters);

    mad::Window& window_;
    std::map<std::pair<Guid, uint16_t>, Agent> agents_;  // By port GUID and LID.
};

}  // namespace rdmastat::fabric
