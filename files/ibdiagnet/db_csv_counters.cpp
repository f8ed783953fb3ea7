#include <algorithm>
#include <map>
#include <vector>

#include "base/error.h"
#include "base/text.h"
#include "files/ibdiagnet/db_csv_codes.h"
#include "files/ibdiagnet/db_csv_parts.h"

namespace rdmastat::files {
namespace {

using fabric::End;
using fabric::PortCounters;

void add_counter(PortCounters& port, size_t field, uint64_t value) {
    // A small negative number that was printed without a sign is no count.
    if (value == UINT64_MAX - 1) return;
    const auto most = [&] { return mad::counter_fields()[field].maximum(); };
    if (value == UINT64_MAX && value > most()) return;
    if (value > most() && has_wider_twin(field)) ++field;
    port.set(field, std::min(value, most()));
}

enum class CounterRows { kTotals, kRises };

std::map<End, PortCounters> counters_in(const Database& database, Section& rows, CounterRows kind) {
    const Section::Column guid = rows.require("NodeGUID");
    const Section::Column number = rows.require("PortNumber");
    std::vector<std::pair<size_t, Section::Column>> columns;
    for (const std::string_view title : rows.titles()) {
        if (const std::optional<size_t> field = field_titled(title))
            columns.emplace_back(*field, rows.find(title));
    }
    std::map<End, PortCounters> ports;
    rows.for_each_row([&] {
        rows.require_whole_row();
        PortCounters port(database.end_in(rows, guid, number));
        for (const auto& [field, column] : columns) {
            // A counter that was cleared between the samples has no rise to tell.
            const std::string_view cell = rows.cell(column).value_or("");
            if (kind == CounterRows::kRises && (cell.starts_with('-') || equal_ignoring_case(cell, "ERR")))
                continue;
            const std::optional<uint64_t> value = rows.number<uint64_t>(column);
            if (value && (kind == CounterRows::kTotals || *value <= INT64_MAX))
                add_counter(port, field, *value);
        }
        port.shrink();
        const End end = port.end;
        if (!port.empty() && !ports.emplace(end, std::move(port)).second)
            throw Error(cat(database.topology.name_of(end), " stands twice in ", rows.name()));
    });
    return ports;
}

void add_ticks(Database& database, std::map<End, PortCounters>& ports) {
    Section* rows = database.find("PM_PORT_SAMPLES_CONTROL");
    if (rows == nullptr) return;
    const Section::Column guid = rows->require("NodeGUID");
    const Section::Column number = rows->require("PortNumber");
    const Section::Column tick = rows->find("Tick");
    rows->for_each_row([&] {
        const auto port = ports.find(database.end_in(*rows, guid, number));
        if (port != ports.end()) port->second.tick = rows->number<uint8_t>(tick);
    });
}

// A total below its rise can only be of the first sample, and is brought up to it.
PortCounters before_rises(PortCounters& totals, const PortCounters& rises) {
    PortCounters before(totals.end);
    const Readings risen = rises.readings();
    for (size_t i = 0; i < totals.fields().size(); ++i) {
        const uint16_t field = totals.fields()[i];
        const mad::CounterField& counter = mad::counter_fields()[field];
        const auto rise = std::ranges::find(risen, counter.key.name, &Reading::name);
        if (rise == risen.end() && totals.values()[i] != counter.maximum()) continue;
        const uint64_t amount = rise != risen.end() ? std::min(rise->value, counter.maximum()) : 0;
        if (amount > totals.values()[i]) totals.set(field, amount);
        before.set(field, totals.values()[i] - std::min(amount, totals.values()[i]));
    }
    before.shrink();
    return before;
}

}  // namespace

void read_counter_sections(Database& database, fabric::Sweep& sweep) {
    sweep.groups = 0;
    Section* rows = database.find("PM_INFO");
    if (rows == nullptr) return;
    std::map<End, PortCounters> ports = counters_in(database, *rows, CounterRows::kTotals);
    add_ticks(database, ports);
    // The link to an aggregation node is inside a chip, so nothing is amiss if it has no row.
    const fabric::Topology& topology = database.topology;
    for (const End end : topology.linked_ports()) {
        if (topology.is_inside_chip(end)) ports.try_emplace(end, end);
    }
    for (auto& [end, port] : ports) sweep.ports.emplace_back(std::move(port)).uptime = sweep.uptime;
    for (const mad::CounterField* field : sweep.given_fields()) sweep.groups |= field->group;
}

std::optional<fabric::Sweep> read_earlier_sample(Database& database, fabric::Sweep& sweep,
                                                 Nanoseconds pause) {
    Section* rows = database.find("PM_DELTA");
    if (rows == nullptr) return std::nullopt;
    const std::map<End, PortCounters> rises = counters_in(database, *rows, CounterRows::kRises);
    fabric::Sweep earlier{sweep.origin, sweep.uptime - pause, nullptr, {}, sweep.groups};
    earlier.origin.time -= in_seconds(pause);
    for (PortCounters& port : sweep.ports) {
        if (const auto found = rises.find(port.end); found != rises.end())
            earlier.ports.emplace_back(before_rises(port, found->second)).uptime = earlier.uptime;
    }
    return earlier.has_counters() ? std::optional(std::move(earlier)) : std::nullopt;
}

}  // namespace rdmastat::files
