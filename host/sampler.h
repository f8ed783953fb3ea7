#pragma once

#include <vector>

#include "counters/snapshot.h"
#include "host/link_tracker.h"
#include "host/machine.h"
#include "host/scope.h"

namespace rdmastat::host {

Origin origin_of(const Machine& machine);

// Makes snapshots of this machine.
class Sampler {
public:
    Sampler(LinkTracker links, Scope scope) : links_(std::move(links)), scope_(std::move(scope)) {}

    const LinkTracker& tracker() const { return links_; }

    // For a view that goes on sampling: see HwPacer.
    void spare_the_firmware();

    // Throws if something that was asked for is not there, or nothing is.
    Snapshot first() { return sample(links_.first()); }

    // Takes whatever is there now.
    Snapshot next() { return sample(links_.current()); }

    // The same, going on from a saved snapshot.
    Snapshot next_after(const Snapshot& saved);

private:
    Snapshot sample(const std::vector<Link>& links);
    std::vector<PortSample> read(const std::vector<Link>& links);
    void reconsider(std::vector<PortSample>& ports);

    LinkTracker links_;
    Scope scope_;
};

}  // namespace rdmastat::host
