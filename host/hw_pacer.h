#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <utility>
#include <vector>

#include "host/machine.h"
#include "model/counter.h"

namespace rdmastat::host {

// For programs that sample for ever. The kernel adds a port's counter sets to its hw counters, and asks the
// firmware once for each set and counter: 100 sets make 2,801 queries of one. So where that is dear they are
// read less often, and beside the samples, which keep their pace.
class HwPacer {
public:
    // With the port counters, the list of sets and the list of QPs, a program stays under 5%.
    static constexpr double kShare = 0.015;

    struct Paced {
        std::optional<Counters> counters;  // Absent in between.
        std::optional<double> period;      // In seconds, while they are read less often than asked for.
    };

    explicit HwPacer(const Machine& machine) : clock_(machine.clock()), beside_(machine.another()) {}

    // From any thread, one for each port. Throws what the last reading beside the samples threw.
    Paced read(netlink::Client& rdma, const Link& link, const std::function<Counters()>& read_now);

    // After each sample: starts the long readings that are due, and forgets all other ports than these.
    void start_due(const std::vector<Link>& links, bool in_own_processes);

private:
    struct Port;
    using Key = std::pair<uint32_t, uint32_t>;

    void count_sets(netlink::Client& rdma, const Link& link, Port& port) const;

    const Clock& clock_;
    Machine beside_;
    std::mutex mutex_;
    std::map<Key, std::shared_ptr<Port>> ports_;
};

}  // namespace rdmastat::host
