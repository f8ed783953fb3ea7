#include "output/fabric/csv.h"

#include <algorithm>
#include <map>

#include "base/text.h"
#include "counters/totals.h"
#include "fabric/waiting.h"
#include "output/csv_cells.h"

namespace rdmastat::output {
namespace {

using CounterCells = std::map<std::string, std::string>;

Row value_cells(const fabric::PortCounters& port, CounterCells& counters) {
    const Readings readings = port.readings();
    for (const Reading& reading : readings) counters[reading.name] = cat(reading.value);
    return {join(saturated_names(readings), " "), port.failure};
}

Row rise_cells(const FabricChanges& changes, const fabric::PortCounters& port, CounterCells& counters) {
    const std::optional<Difference> compared = changes.baseline->difference_of(port);
    const Difference difference = compared.value_or(Difference{});
    for (const Change& change : difference.changes) {
        if (change.amount.is_exact()) counters[change.name] = cat(change.amount.delta);
    }
    const auto gbps = [&](Role role) {
        const std::optional<Amount> bytes = total_of(difference, role);
        return number_cell(bytes ? difference.rate_of(*bytes) : std::nullopt, 8e-9);
    };
    const auto names = [&](Movement movement) { return join(difference.names_that_are(movement), " "); };
    return {names(Movement::kSaturated),
            port.failure.empty() && !compared ? "it was not read at the start" : port.failure,
            names(Movement::kReset),
            compared ? compact(difference.seconds) : "",
            gbps(Role::kTxBytes),
            gbps(Role::kRxBytes),
            number_cell(utilisation(difference, changes.sweep.topology->gbps_of(port.end)), 100),
            number_cell(exact_share_waiting(changes.sweep, port.end, difference), 100)};
}

}  // namespace

void write_work_list(Stream& out, const fabric::WorkList& list) {
    Row titles =
        link_titles() + Row{"serial", "peer_serial", "severity", "checks", "problem", "what_to_do", "cause"};
    for (std::string title : list.extra_titles) {
        while (std::ranges::count(titles, lower_case(title), lower_case) > 0) title.insert(0, "plan_");
        titles.push_back(std::move(title));
    }
    out.write(csv_line(titles));
    for (const fabric::WorkItem& item : list.items) {
        out.write(csv_line(link_cells(item.ends[0], item.ends[1]) +
                           Row{item.serials[0].value_or(""), item.serials[1].value_or(""),
                               cat(name_of(item.severity)),
                               join(item.checks, " ", [](CheckId check) { return name_of(check); }),
                               item.problem, item.what_to_do, item.cause} +
                           item.extras));
    }
}

void write_counters_csv(Stream& out, const FabricChanges& changes, const FabricPorts& ports) {
    Row names;
    for (const mad::CounterField* field : changes.sweep.given_fields()) {
        if (std::ranges::count(names, field->key.name) == 0) names.emplace_back(field->key.name);
    }
    const bool has_rises = changes.baseline != nullptr;
    out.write(csv_line(
        link_titles() + Row{"saturated", "error"} +
        (has_rises ? Row{"reset", "seconds", "tx_gbps", "rx_gbps", "utilisation_percent", "wait_percent"}
                   : Row{}) +
        names));
    for (const fabric::PortCounters* port : ports) {
        const Place place = changes.sweep.topology->place_of(port->end);
        CounterCells counters;
        Row row = link_cells(place.node, place.peer) +
                  (has_rises ? rise_cells(changes, *port, counters) : value_cells(*port, counters));
        for (const std::string& name : names) row.push_back(counters[name]);
        out.write(csv_line(row));
    }
}

}  // namespace rdmastat::output
