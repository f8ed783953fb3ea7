#pragma once

#include <vector>

#include "counters/snapshot.h"
#include "host/link_tracker.h"
#include "host/machine.h"

namespace rdmastat::host {

Origin origin_of(const Machine& machine);

// Makes snapshots of this machine.
class Sampler {
public:
    Sampler(Machine& machine, LinkTracker links, Scope scope, size_t jobs)
        : machine_(machine), links_(std::move(links)), scope_(std::move(scope)), jobs_(jobs) {}

    // Throws if something that was asked for is not there, or nothing is.
    Snapshot first() { return sample(links_.first(machine_.rdma())); }

    // Takes whatever is there now.
    Snapshot next() { return sample(links_.current(machine_.rdma())); }

    // The same, going on from a saved snapshot.
    Snapshot next_after(const Snapshot& saved);

private:
    Snapshot sample(const std::vector<Link>& links);
    void reconsider(std::vector<PortSample>& ports);

    Machine& machine_;
    LinkTracker links_;
    Scope scope_;
    size_t jobs_;
};

}  // namespace rdmastat::host
