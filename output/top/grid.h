#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "health/history/instant.h"
#include "output/top/screen.h"

namespace rdmastat::output {

enum class Measure : uint8_t { kTraffic, kErrors, kCongestion };

// Hosts by rails, with the columns shared out for a width.
class HostGrid {
public:
    HostGrid(const history::Cluster& cluster, const history::ClusterAtInstant& now, Measure measure,
             const Canvas& canvas);

    // Causes and silent hosts, and then those with the most errors or congestion.
    std::vector<const history::HostAtInstant*> worst_first() const;

    std::string_view legend() const;  // What the cells mean.
    std::string titles(const history::HostSummary& selected) const;
    Line line(const history::HostAtInstant& host, bool is_selected) const;

    // Those that the window is too narrow for.
    size_t hidden_rails() const { return rails_ - shown_rails_; }

private:
    // Null where the host has no such rail.
    std::vector<const history::PortSummary*> ports_of(const history::HostSummary& host) const;
    std::string ruler() const;
    std::string rail_names(const history::HostSummary& selected) const;
    Span port_cell(const history::HostAtInstant& host, const history::PortSummary& port) const;
    std::string chart(const history::HostAtInstant& host) const;

    const history::Cluster& cluster_;
    const history::ClusterAtInstant& now_;
    Measure measure_;
    bool unicode_;

    // Empty if the hosts have too many different names. Each then has its ports in their order.
    std::map<std::string_view, size_t> columns_;
    size_t rails_ = 0;
    size_t shown_rails_ = 0;
    size_t name_width_ = 0;
    size_t cell_width_ = 0;
    size_t chart_width_ = 0;
};

}  // namespace rdmastat::output
