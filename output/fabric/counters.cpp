#include "output/fabric/counters.h"

#include <algorithm>
#include <set>

#include "base/printable.h"
#include "base/text.h"
#include "counters/totals.h"
#include "fabric/waiting.h"
#include "output/change.h"
#include "output/fabric/topology.h"
#include "output/host/port.h"
#include "output/numbers.h"
#include "output/table.h"

namespace rdmastat::output {
namespace {

using fabric::PortCounters;
using fabric::Topology;

constexpr std::string_view kNotRead = "not read";

std::string heading_of(const Topology& topology, fabric::End end) {
    return cat(printable(topology.place_of(end).text()), ", LID ", lid_text(topology, end), ", ",
               mode_text(topology, end));
}

std::string value_text(const Reading& reading) {
    return cat(reading.value, reading.is_saturated() ? "+" : "");
}

// Bytes for data.
std::string cell_for(const Readings& readings, Role role) {
    const auto found = std::ranges::find(readings, role, &Reading::role);
    if (found == readings.end()) return std::string(kAbsent);
    if (found->is_saturated()) return "saturated";
    return found->unit() == Unit::kWords ? bytes_text(kBytesPerWord * static_cast<double>(found->value))
                                         : value_text(*found);
}

std::string waited_text(const Topology& topology, const PortCounters& port, const Readings& readings) {
    const auto found = std::ranges::find(readings, Role::kTransmitWait, &Reading::role);
    if (found == readings.end()) return std::string(kAbsent);
    if (found->is_saturated()) return "saturated";
    if (found->value == 0) return "0";
    const std::optional<double> tick = tick_seconds(topology, port);
    if (!tick) return std::string(kAbsent);
    const double seconds = static_cast<double>(found->value) * *tick;
    return seconds < 1 ? decimal_text(seconds, 3) + " s" : duration_text(seconds);
}

std::optional<Difference> peer_difference(const FabricChanges& changes, fabric::End end) {
    const std::optional<fabric::End> peer = changes.sweep.topology->port(end).peer;
    const PortCounters* port = peer && changes.by_link ? changes.sweep.find(*peer) : nullptr;
    return port != nullptr ? changes.baseline->difference_of(*port) : std::nullopt;
}

}  // namespace

std::string wait_text(const fabric::Sweep& sweep, std::optional<fabric::End> end,
                      const std::optional<Difference>& difference) {
    if (!end || !difference) return std::string(kAbsent);
    const std::optional<Amount> ticks = total_of(*difference, Role::kTransmitWait);
    const std::optional<double> share = share_waiting(sweep, *end, *difference);
    if (!share) return ticks && !ticks->is_exact() ? cat(name_of(ticks->movement)) : std::string(kAbsent);
    return cat(decimal_text(*share * 100, 1), ticks->is_exact() ? "" : "+");
}

void add_load(Json& json, const fabric::Sweep& sweep, fabric::End end, const std::optional<Difference>& here,
              const std::optional<Difference>& at_peer) {
    json.set("time", sweep.origin.time);
    if (here)
        json.set("seconds", here->seconds)
            .set("utilisation", utilisation(*here, sweep.topology->gbps_of(end)))
            .set("waiting", exact_share_waiting(sweep, end, *here));
    add_difference(json, here.value_or(Difference{}));
    if (!at_peer) return;
    Json peer = Json::object();
    peer.set("seconds", at_peer->seconds)
        .set("waiting", exact_share_waiting(sweep, sweep.topology->port(end).peer.value_or(end), *at_peer));
    add_difference(peer, *at_peer);
    json.set("at_peer", std::move(peer));
}

std::string errors_text(const std::optional<Difference>& difference, std::string_view none) {
    if (!difference) return std::string(kNotRead);
    std::vector<std::string> errors;
    std::set<Movement> doubts;
    for (const Change& change : difference->changes) {
        if (!is_error(change.kind()) || !change.amount.is_news()) continue;
        // These strike all of a port's counters at once, and a dozen names would say no more than one word.
        if (change.amount.delta == 0 && change.amount.movement >= Movement::kReset) {
            doubts.insert(change.amount.movement);
        } else {
            errors.push_back(cat(change.name, '=', amount_text(change.amount)));
        }
    }
    for (const Movement doubt : doubts) errors.emplace_back(name_of(doubt));
    return errors.empty() ? std::string(none) : join(errors, " ");
}

Row load_cells(const Topology& topology, fabric::End end, const Difference& difference) {
    const std::optional<double> used = utilisation(difference, topology.gbps_of(end));
    return {topology.name_of(end), peer_text(topology, end),
            rate_text(difference, total_of(difference, Role::kTxBytes), gbps_text),
            rate_text(difference, total_of(difference, Role::kRxBytes), gbps_text),
            decimal_text(used ? std::optional(*used * 100) : used, 1)};
}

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

Json fabric_change_json(const FabricChanges& changes, const PortCounters& port) {
    const fabric::Sweep& sweep = changes.sweep;
    const std::optional<Difference> difference = changes.baseline->difference_of(port);
    Json json = end_json(*sweep.topology, port.end);
    add_load(json, sweep, port.end, difference, peer_difference(changes, port.end));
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
                   {"WAITED", Align::kRight},
                   {"ERRORS"}});
    for (const PortCounters* port : ports) {
        const Readings readings = port->readings();
        if (!in_full) {
            summary.add({topology.name_of(port->end), peer_text(topology, port->end),
                         cell_for(readings, Role::kTxBytes), cell_for(readings, Role::kRxBytes),
                         waited_text(topology, *port, readings), errors_text(*port)});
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

void write_fabric_changes(Stream& stream, const FabricChanges& changes, const FabricPorts& ports,
                          bool in_full) {
    const Topology& topology = *changes.sweep.topology;
    std::vector<Column> columns{{"PORT"},
                                {"PEER"},
                                {"TX Gb/s", Align::kRight},
                                {"RX Gb/s", Align::kRight},
                                {"UTIL%", Align::kRight},
                                {"WAIT%", Align::kRight},
                                {"ERRORS"}};
    if (changes.by_link) columns.insert(columns.end(), {{"PEER WAIT%", Align::kRight}, {"PEER ERRORS"}});
    Table summary(std::move(columns));
    for (const PortCounters* port : ports) {
        const std::optional<Difference> compared = changes.baseline->difference_of(*port);
        const std::optional<Difference> at_peer = peer_difference(changes, port->end);
        const Difference difference = compared.value_or(Difference{});
        if (in_full) {
            stream.write(cat(port == ports.front() ? "" : "\n", heading_of(topology, port->end),
                             compared ? cat(", in ", decimal_text(difference.seconds, 3), " s") : "", '\n',
                             movement_text(difference)));
            if (at_peer) stream.write("and at the peer\n" + movement_text(*at_peer));
            continue;
        }
        Row row = load_cells(topology, port->end, difference);
        row.insert(row.end(), {wait_text(changes.sweep, port->end, compared), errors_text(compared)});
        if (changes.by_link)
            row.insert(row.end(), {wait_text(changes.sweep, topology.port(port->end).peer, at_peer),
                                   errors_text(at_peer)});
        summary.add(std::move(row));
    }
    if (!in_full) stream.write(summary.take_all());
}

}  // namespace rdmastat::output
