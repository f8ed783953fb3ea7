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

    // Calls read(client, link) for each link, on up to `jobs` sockets at once, and keeps the order.
    template <class Read>
    auto read_each(const std::vector<Link>& links, size_t jobs, Read read) {
        std::vector<Outcome<std::invoke_result_t<Read, netlink::Client&, const Link&>>> outcomes(
            links.size());
        while (clients_.size() < std::min(jobs, links.size())) clients_.emplace_back(connector_);
        for_each_item(links.size(), jobs, [&](size_t item, size_t worker) {
            outcomes[item].link = links[item];
            try {
                outcomes[item].value.emplace(read(clients_[worker], links[item]));
            } catch (const Error& error) {
                outcomes[item].failure = error.what();
            }
        });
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
