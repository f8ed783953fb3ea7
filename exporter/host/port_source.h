#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/time_budget.h"
#include "exporter/host/set_totals.h"
#include "host/machine.h"
#include "host/port_reader.h"

namespace rdmastat::exporter {

// One port's part of a scrape. No count in it goes back, unless the counter was reset.
struct PortReport {
    PortSample sample;
    OptionalCounters optional_counters;
    std::map<Kind, uint64_t> errors;
    uint64_t error_resets = 0;
    SetGroups sets;

    // In seconds, of what is given again because it is too dear to read for each scrape.
    std::optional<double> hw_age;
    std::optional<double> sets_age;
};

// Reads one port scrape after scrape. It keeps its files open.
class PortSource {
public:
    struct Plan {
        host::Sources sources;
        bool with_processes = false;
        bool keeps_files_open = false;
        std::shared_ptr<SetTotals> set_totals;
        std::shared_ptr<host::HwPacer> pacer = nullptr;
    };

    PortReport read(netlink::Client& rdma, const Link& link, const Plan& plan);

private:
    PortSample read_sample(netlink::Client& rdma, const Link& link, const Plan& plan);

    host::Scope scope_ = host::with_setup({.info = host::Scope::Info::kHealth, .known_netdev_only = true},
                                          host::SwitchPorts::kLeftOut);
    std::optional<host::SysfsPort> files_;
    Link opened_as_;

    // Each set costs a firmware query, and with processes so does each QP.
    static constexpr double kSetsShare = 0.01;
    TimeBudget sets_budget_{kSetsShare, std::chrono::milliseconds(250)};
    Nanoseconds sets_cost_{};
    Nanoseconds sets_read_at_{};
    SetGroups sets_;
};

}  // namespace rdmastat::exporter
