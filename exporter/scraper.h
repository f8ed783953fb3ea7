#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "exporter/port_tracker.h"
#include "exporter/settings.h"
#include "exporter/shared_result.h"
#include "exporter/worker_pool.h"
#include "host/link_tracker.h"

namespace rdmastat::exporter {

using Log = std::function<void(const std::string&)>;

struct Scrape {
    std::vector<PortReport> ports;
    std::string failure;  // Of listing the devices.

    bool is_complete() const;
};

// Reads all ports within a deadline.
class Scraper {
public:
    // A failure is logged when it begins and when it ends.
    Scraper(std::shared_ptr<const host::Machine> machine, const Settings& settings, Log log);

    std::shared_ptr<const Scrape> scrape() {
        return shared_.get([this] { return read(); });
    }
    void stop() { pool_.stop(); }

private:
    Scrape read();
    std::string list_links(Nanoseconds timeout);
    void log_changes(const Scrape& scrape);

    std::shared_ptr<const host::Machine> machine_;
    Settings settings_;
    Log log_;
    std::shared_ptr<host::LinkTracker> link_tracker_;
    host::Sources sources_;
    std::vector<Link> links_;
    std::map<std::string, std::shared_ptr<PortTracker>> trackers_;
    std::map<std::string, std::string> failures_;
    SharedResult<Scrape> shared_;
    WorkerPool pool_;
};

}  // namespace rdmastat::exporter
