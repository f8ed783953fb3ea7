#pragma once

#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "counters/counter_tracker.h"
#include "counters/usage.h"
#include "host/machine.h"

namespace rdmastat::exporter {

using Totals = std::map<std::string, uint64_t>;

// Counter sets that are exported together.
struct SetGroup {
    std::string name;  // A QP type or a job. Empty for a process.
    Process process;
    size_t qps = 0;
    Totals totals;  // Empty while it has no set of its own.
};

struct SetGroups {
    std::vector<SetGroup> qp_types;
    std::vector<SetGroup> processes;
    std::vector<SetGroup> jobs;
};

// Adds up what counter sets count. Sets come and go, and a sum of those that are left would fall. So each
// total is kept under its labels, also while its group has no set or its port is away. Any thread may call
// it.
class SetTotals {
public:
    // How many of a port's processes, and of its jobs, are remembered while they have no set.
    static constexpr size_t kMostIdleGroups = 1024;

    SetGroups read(netlink::Client& rdma, const Link& link, const host::Sources& sources,
                   bool with_processes);

    // `usage` must have all sets of the port.
    SetGroups advance(const Link& link, const DeviceUsage& usage, const std::string& procfs);

private:
    struct SetMemory {
        uint32_t device_index = 0;
        CounterSet set;
        CounterTracker tracker{CounterTracker::Start::kAtZero};
        Readings values;
    };
    using Sets = std::map<uint32_t, SetMemory>;

    // The groups of one kind on one port.
    class Ledger {
    public:
        Totals credit(const std::string& labels, const std::vector<uint32_t>& ids, const Sets& sets,
                      std::optional<uint32_t> pid = std::nullopt);
        void end_scrape(const std::string& procfs);

    private:
        struct Account {
            Totals totals;
            uint64_t last_scrape = 0;
            std::optional<uint32_t> pid;
        };
        std::map<std::string, Account> accounts_;
        uint64_t scrape_ = 0;
    };

    struct PortMemory {
        Sets sets;
        Ledger qp_types;
        Ledger processes;
        Ledger jobs;
        uint64_t last_use = 0;
    };

    PortMemory& memory_of(const Link& link);
    static void advance_sets(Sets& sets, const std::vector<SetSample>& samples);

    std::mutex mutex_;
    std::map<std::string, PortMemory> ports_;
    uint64_t uses_ = 0;
};

}  // namespace rdmastat::exporter
