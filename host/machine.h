#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/clock.h"
#include "base/error.h"
#include "base/process/worker_pool.h"
#include "host/jobs/namespaces.h"
#include "model/counter.h"
#include "model/link.h"
#include "netlink/client.h"

namespace rdmastat::host {

// The counters that an InfiniBand port's own agent gives, if it can be asked. It must own all that it uses.
using AgentReader =
    std::function<Counters(const Link&, const std::function<std::optional<uint16_t>()>& find_lid)>;

// Where a machine's devices, counters and processes come from.
struct Sources {
    std::string sysfs;
    bool sysfs_only = false;  // No netlink and no ioctl: the tree may be another machine's.
    std::string procfs;
    const Clock* clock = nullptr;
    AgentReader ask_agent = nullptr;
};

// What one port gave, or why it did not.
template <class Value>
struct Outcome {
    Link link;
    std::optional<Value> value;
    std::string failure;
};

using ReadBounds = WorkerPool::Bounds;

// The ways into this machine's kernel. Nothing is opened before it is needed.
class Machine {
public:
    static constexpr Nanoseconds kDefaultTimeout = std::chrono::seconds(5);

    Machine(const netlink::Connector& connector, Clock& clock, std::string sysfs = "/sys",
            std::string procfs = "/proc");

    // host/ may not include mad/, so the program hands this in.
    void ask_agents_with(AgentReader reader) { ask_agent_ = std::move(reader); }

    // The same kernel, with sockets and workers of its own. It asks no agents.
    Machine another() const;

    Clock& clock() const { return clock_; }
    const std::string& sysfs() const { return sysfs_; }
    const std::string& procfs() const { return procfs_; }

    // This kernel, or else only the tree at `other_sysfs`.
    Sources sources(const std::optional<std::string>& other_sysfs = std::nullopt) const;

    // For requests that may take as long as they like.
    netlink::Client& rdma() { return rdma_; }

    // Throws if something that was asked for is not there.
    std::vector<Link> select(const LinkSelection& typed);

    template <class Read>
    using OutcomeOf = Outcome<std::invoke_result_t<Read, netlink::Client&, const Link&>>;

    // Calls read(client, link) for each link, on several sockets at once, and use(outcome) in their order on
    // this thread. With a time limit, `read` must own all that it uses.
    template <class Read, class Use>
    void read_each(const std::vector<Link>& links, const ReadBounds& limits, Read read, Use use) {
        const auto outcomes = std::make_shared<std::vector<OutcomeOf<Read>>>(links.size());
        for (size_t i = 0; i < links.size(); ++i) (*outcomes)[i].link = links[i];
        const auto work = [outcomes, read = std::move(read)](size_t job, netlink::Client& rdma) {
            OutcomeOf<Read>& outcome = (*outcomes)[job];
            try {
                std::optional<Visit> visit;
                if (outcome.link.netns) visit.emplace(*outcome.link.netns, rdma);
                outcome.value.emplace(read(visit ? visit->rdma() : rdma, outcome.link));
            } catch (const Error& error) {
                outcome.failure = error.what();
            }
        };
        run(links, limits, work, [&](size_t job, bool ended) {
            use(ended ? std::move((*outcomes)[job])
                      : OutcomeOf<Read>{links[job], std::nullopt, lateness(limits)});
        });
    }

    template <class Read>
    std::vector<OutcomeOf<Read>> read_each(const std::vector<Link>& links, const ReadBounds& limits,
                                           Read read) {
        std::vector<OutcomeOf<Read>> outcomes;
        read_each(links, limits, std::move(read),
                  [&](OutcomeOf<Read> outcome) { outcomes.push_back(std::move(outcome)); });
        return outcomes;
    }

    // The same for one link. Throws if it fails.
    template <class Read>
    auto ask(const Link& link, const ReadBounds& limits, Read read) {
        OutcomeOf<Read> outcome = std::move(read_each({link}, limits, std::move(read)).front());
        if (!outcome.value) throw Error(outcome.failure);
        return std::move(*outcome.value);
    }

    // Ends the reads that are waiting, now and from now on.
    void stop() { pool_.stop(); }

    // The failure of a port that takes too long.
    static std::string lateness(const ReadBounds& limits);

private:
    class Sockets;

    void run(const std::vector<Link>& links, const ReadBounds& limits,
             std::function<void(size_t, netlink::Client&)> work, std::function<void(size_t, bool)> finish);

    Clock& clock_;
    std::string sysfs_;
    std::string procfs_;
    AgentReader ask_agent_;
    netlink::Client rdma_;
    std::shared_ptr<Sockets> sockets_;
    WorkerPool pool_;
};

// All ports that netlink lists. `earlier` is as for links_elsewhere().
std::vector<Link> list_ports(netlink::Client& rdma, const Sources& sources, bool in_all_namespaces,
                             const std::vector<Link>& earlier = {});

// Whether a read of these sources can get stuck in a driver.
bool has_drivers(const Sources& sources);

}  // namespace rdmastat::host
