#include "output/fabric_counters.h"

#include <algorithm>

#include "base/text.h"
#include "counters/totals.h"
#include "output/change.h"
#include "output/fabric_topology.h"
#include "output/numbers.h"
#include "output/port.h"
#include "output/table.h"

namespace rdmastat::output {
namespace {

using fabric::PortCounters;
using fabric::Topology;

constexpr std::string_view kNotRead = "not read";

std::string heading_of(const Topology& topology, fabric::End end) {
    const std::optional<mad::LinkMode> mode = topology.mode_of(end);
    return cat(printable(topology.place_of(end).text()), ", LID ", lid_text(topology, end), ", ",
               mode ? mode->text() : "down");
}

std::string value_text(const Reading& reading) {
    return cat(reading.value, reading.is_saturated() ? "+" : "");
}

// Bytes for data.
std::string cell_for(const Readings& readings, Role role) {
    const auto found = std::ranges::find(readings, role, &Reading::role);
    if (found == readings.end()) return std::string(kAbsent);
    if (found->is_saturated()) return "saturated";
    return found->unit() == Unit::kWords ? bytes_text(4 * static_cast<double>(found->value))
                                         : value_text(*found);
}

std::string errors_text(const Difference& difference) {
    std::vector<std::string> errors;
    for (const Change& change : difference.changes) {
        if (is_error(change.kind()) && change.amount != Amount{})
            errors.push_back(cat(change.name, '=', amount_text(change.amount)));
    }
    return errors.empty() ? "none" : join(errors, " ");
}

}  // namespace

Json fabric_counters_json(const Topology& topology, const PortCounters& port) {
    const Readings readings = port.readings();
    Json json = end_json(topology, port.end);
    json.set("tx_bytes", steady_total_of(readings, Role::kTxBytes))
        .set("rx_bytes", steady_total_of(readings, Role::kRxBytes))
        .set("counters", readings_json(readings, Source::kPort))
        .set("saturated", saturated_names(readings));
    if (!port.failure.empty()) json.set("error", port.failure);
    return json;
}

Json fabric_change_json(const fabric::Sweep& sweep, const fabric::Baseline& baseline,
                        const PortCounters& port) {
    const std::optional<Difference> difference = baseline.difference_of(port);
    Json json = end_json(*sweep.topology, port.end);
    json.set("time", sweep.origin.time);
    if (difference)
        json.set("seconds", difference->seconds)
            .set("utilisation", utilisation(*difference, sweep.topology->gbps_of(port.end)));
    add_difference(json, difference.value_or(Difference{}));
    if (!port.failure.empty() || !difference)
        json.set("error", port.failure.empty() ? "it was not read at the start" : port.failure);
    return json;
}

std::string errors_text(const PortCounters& port) {
    std::vector<std::string> errors;
    for (const Reading& reading : port.readings()) {
        if (is_error(reading.kind()) && reading.value > 0)
            errors.push_back(cat(reading.name, '=', value_text(reading)));
    }
    if (port.empty()) return std::string(kNotRead);
    return errors.empty() ? "none" : join(errors, " ");
}

void write_fabric_counters(Stream& stream, const Topology& topology, const FabricPorts& ports, bool in_full) {
    Table summary({{"PORT"},
                   {"PEER"},
                   {"SENT", Align::kRight},
                   {"RECEIVED", Align::kRight},
                   {"WAIT", Align::kRight},
                   {"ERRORS"}});
    for (const PortCounters* port : ports) {
        const Readings readings = port->readings();
        if (!in_full) {
            summary.add({topology.name_of(port->end), peer_text(topology, port->end),
                         cell_for(readings, Role::kTxBytes), cell_for(readings, Role::kRxBytes),
                         cell_for(readings, Role::kTransmitWait), errors_text(*port)});
            continue;
        }
        Table table({{}, {.title = "", .align = Align::kRight}, {}});
        for (const Reading& reading : readings)
            table.add({reading.name, cat(reading.value), remark_on(reading)});
        if (table.empty()) table.add({std::string(kNotRead)});
        stream.write(cat(port == ports.front() ? "" : "\n", heading_of(topology, port->end), '\n',
                         table.take_rows("  ")));
    }
    if (!in_full) stream.write(summary.take_all());
}

void write_fabric_changes(Stream& stream, const Topology& topology, const fabric::Baseline& baseline,
                          const FabricPorts& ports, bool in_full) {
    Table summary({{"PORT"},
                   {"PEER"},
                   {"TX Gb/s", Align::kRight},
                   {"RX Gb/s", Align::kRight},
                   {"UTIL%", Align::kRight},
                   {"WAIT/s", Align::kRight},
                   {"ERRORS"}});
    for (const PortCounters* port : ports) {
        const std::optional<Difference> compared = baseline.difference_of(*port);
        const Difference difference = compared.value_or(Difference{});
        if (in_full) {
            stream.write(cat(port == ports.front() ? "" : "\n", heading_of(topology, port->end),
                             compared ? cat(", in ", decimal_text(difference.seconds, 3), " s") : "", '\n',
                             movement_text(difference)));
            continue;
        }
        const std::optional<double> used = utilisation(difference, topology.gbps_of(port->end));
        summary.add({topology.name_of(port->end), peer_text(topology, port->end),
                     rate_text(difference, total_of(difference, Role::kTxBytes), gbps_text),
                     rate_text(difference, total_of(difference, Role::kRxBytes), gbps_text),
                     decimal_text(used ? std::optional(*used * 100) : used, 1),
                     rate_text(difference, total_of(difference, Role::kTransmitWait)),
                     compared ? errors_text(difference) : std::string(kNotRead)});
    }
    if (!in_full) stream.write(summary.take_all());
}

}  // namespace rdmastat::output
