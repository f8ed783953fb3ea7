#pragma once

#include <map>

#include "health/history/budget.h"
#include "health/history/summary.h"

namespace rdmastat::history {

// When each of the things held that `check` says of a host's states, such as of its links and PCIe links.
class StateLog {
public:
    explicit StateLog(Budget::Account& account) : account_(account) {}
    StateLog(const StateLog& other, Budget::Account& account)
        : account_(account), open_(other.open_), closed_(other.closed_) {}

    // What holds from this sample on. The one before it was at `former`.
    void take(Findings findings, double time, std::optional<double> former);

    // The devices' new names, by the former names of their ports. Two may have changed places.
    void follow_renames(const std::map<std::string, std::string>& devices);

    // What has passed counts if it lasted, or if it took a link down.
    Events finish(double last) &&;

private:
    Budget::Account& account_;
    Events open_;
    Events closed_;
};

// Makes one event of a port's flaps and of the times in which it was seen down, where they are close.
void merge_flaps(Events& events);

}  // namespace rdmastat::history
