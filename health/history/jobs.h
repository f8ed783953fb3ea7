#pragma once

#include <map>
#include <span>

#include "health/history/pace.h"
#include "health/history/summary.h"

namespace rdmastat::history {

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
    std::multimap<double, const HostSummary*> give_ups = {};  // When its hosts' ports ran out of retries.

    // The first of those in this period, on another host.
    std::optional<double> first_to_give_up(const HostSummary* other_than, Period period) const;

    std::vector<std::string> host_names() const;

    // Its ports, by their names.
    using Rails = std::map<std::string, std::vector<PortSummary*>>;
    Rails rails() const;

    // "job 4242", or "the job on gpu[01-16]".
    std::string name() const;

    // Without the job's pauses.
    Series at_work(Series traffic) const { return history::at_work(std::move(traffic), active, pauses); }
};

// The jobs of each host.
using Work = std::map<const HostSummary*, std::vector<std::pair<const Job*, const Rank*>>>;
Work work_of_hosts(const std::vector<Job>& jobs);

// They point at the hosts. A host whose rhythm shows that its clock is off has its times corrected.
std::vector<Job> find_jobs(std::span<HostSummary> hosts, const Grid& grid);

}  // namespace rdmastat::history
