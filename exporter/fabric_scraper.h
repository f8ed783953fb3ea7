#pragma once

#include <condition_variable>
#include <future>
#include <memory>
#include <mutex>
#include <thread>

#include "exporter/scraper.h"
#include "fabric/names.h"
#include "fabric/sweeper.h"

namespace rdmastat::exporter {

struct FabricScrape {
    std::shared_ptr<const fabric::Topology> topology;  // Null if the fabric could not be reached in time.
    double topology_age = 0;                           // In seconds.
    std::vector<fabric::PortCounters> ports;

    bool is_complete() const;
};

// One thread owns the way into the fabric. It sweeps the counters when asked, and discovers the topology in
// between.
class FabricScraper {
public:
    using Result = std::shared_future<std::shared_ptr<const FabricScrape>>;
    struct Ticket {
        Result result;
        std::chrono::steady_clock::time_point deadline;
    };

    FabricScraper(mad::Connector connector, Clock& clock, Settings settings, Log log);
    FabricScraper(const FabricScraper&) = delete;
    ~FabricScraper();

    // Joins the sweep that is waiting or under way, if there is one.
    Ticket request();
    std::shared_ptr<const FabricScrape> await(const Ticket& ticket) const;

    void stop();

private:
    void work();
    void refresh();
    FabricScrape sweep(Nanoseconds deadline);
    void learn_from(const FabricScrape& scrape);
    void note(std::string trouble);
    void fail(std::string failure);

    const mad::Connector connector_;
    Clock& clock_;
    const Settings settings_;
    const mad::Access access_;
    const fabric::NameMap names_;
    const Log log_;

    std::mutex mutex_;
    std::condition_variable has_work_;
    std::promise<std::shared_ptr<const FabricScrape>> promise_;
    Result result_;  // Valid while somebody waits.
    Nanoseconds sweep_deadline_{};
    std::atomic<bool> stopped_ = false;

    // The thread's own.
    std::optional<mad::Window> window_;
    std::optional<fabric::Sweeper> sweeper_;
    std::shared_ptr<const fabric::Topology> topology_;
    Nanoseconds discovered_{};
    Nanoseconds next_refresh_{};
    // Of the last sweep.
    size_t failed_ports_ = 0;
    std::optional<uint64_t> link_downs_;
    bool is_port_suspect_ = false;
    std::string trouble_;

    std::thread thread_;
};

}  // namespace rdmastat::exporter
