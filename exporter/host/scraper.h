#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "exporter/host/port_source.h"
#include "exporter/lifetimes.h"
#include "exporter/settings.h"
#include "health/host/host_history.h"
#include "host/link_tracker.h"

namespace rdmastat::exporter {

using Log = std::function<void(const std::string&)>;

struct Scrape {
    std::vector<PortReport> ports;
    std::string failure;  // Of listing the devices.
    Findings findings = {};

    bool is_complete() const;
};

// Reads all ports within a deadline.
class Scraper {
public:
    // A failure is logged when it begins and when it ends.
    Scraper(std::shared_ptr<host::Machine> machine, const Settings& settings, Log log);

    Scrape scrape();
    void forget_losses() { history_.forget_losses(); }
    void stop() { machine_->stop(); }

private:
    struct LastHw {
        Readings readings;
        Nanoseconds uptime{};
    };

    static void bridge_hw_gap(PortReport& report, LastHw& last);
    std::string list_links();
    std::vector<PortReport> read_ports(Nanoseconds allowed);
    void judge(Scrape& scrape);
    void follow(Scrape& scrape);
    void log_changes(const Scrape& scrape);

    std::shared_ptr<host::Machine> machine_;
    Settings settings_;
    Log log_;
    host::LinkTracker tracker_;
    std::shared_ptr<host::HwPacer> pacer_;
    std::map<size_t, LastHw> last_hw_;  // By the tracker's numbers.
    std::vector<Link> links_;
    std::map<std::string, std::shared_ptr<PortSource>> ports_;
    std::shared_ptr<SetTotals> set_totals_ = std::make_shared<SetTotals>();
    std::map<std::string, std::string> failures_;
    HostHistory history_{{kBaselineStep, kLossLifetime}};
};

}  // namespace rdmastat::exporter
