#pragma once

#include <memory>
#include <utility>
#include <vector>

#include "health/history/budget.h"
#include "health/history/summary.h"

// When a port's settings changed, and the host whose port is set up unlike the others'.
namespace rdmastat::history {

class SetupLog {
public:
    // For each sample that may show something new. `info` is null if the port is not there.
    void take(const PortFacts* info, double time, bool has_rebooted, Budget::Account& account);

    // After the port has got the events of `check`'s rules, since a change may be the start of one.
    void add_events(PortSummary& port) const;

private:
    struct Stage {
        std::shared_ptr<const PortSetup> setup;
        double start;
        double settles;  // Until then the port was still being set up, after a boot or an outage.
    };

    std::vector<Stage> stages_;
    double settling_time_ = 0;  // That it gets once it is active again.
};

// The port of one name on like hosts.
using LikePorts = std::vector<std::pair<const HostSummary*, PortSummary*>>;

void judge_like_setups(const LikePorts& ports);

}  // namespace rdmastat::history
