#include "output/host/watch.h"

#include <algorithm>

#include "base/text.h"
#include "counters/totals.h"
#include "output/change.h"
#include "output/numbers.h"

namespace rdmastat::output {
namespace {

using Layout = WatchPrinter::Layout;

std::vector<Column> columns_for(Layout layout) {
    constexpr Align kRight = Align::kRight;
    if (layout == Layout::kTraffic) {
        return {{"time"},
                {"link"},
                {"tx Gb/s", kRight, 9},
                {"rx Gb/s", kRight, 9},
                {"tx pkt/s", kRight},
                {"rx pkt/s", kRight},
                {"util%", kRight},
                {"errors", kRight},
                {"congest", kRight},
                {"wait/s", kRight},
                {}};
    }
    std::vector<Column> columns{{"time"}, {"link"}};
    if (layout == Layout::kSets) columns.insert(columns.end(), {{"cntn", kRight}, {"pid", kRight}, {"comm"}});
    columns.insert(columns.end(),
                   {{"counter", Align::kLeft, 26}, {"delta", kRight, 12}, {"rate/s", kRight, 9}});
    return columns;
}

std::string_view csv_titles_for(Layout layout) {
    if (layout == Layout::kCounters) return "counter,delta,rate,status";
    if (layout == Layout::kSets) return "cntn,pid,comm,counter,delta,rate,status";
    return "tx_bytes,rx_bytes,tx_packets,rx_packets,tx_gbps,rx_gbps,tx_packets_per_second,rx_packets_per_"
           "second,"
           "utilisation_percent,errors,congestion_events,transmit_wait,saturated,reset,unreadable";
}

std::string cell(std::optional<double> number, double factor = 1) {
    return number ? compact(*number * factor) : "";
}
std::string cell(const std::optional<Amount>& amount) {
    return amount && amount->is_exact() ? cat(amount->delta) : "";
}

std::string status_cell(Movement movement) {
    return movement == Movement::kCounted ? "ok" : movement == Movement::kSaturated ? "saturated" : "reset";
}

}  // namespace

WatchPrinter::WatchPrinter(Stream& stream, const Format& format, Style style)
    : stream_(stream), format_(format), style_(std::move(style)), table_(columns_for(style_.layout)) {
    if (format_.csv) stream_.write(cat("time,seconds,ifname,port,", csv_titles_for(style_.layout), '\n'));
}

Row WatchPrinter::start_row(const PortChange& change) const {
    if (format_.csv)
        return {fixed(change.time, 3), compact(change.difference.seconds), change.link.device,
                cat(change.link.port)};
    return {clock_text(change.time, style_.fractional_times), change.link.name()};
}

void WatchPrinter::add(const PortChange& change) {
    if (format_.json) return stream_.write(change_json(change).text() + '\n');
    if (style_.layout == Layout::kTraffic) return add_traffic(change);
    add_counters(start_row(change), change.difference);
}

void WatchPrinter::add(const SetChange& change) {
    if (format_.json) return stream_.write(change_json(change).text() + '\n');
    const Owner& owner = change.set.owner;
    const std::string absent(format_.csv ? "" : kAbsent);
    Row row = start_row(change.change);
    row.insert(row.end(),
               {cat(change.set.id), owner.pid ? cat(*owner.pid) : absent, owner.command.value_or(absent)});
    add_counters(row, change.change.difference);
}

void WatchPrinter::add_traffic(const PortChange& change) {
    const Difference& moved = change.difference;
    const auto total = [&](Role role) { return total_of(moved, role); };
    const std::optional<double> share = utilisation(moved, change.info.rate_gbps);
    Row row = start_row(change);
    if (format_.csv) {
        for (const NamedRole& traffic : kTrafficRoles) row.push_back(cell(total(traffic.role)));
        row.insert(row.end(),
                   {cell(rate_of(moved, Role::kTxBytes), in_gbps(1)),
                    cell(rate_of(moved, Role::kRxBytes), in_gbps(1)), cell(rate_of(moved, Role::kTxPackets)),
                    cell(rate_of(moved, Role::kRxPackets)), cell(share, 100), cell(total_errors(moved)),
                    cell(total_congestion_events(moved)), cell(total(Role::kTransmitWait)),
                    join(moved.names_that_are(Movement::kSaturated), " "),
                    join(moved.names_that_are(Movement::kReset), " "), join(change.unreadable, " ")});
        return stream_.write(csv_line(row));
    }
    row.insert(row.end(),
               {rate_text(moved, total(Role::kTxBytes), gbps_text),
                rate_text(moved, total(Role::kRxBytes), gbps_text), rate_text(moved, total(Role::kTxPackets)),
                rate_text(moved, total(Role::kRxPackets)),
                decimal_text(share ? std::optional(*share * 100) : std::nullopt, 1),
                amount_text(total_errors(moved)), amount_text(total_congestion_events(moved)),
                rate_text(moved, total(Role::kTransmitWait)), marks_text(change)});
    table_.add(std::move(row));
}

void WatchPrinter::add_counters(const Row& start, const Difference& difference) {
    const auto continued = [&](std::initializer_list<std::string> cells) {
        Row row = start;
        row.insert(row.end(), cells);
        return row;
    };
    bool shown = false;
    for (const Change& change : with_totals(difference)) {
        if (style_.shows ? !style_.shows(change.name) : !format_.csv && change.amount == Amount{}) continue;
        shown = true;
        if (format_.csv) {
            stream_.write(
                csv_line(continued({change.name, cell(change.amount), cell(difference.rate_of(change.amount)),
                                    status_cell(change.amount.movement)})));
        } else {
            table_.add(
                continued({change.name, amount_text(change.amount), rate_text(difference, change.amount)}));
        }
    }
    if (!shown && !format_.csv)
        table_.add(continued({style_.shows ? "(no such counter here)" : "(nothing moved)"}));
}

void WatchPrinter::end_interval() {
    constexpr size_t kLinesOnAScreen = 22;
    if (!table_.empty()) {
        std::string titles = table_.titles();
        if (titles != titles_ || (lines_since_titles_ >= kLinesOnAScreen && stream_.is_terminal())) {
            stream_.write(titles);
            titles_ = std::move(titles);
            lines_since_titles_ = 0;
        }
        const std::string rows = table_.take_rows();
        lines_since_titles_ += static_cast<size_t>(std::ranges::count(rows, '\n'));
        stream_.write(rows);
    }
    stream_.flush();
}

}  // namespace rdmastat::output
