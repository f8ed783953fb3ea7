#pragma once

#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "base/clock.h"
#include "base/error.h"
#include "base/parallel.h"
#include "counters/link.h"
#include "netlink/client.h"

namespace rdmastat::host {

// What one port gave, or why it did not.
template <class Value>
struct Outcome {
    Link link;
    std::optional<Value> value;
    std::string failure;
};

// The ways into this machine's kernel. Nothing is opened before it is needed.
class Machine {
public:
    static constexpr size_t kDefaultJobs = 16;

    Machine(netlink::Connector connector, Clock& clock, std::string sysfs = "/sys",
            std::string procfs = "/proc");

    const netlink::Connector& connector() const { return connector_; }
    Clock& clock() const { return clock_; }
    const std::string& sysfs() const { return sysfs_; }
    const std::string& procfs() const { return procfs_; }
    netlink::Client& rdma() { return clients_.front(); }

    // Throws if something that was asked for is not there.
    std::vector<Link> select(const LinkSelection& selection);

    template <class Read>
    using OutcomeOf = Outcome<std::invoke_result_t<Read, netlink::Client&, const Link&>>;

    // Calls read(client, link) for each link, on up to `jobs` sockets at once, and use(outcome) in their
    // order on this thread.
    template <class Read, class Use>
    void read_each(const std::vector<Link>& links, size_t jobs, Read read, Use use) {
        std::vector<OutcomeOf<Read>> outcomes(links.size());
        size_t used = 0;
        while (clients_.size() < std::min(jobs, links.size())) clients_.emplace_back(connector_);
        for_each_item(links.size(), jobs, [&](size_t item, size_t worker) {
            outcomes[item].link = links[item];
            try {
                outcomes[item].value.emplace(read(clients_[worker], links[item]));
            } catch (const Error& error) {
                outcomes[item].failure = error.what();
            }
            // While devices are quick, each port's memory serves the next.
            if (worker == 0 && item == used) use(std::move(outcomes[used++]));
        });
        while (used < outcomes.size()) use(std::move(outcomes[used++]));
    }

    template <class Read>
    std::vector<OutcomeOf<Read>> read_each(const std::vector<Link>& links, size_t jobs, Read read) {
        std::vector<OutcomeOf<Read>> outcomes;
        read_each(links, jobs, read,
                  [&](OutcomeOf<Read> outcome) { outcomes.push_back(std::move(outcome)); });
        return outcomes;
    }

private:
    netlink::Connector connector_;
    Clock& clock_;
    std::string sysfs_;
    std::string procfs_;
    std::deque<netlink::Client> clients_;
};

}  // namespace rdmastat::host
