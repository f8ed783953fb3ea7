#pragma once

#include <span>

#include "health/history/pace.h"
#include "health/history/summary.h"

namespace rdmastat::history {

// Only such a label is sure to be the same on all of a job's hosts.
bool is_of_slurm(std::string_view label);

// A job's part on one host.
struct Rank {
    HostSummary* host;
    Run run;
    Series gbps = {};  // Of its ports together.
    Slots active = {};

    bool has(const PortSummary& port) const;

    // Without a label, it may be in a pause for a while after its last traffic.
    bool may_run_at(double time, const Grid& grid) const;
};

// What starts, pauses and ends together, or has one label on several hosts.
struct Job {
    std::string label;  // Empty if its hosts have none in common.
    std::vector<Rank> ranks;
    Period when = {};
    Series gbps = {};  // Of a host, as a mean.
    Slots active = {};
    std::vector<Pause> pauses = {};

    std::vector<std::string> host_names() const;

    // "job 4242", or "the job on gpu[01-16]".
    std::string name() const;

    // Without the job's pauses.
    Series at_work(Series traffic) const { return history::at_work(std::move(traffic), active, pauses); }
};

// They point at the hosts. A host whose rhythm shows that its clock is off has its times corrected.
std::vector<Job> find_jobs(std::span<HostSummary> hosts, const Grid& grid);

}  // namespace rdmastat::history
