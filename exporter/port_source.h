#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "counters/odometer.h"
#include "counters/usage.h"
#include "host/machine.h"
#include "host/port_reader.h"

namespace rdmastat::exporter {

using Totals = std::map<std::string, uint64_t>;

// Counter sets that are exported together.
struct Group {
    std::string name;  // A QP type or a job. Empty for a process.
    Process process;
    size_t qps = 0;
    Totals totals;
};

// One port's part of a scrape. No count in it goes back, unless the counter was reset.
struct PortReport {
    PortSample sample;
    OptionalCounters optional_counters;
    std::map<Kind, uint64_t> errors;
    uint64_t error_resets = 0;
    std::vector<Group> qp_types;
    std::vector<Group> processes;
    std::vector<Group> jobs;
};

// Reads one port scrape after scrape. It keeps its files open, and adds up what its counter sets count.
class PortSource {
public:
    struct Plan {
        host::Sources sources;
        bool with_processes = false;
        bool keeps_files_open = false;
    };

    PortReport read(netlink::Client& rdma, const Link& link, const Plan& plan);

private:
    struct SetMemory {
        CounterSet set;
        Odometer odometer;
    };
    struct SetCounts {
        Readings values;
        Difference moved;
    };
    using Counts = std::map<uint32_t, SetCounts>;

    PortSample read_sample(netlink::Client& rdma, const Link& link, const Plan& plan);
    void read_sets(netlink::Client& rdma, const Link& link, const Plan& plan, PortReport& report);
    Counts advance_sets(const std::vector<SetSample>& sets);

    std::optional<host::SysfsPort> files_;
    std::string opened_as_;
    std::map<uint32_t, SetMemory> sets_;

    // Sets come and go, and a sum of those that are left would fall. So a group adds up what its sets count.
    std::map<std::string, Totals> groups_;
};

}  // namespace rdmastat::exporter
