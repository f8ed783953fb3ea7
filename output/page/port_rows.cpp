#include "output/page/port_rows.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/printable.h"
#include "base/text.h"
#include "health/history/limits.h"
#include "output/page/page.h"

namespace rdmastat::output {
namespace {

constexpr history::Slot kMostHeatColumns = 240;  // About a pixel each.
constexpr history::Slot kFewestHeatColumns = 30;
constexpr double kFewestErrorsDrawn = 1.0 / 64;  // A minute. Fewer have this colour too.

bool is_rise_of_errors(const history::Event& event) { return event.finding.counter && event.count > 0; }

// The columns in which it took a sample. A series that is 0 throughout does not tell.
std::vector<bool> columns_seen(const history::HostSummary& host, const history::Grid& grid,
                               const Columns& columns) {
    std::vector<bool> is_seen(columns.size());
    for (size_t column = 0; host.covered && column < is_seen.size(); ++column) {
        const Period period = grid.period_of(columns.at(column));
        is_seen[column] = period.from < host.covered->to && period.to > host.covered->from &&
                          std::ranges::none_of(host.events, [&](const history::Event& event) {
                              const CheckId check = event.finding.check;
                              return (check == CheckId::kGap || check == CheckId::kReboot) && event.when &&
                                     event.when->contains(period);
                          });
    }
    return is_seen;
}

double highest_gbps(const history::Cluster& cluster) {
    float highest = 1;
    for (const history::HostSummary& host : cluster.hosts) {
        for (const history::PortSummary& port : host.ports) {
            for (const float gbps : port.gbps.values) highest = gbps > highest ? gbps : highest;
        }
    }
    return highest;
}

}  // namespace

Columns Columns::of(history::Slots slots, history::Slot most) {
    return {slots, (slots.size() + most - 1) / most};
}

history::Slots Columns::at(size_t column) const {
    const history::Slot first = slots.first + static_cast<history::Slot>(column) * width;
    return {first, std::min(first + width, slots.past)};
}

std::vector<float> Columns::means_of(const history::Series& series) const {
    std::vector<float> means(size());
    for (size_t column = 0; column < means.size(); ++column)
        means[column] = static_cast<float>(mean_of(series, at(column)).value_or(history::kNotKnown));
    return means;
}

std::vector<float> Columns::peaks_of(const history::Series& series) const {
    std::vector<float> peaks(size(), history::kNotKnown);
    for (history::Slot slot = slots.first; slot < slots.past; ++slot) {
        float& peak = peaks[static_cast<size_t>((slot - slots.first) / width)];
        if (!history::is_known(peak) || series.at(slot) > peak) peak = series.at(slot);
    }
    return peaks;
}

PortRows::PortRows(const history::Report& report, history::Slots slots)
    : grid_(report.cluster().grid),
      fabric_(report.cluster().fabric),
      slots_(slots),
      gbps_(Levels::linear(highest_gbps(report.cluster()))),
      errors_(Levels::doubling(kFewestErrorsDrawn)) {
    // A log alone names hosts, and has nothing to draw of them.
    if (report.cluster().hosts.empty()) return;
    size_t rows = 0;
    const auto add = [&](const history::HostSummary* host) {
        if (host == nullptr || host == &fabric_.whole || !first_rows_.emplace(host, rows).second) return;
        hosts_.push_back(host);
        rows += std::max<size_t>(1, host->ports.size());
    };
    for (const history::Incident& incident : report.incidents()) {
        if (incident.severity() == Severity::kNote) continue;
        add(incident.host);
        for (const history::Symptom& symptom : incident.evidence) add(symptom.host);
    }
    for (const history::HostSummary& one : report.cluster().fabric.switches) {
        if (!one.ports.empty() || !one.events.empty()) add(&one);
    }
    for (const history::HostSummary& host : report.cluster().hosts) add(&host);
}

std::vector<size_t> PortRows::rows_at(const history::HostSummary* host,
                                      const history::PortSummary* port) const {
    if (!first_rows_.contains(host)) return {};
    const size_t first = first_rows_.at(host);
    // A log may name a port that no recording has.
    for (size_t row = 0; row < host->ports.size(); ++row) {
        if (&host->ports[row] == port) return {first + row};
    }
    if (port != nullptr && !host->ports.empty()) return {};
    std::vector<size_t> rows(std::max<size_t>(1, host->ports.size()));
    std::iota(rows.begin(), rows.end(), first);
    return rows;
}

// From the events, since only they have what the switch counted, and tell damage from its effects. One has
// its count and the times at which it rose, but not how much it rose at each.
std::vector<float> PortRows::errors_of(const history::PortSummary& port, bool of_causes,
                                       const Columns& columns) const {
    history::Series rates{slots_.first, {}, 0};
    for (const history::Event& event : port.events) {
        if (!is_rise_of_errors(event) || (event.sign < history::Sign::kLoss) != of_causes) continue;
        rates.values.resize(static_cast<size_t>(slots_.size()));
        const history::Periods times = event.times();
        const double rate = event.count * history::kMinute / std::max(history::seconds_in(times), grid_.step);
        for (const Period period : times) {
            const history::Slots own = grid_.slots_of(period);
            for (history::Slot slot = own.first; slot < own.past; ++slot)
                rates[std::clamp(slot, slots_.first, slots_.past - 1)] += static_cast<float>(rate);
        }
    }
    return columns.peaks_of(rates);
}

Json PortRows::host_json(const history::HostSummary& host, const Columns& columns) const {
    const bool is_switch = !host.ports.empty() && !host.ports.front().place.link;
    const std::vector<bool> is_seen = columns_seen(is_switch ? fabric_.whole : host, grid_, columns);
    const auto text_of = [&](const Levels& levels, std::vector<float> values) {
        for (size_t column = 0; column < values.size(); ++column) {
            if (values[column] == 0 && !is_seen[column]) values[column] = history::kNotKnown;
        }
        return levels.text_of(values);
    };
    Json json = Json::array();
    json.add(printable(host.host));
    for (const history::PortSummary& port : host.ports) {
        double errors = 0;
        for (const history::Event& event : port.events) errors += is_rise_of_errors(event) ? event.count : 0;
        const bool is_counted = is_switch || errors > 0 || mean_of(port.errors, slots_);
        Json row = Json::array();
        row.add(printable(port.name))
            .add(port.rail.gbps ? fixed(*port.rail.gbps, 1) : "")
            .add(is_counted ? fixed(errors, 0) : "")
            .add(text_of(gbps_, columns.means_of(port.gbps)));
        for (const bool of_causes : {true, false})
            row.add(
                text_of(errors_, is_counted ? errors_of(port, of_causes, columns) : columns.peaks_of({})));
        for (const history::Series* shares : {&port.held, &port.marked, &port.pausing})
            row.add(text_of(shares_, columns.peaks_of(*shares)));
        json.add(std::move(row));
    }
    return json;
}

Json PortRows::json(size_t room) const {
    for (history::Slot most = kMostHeatColumns;; most /= 2) {
        const Columns columns = Columns::of(slots_, most);
        Json hosts = Json::array();
        size_t size = 0;
        size_t listed = 0;
        for (; listed < hosts_.size(); ++listed) {
            Json host = host_json(*hosts_[listed], columns);
            size += script_safe(host.text()).size() + 1;
            if (size > room) break;
            hosts.add(std::move(host));
        }
        if (listed < hosts_.size() && most > kFewestHeatColumns) continue;
        Json json = Json::object();
        json.set("step", static_cast<double>(columns.width) * grid_.step)
            .set("columns", columns.size())
            .set("gbps", gbps_.values())
            .set("errors", errors_.values())
            .set("hosts", std::move(hosts))
            .set("left_out", hosts_.size() - listed);
        return json;
    }
}

}  // namespace rdmastat::output
