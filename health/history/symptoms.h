#pragma once

#include "health/history/fabric_summary.h"

// The events that only the hosts together can show, and the weight of those that one has shown.
// rdmastat-report(8) explains each rule.
namespace rdmastat::history {

struct Cluster {
    Grid grid;
    std::vector<HostSummary> hosts;
    Period covered = {};  // By most of them.
    std::vector<Job> jobs = {};
    FabricSummary fabric = {};
};

// Until when there should be samples.
struct Expectation {
    std::optional<double> asked;  // The end of the period, if the user has given one.
    std::optional<double> now;    // Otherwise, if the recorders should be running.
    bool is_of_one_job = false;
    bool is_of_some_hosts = false;
};

// Hosts that fell silent, rebooted or were not seen.
void judge_coverage(Cluster& cluster, const Expectation& expectation);

// Links that are down, slower or missing, and other firmware, unlike on most hosts.
void judge_peers(Cluster& cluster);

// Pause and waiting, and the receiver that they point to.
void judge_pressure(Cluster& cluster);

// Tells faults from the errors and losses that any cluster has.
void judge_errors(Cluster& cluster);

// Rails that slow while the others keep their pace, and ranks that leave first.
void judge_traffic(Cluster& cluster);

// Whether two events are likely to have one cause, by their times alone.
bool go_together(const Event& a, const Event& b);

}  // namespace rdmastat::history
