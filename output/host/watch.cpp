#include "output/host/watch.h"

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "counters/totals.h"
#include "health/host/congestion.h"
#include "output/change.h"
#include "output/csv_cells.h"
#include "output/numbers.h"

namespace rdmastat::output {
namespace {

using Layout = WatchPrinter::Layout;

// It fits 80 columns, with shorter titles where the time and the link take more room.
Table traffic_table(const WatchPrinter::Style& style) {
    constexpr Align kRight = Align::kRight;
    const bool is_tight = style.link_width > 9 || style.fractional_times;
    Table table({{"time"},
                 {"link", Align::kLeft, style.link_width},
                 {"tx Gb/s", kRight},
                 {"rx Gb/s", kRight},
                 {is_tight ? "txp/s" : "tx pkt/s", kRight},
                 {is_tight ? "rxp/s" : "rx pkt/s", kRight},
                 {"util%", kRight},
                 {"errors", kRight},
                 {is_tight ? "cong" : "congest", kRight, 5},
                 {"wait%", kRight}});
    table.close_up();
    return table;
}

Table counter_table(Layout layout) {
    constexpr Align kRight = Align::kRight;
    std::vector<Column> columns{{"time"}, {"link"}};
    if (layout == Layout::kSets)
        columns.insert(columns.end(), {{"cntn", kRight}, {"lqpn"}, {"pid", kRight}, {"comm"}});
    columns.insert(columns.end(),
                   {{"counter", Align::kLeft, 26}, {"delta", kRight, 12}, {"rate/s", kRight, 9}});
    return Table(columns);
}

std::string_view csv_titles_for(Layout layout) {
    if (layout == Layout::kCounters) return "counter,delta,rate,status,state,rate_gbps,role,netns,pod";
    if (layout == Layout::kSets) return "cntn,pid,comm,counter,delta,rate,status,netns,pod";
    return "tx_bytes,rx_bytes,tx_packets,rx_packets,tx_gbps,rx_gbps,tx_packets_per_second,rx_packets_per_"
           "second,"
           "utilisation_percent,errors,congestion_events,transmit_wait,saturated,reset,unreadable,missing,"
           "state,rate_gbps,role,netns,pod";
}

std::string cell(const std::optional<Amount>& amount) {
    return amount && amount->is_exact() ? cat(amount->delta) : "";
}

// Or how many they are, if that would be long.
std::string numbers_text(const std::vector<uint32_t>& numbers, std::string_view noun) {
    constexpr size_t kWidest = 20;
    if (numbers.empty()) return std::string(kAbsent);
    const std::string text = NumberSet::of(numbers).text();
    return text.size() <= kWidest ? text : cat(numbers.size(), ' ', noun);
}

std::string note(std::string_view label, const std::vector<std::string>& items) {
    return items.empty() ? "" : paragraph(cat(label, ": ", join(items, ", ")), "  ");
}

Row with_last_cells(Row row, const PortChange& change, Layout layout) {
    const Link& link = change.link;
    if (layout != Layout::kSets)
        row.insert(row.end(), {change.info.state.value_or(""), number_cell(change.info.rate_gbps),
                               cat(name_of(link.port_class.role))});
    row.insert(row.end(),
               {link.netns ? link.netns->name : "", link.netns ? link.netns->pod.value_or("") : ""});
    return row;
}

}  // namespace

WatchPrinter::WatchPrinter(Stream& stream, const Format& format, Style style)
    : stream_(stream),
      format_(format),
      style_(std::move(style)),
      table_(style_.layout == Layout::kTraffic ? traffic_table(style_) : counter_table(style_.layout)) {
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
    add_counters(start_row(change), change);
}

void WatchPrinter::add(const SetChange& change) {
    if (format_.json) return stream_.write(change_json(change).text() + '\n');
    const Owner& owner = change.set.owner;
    const std::string absent(format_.csv ? "" : kAbsent);
    Row row = start_row(change.change);
    row.push_back(cat(change.set.id));
    if (!format_.csv) row.push_back(numbers_text(change.set.qps, "QPs"));
    row.push_back(owner.pid     ? cat(*owner.pid)
                  : format_.csv ? absent
                                : numbers_text(change.set.sharers, "processes"));
    row.push_back(owner.command.value_or(absent));
    add_counters(row, change.change);
}

void WatchPrinter::add_traffic(const PortChange& change) {
    const Difference& moved = change.difference;
    const auto total = [&](Role role) { return total_of(moved, role); };
    const std::optional<double> share = utilisation(moved, change.info.rate_gbps);
    Row row = start_row(change);
    if (format_.csv) {
        for (const NamedRole& traffic : kTrafficRoles) row.push_back(cell(total(traffic.role)));
        row.insert(
            row.end(),
            {number_cell(rate_of(moved, Role::kTxBytes), in_gbps(1)),
             number_cell(rate_of(moved, Role::kRxBytes), in_gbps(1)),
             number_cell(rate_of(moved, Role::kTxPackets)), number_cell(rate_of(moved, Role::kRxPackets)),
             number_cell(share, 100), cell(change.errors()), cell(total_congestion_events(moved)),
             cell(total(Role::kTransmitWait)), join(moved.names_that_are(Movement::kSaturated), " "),
             join(moved.names_that_are(Movement::kReset), " "), join(change.unreadable, " "),
             join(moved.names_that_are(Movement::kMissing), " ")});
        return stream_.write(csv_line(with_last_cells(std::move(row), change, style_.layout)));
    }
    const auto rate = [&](Role role, std::string (*format)(double)) {
        const std::optional<Amount> amount = total(role);
        return amount && !amount->is_exact() ? cat(short_name_of(amount->movement))
                                             : rate_text(moved, amount, format);
    };
    const std::optional<Amount> ticks = total(Role::kTransmitWait);
    const std::optional<double> waited =
        ticks ? LinkTime{moved.seconds, change.info.rate_gbps}.share_waiting(*ticks) : std::nullopt;
    const std::string waiting = ticks && !ticks->is_exact()
                                    ? cat(short_name_of(ticks->movement))
                                    : decimal_text(waited ? std::optional(*waited * 100) : std::nullopt, 1);
    constexpr uint64_t kLongestWhole = 99'999;
    row.insert(row.end(), {rate(Role::kTxBytes, gbps_text), rate(Role::kRxBytes, gbps_text),
                           rate(Role::kTxPackets, scaled), rate(Role::kRxPackets, scaled),
                           change.info.state && !change.info.is_active()
                               ? *change.info.state
                               : decimal_text(share ? std::optional(*share * 100) : std::nullopt, 1),
                           short_amount_text(change.errors(), kLongestWhole),
                           short_amount_text(total_congestion_events(moved), kLongestWhole), waiting});
    table_.add(std::move(row));
    notes_.push_back(notes_on_link(change) + notes_on(change));
}

std::string WatchPrinter::notes_on_link(const PortChange& change) {
    const std::string place = change.link.netns ? paragraph("in " + change.link.netns->text(), "  ") : "";
    const bool has_moved = std::exchange(places_[change.link.name()], place) != place;
    const bool has_changed = change.has_new_state() || change.has_new_rate();
    return cat(has_moved ? place : "", has_changed ? paragraph(link_news(change).value_or(""), "  ") : "");
}

// What lasts is said when it begins or changes.
std::string WatchPrinter::notes_on(const PortChange& change) {
    const Difference& moved = change.difference;
    std::vector<std::string> risen;
    std::vector<std::string> missing;
    for (const Change& counter : moved.changes) {
        if (!is_error(counter.kind())) continue;
        if (counter.amount.delta > 0 && !is_echo(counter, moved))
            risen.push_back(cat(counter.name, " +", counter.amount.delta));
        if (counter.amount.movement == Movement::kMissing &&
            std::ranges::count(change.unreadable, counter.name) == 0)
            missing.push_back(counter.name);
    }
    const std::string lasting =
        note("saturated", moved.names_that_are(Movement::kSaturated)) + note("unreadable", change.unreadable);
    const bool is_news = std::exchange(lasting_notes_[change.link.name()], lasting) != lasting;
    return cat(note("rose", risen), note("reset", moved.names_that_are(Movement::kReset)),
               note("in one sample only", missing), is_news ? lasting : "");
}

void WatchPrinter::add_counters(const Row& start, const PortChange& port) {
    const Difference& difference = port.difference;
    const auto continued = [&](std::initializer_list<std::string> cells) {
        Row row = start;
        row.insert(row.end(), cells);
        return row;
    };
    size_t shown = 0;
    for (const Change& change : with_totals(difference)) {
        if (style_.shows ? !style_.shows(change.name) : !format_.csv && !change.amount.is_news()) continue;
        ++shown;
        if (format_.csv) {
            stream_.write(csv_line(with_last_cells(
                continued({change.name, cell(change.amount), number_cell(difference.rate_of(change.amount)),
                           cat(change.amount.is_exact() ? "ok" : name_of(change.amount.movement))}),
                port, style_.layout)));
        } else {
            table_.add(
                continued({change.name, amount_text(change.amount), rate_text(difference, change.amount)}));
        }
    }
    if (format_.csv) return;
    const char* lack = port.hw_period ? "(not read this time)" : "(no such counter here)";
    if (shown == 0) table_.add(continued({style_.shows ? lack : "(nothing moved)"}));
    notes_.resize(notes_.size() + std::max<size_t>(shown, 1));
    notes_.back() = notes_on_link(port);
    // This table has no column that could show it.
    if (const auto news = link_news(port); news && !port.has_new_state() && !port.has_new_rate())
        notes_.back() += paragraph(*news, "  ");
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
        std::string rows;
        size_t index = 0;
        for (const std::string& line : table_.take_lines())
            append(rows, line, index < notes_.size() ? notes_[index++] : "");
        notes_.clear();
        lines_since_titles_ += static_cast<size_t>(std::ranges::count(rows, '\n'));
        stream_.write(rows);
    }
    stream_.flush();
}

}  // namespace rdmastat::output
