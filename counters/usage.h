#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "counters/set_change.h"

// Who uses a device, and which counters are theirs.
namespace rdmastat {

// All but the pid are absent for a process that has just ended, and that too if the kernel does not tell it.
struct Process {
    std::optional<uint32_t> pid;
    std::optional<std::string> command;
    std::optional<std::string> user;
    std::optional<std::string> job;
};

// As IP addresses, GIDs or "lid 22".
struct QpAddresses {
    std::vector<std::string> own;  // Any of these may be the one that its peer uses.
    std::optional<std::string> peer;
};

struct DeviceUsage {
    std::vector<Link> links;     // Its selected ports.
    std::vector<QueuePair> qps;  // Of processes, on those ports or on none yet.
    std::vector<SetSample> sets;
    std::map<uint32_t, Process> processes;
    std::vector<Link> cut_short;  // Ports with a set that the kernel cannot send.

    std::set<uint32_t> anchors = {};                 // Our own QPs, which only keep a set alive.
    std::map<uint32_t, QpAddresses> addresses = {};  // By QP, if they were asked for.
};

// The counters of one or more sets.
struct SetCounters {
    Counters counters;
    std::optional<Difference> moved;  // If there was an earlier sample.
    bool misses_congestion = false;
};

void add_to(SetCounters& sum, const SetCounters& part);

// One for each of `sets`. `earlier` has the sets of an earlier sample, or is null.
std::vector<SetCounters> counters_of(const std::vector<SetSample>& sets,
                                     const std::vector<SetSample>* earlier);

struct SharedSet {
    uint32_t id = 0;
    std::vector<uint32_t> pids;
    SetCounters tally;
};

// A process, or the processes of a job, on one port.
struct Consumer {
    std::string device;
    std::optional<uint32_t> port;  // Absent for QPs that have none yet.
    std::shared_ptr<const Namespace> netns;
    Process process;  // For a job, what its processes have in common.
    std::vector<uint32_t> pids;
    std::set<uint32_t> threads;  // That made the QPs, and still run.
    std::map<std::pair<std::string, std::string>, size_t> qps_by_type_and_state;
    size_t qps = 0;
    // Absent if some may be in sets that could not be read. Then there is no tally either: it may be a part.
    std::optional<size_t> bound_qps = 0;
    std::vector<uint32_t> own_sets;
    SetCounters tally;  // Of those.

    // Sets that count for others too, and so are credited to nobody.
    std::vector<SharedSet> shared_sets;

    std::string link_name() const;

    // By one of its processes or threads.
    bool is_among(const NumberSet& ids) const;
};

enum class Grouping { kByProcess, kByJob };

std::vector<Consumer> consumers_of(const DeviceUsage& usage, const std::vector<SetSample>* earlier,
                                   Grouping grouping);

}  // namespace rdmastat
