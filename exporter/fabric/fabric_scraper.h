#pragma once

#include <condition_variable>
#include <future>
#include <memory>
#include <mutex>
#include <thread>

#include "exporter/fabric/fabric_history.h"
#include "exporter/fabric/fabric_surveys.h"
#include "exporter/host/scraper.h"
#include "exporter/metrics/metric_set.h"
#include "fabric/names.h"
#include "fabric/read/sweeper.h"

namespace rdmastat::exporter {

struct FabricScrape {
    MetricSet metrics;
    bool is_complete = false;
    std::shared_ptr<const MetricSet> surveyed = nullptr;
};

// One thread owns the way into the fabric. It sweeps the counters when asked, and in between discovers the
// topology and surveys the cables.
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

    // Discovers the fabric, reads the names anew, and takes what it finds for all that there should be.
    void reload();
    void stop();

private:
    void work();
    void refresh();
    FabricScrape sweep(Nanoseconds deadline);
    void learn_from_sweep();
    void watch_managers();
    void survey();
    bool is_wanted();
    void refresh_soon();
    void start_anew();
    void note(std::string trouble);
    void fail(std::string failure);

    const mad::Connector connector_;
    Clock& clock_;
    const Settings settings_;
    const mad::Access access_;
    const Log log_;

    std::mutex mutex_;
    std::condition_variable has_work_;
    std::promise<std::shared_ptr<const FabricScrape>> promise_;
    Result result_;  // Valid while somebody waits.
    Nanoseconds sweep_deadline_{};
    bool must_reload_ = false;
    std::atomic<bool> stopped_ = false;

    // The thread's own.
    std::optional<mad::Window> window_;
    std::optional<fabric::Sweeper> sweeper_;
    fabric::NameMap names_;
    fabric::Evidence evidence_;  // Its topology is null while the fabric cannot be reached.
    FabricHistory history_;
    Nanoseconds discovered_{};
    Nanoseconds next_refresh_{};
    FabricSurveys surveys_{settings_.ber_limits, settings_.sparse};
    Nanoseconds next_survey_{};
    std::optional<Nanoseconds> surveyed_;
    // Of the last sweep.
    size_t failed_ports_ = 0;
    std::optional<uint64_t> link_downs_;
    bool is_port_suspect_ = false;
    std::string trouble_;

    std::thread thread_;
};

}  // namespace rdmastat::exporter
