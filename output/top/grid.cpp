#include "output/top/grid.h"

#include <algorithm>
#include <tuple>

#include "base/printable.h"
#include "base/text.h"
#include "health/history/limits.h"
#include "output/host/timeline.h"
#include "output/numbers.h"
#include "output/top/widgets.h"

namespace rdmastat::output {
namespace {

using history::HostAtInstant;
using history::HostSummary;
using history::PortSummary;
using history::Slots;
using history::Standing;

constexpr size_t kStandingWidth = 6;
constexpr double kLeastShownShare = 0.01;

// A mark and four letters. A narrower cell has one digit in place of its number.
constexpr size_t kNumberWidth = 5;

// Its links, and whatever else has something to show. A guest may have no link.
std::vector<const PortSummary*> rails_of(const HostSummary& host) {
    const auto is_link = [](const PortSummary& port) { return !port.rail.kind.empty(); };
    const bool has_links = std::ranges::any_of(host.ports, is_link);
    std::vector<const PortSummary*> ports;
    for (const PortSummary& port : host.ports) {
        if (!has_links || is_link(port) || !port.events.empty()) ports.push_back(&port);
    }
    return ports;
}

struct Value {
    std::optional<double> number;
    std::string_view letter = {};
};

Value value_of(const PortSummary& port, Slots slots, Measure measure) {
    if (measure == Measure::kTraffic) return {mean_of(port.gbps, slots)};
    if (measure == Measure::kErrors) {
        const history::Mean mean = history::Mean().add(port.errors, slots);
        if (!mean.value()) return {};
        const double count = *mean.value() * static_cast<double>(mean.count());
        // Where it has no traffic to show, not even none, nothing was seen.
        return count > 0 || mean_of(port.gbps, slots) ? Value{count} : Value{};
    }
    Value most{mean_of(port.held, slots), "w"};
    for (const Value other :
         {Value{mean_of(port.pausing, slots), "p"}, Value{mean_of(port.marked, slots), "m"}})
        most = other.number > most.number ? other : most;
    return most;
}

// The mean traffic of its rails, the sum of their errors, or the congestion of the worst.
double value_of(const std::vector<const PortSummary*>& rails, Slots slots, Measure measure) {
    double total = 0;
    for (const PortSummary* port : rails) {
        const double value = value_of(*port, slots, measure).number.value_or(0);
        total = measure == Measure::kCongestion ? std::max(total, value) : total + value;
    }
    return measure == Measure::kTraffic && !rails.empty() ? total / static_cast<double>(rails.size()) : total;
}

// In four letters.
std::string number_text(const Value& value, Measure measure) {
    const double number = *value.number;
    if (number == 0) return "0";
    if (measure == Measure::kCongestion)
        return cat(number < kLeastShownShare ? "<1" : fixed(std::min(number, 1.0) * 100, 0), value.letter);
    if (measure == Measure::kTraffic) return decimal_text(number, number < 9.95 ? 1 : 0);
    constexpr std::string_view kPrefixes = "kMGTPE";
    if (number < 9999.5) return fixed(number, 0);
    size_t prefix = 0;
    double rest = number / 1000;
    for (; rest >= 999.5 && prefix + 1 < kPrefixes.size(); ++prefix) rest /= 1000;
    return cat(fixed(rest, rest < 9.95 ? 1 : 0), kPrefixes[prefix]);
}

// Anything above zero shows.
std::string digit_text(double number, const PortSummary& port, Measure measure) {
    constexpr size_t kMost = 9;
    if (measure == Measure::kErrors) return cat(number > 0 ? std::min(fixed(number, 0).size(), kMost) : 0);
    const double full = measure == Measure::kTraffic ? std::max(port.rail.line_gbps, number) : 1;
    return cat(std::min(steps_of(number, full, kMost + 1), kMost));
}

Style style_of(double number, const PortSummary& port, Measure measure) {
    if (measure == Measure::kErrors) return number > 0 ? Style::kWarning : Style::kPlain;
    if (measure == Measure::kCongestion)
        return number >= history::kLeastPressure ? Style::kWarning : Style::kPlain;
    if (!port.rail.is_busy_at(number)) return Style::kPlain;
    return 2 * number < port.rail.line_gbps ? Style::kReceived : Style::kSent;
}

Span standing_cell(const HostAtInstant& host) {
    switch (host.standing) {
        case Standing::kCause: return {text_cell("CAUSE", kStandingWidth), Style::kAlarm};
        case Standing::kSilent: return {text_cell("SILENT", kStandingWidth), Style::kWarning};
        case Standing::kVictim: return {text_cell("hurt", kStandingWidth)};
        default: return {text_cell("", kStandingWidth)};
    }
}

// "mlx5_" of mlx5_0 and mlx5_10.
size_t common_start_of(const std::vector<std::string_view>& names) {
    std::string_view common = names.empty() ? "" : names.front();
    for (const std::string_view name : names) {
        const auto same = static_cast<size_t>(std::ranges::mismatch(common, name).in1 - common.begin());
        common = common.substr(0, same);
    }
    return common.find_last_not_of("0123456789") + 1;
}

}  // namespace

std::string_view HostGrid::legend() const {
    if (cell_width_ < kNumberWidth) {
        return measure_ == Measure::kTraffic  ? "Tenths of the line rate"
               : measure_ == Measure::kErrors ? "Errors (1 is up to 9, 2 up to 99, and so on)"
                                              : "Tenths of the time it waits or pauses, or of packets marked";
    }
    switch (measure_) {
        case Measure::kTraffic: return "Gb/s, the mean of both directions";
        case Measure::kErrors: return "Errors";
        default: return "% of the time it waits (w) or pauses (p), or of packets marked (m)";
    }
}

HostGrid::HostGrid(const history::Cluster& cluster, const history::ClusterAtInstant& now, Measure measure,
                   const Canvas& canvas)
    : cluster_(cluster), now_(now), measure_(measure), unicode_(canvas.unicode), name_width_(4) {
    size_t longest_rail = kNumberWidth;
    for (const HostSummary& host : cluster.hosts) {
        name_width_ = std::max(name_width_, columns_of(printable(host.host)));
        const std::vector<const PortSummary*> ports = rails_of(host);
        rails_ = std::max(rails_, ports.size());
        for (const PortSummary* port : ports) {
            columns_.try_emplace(port->name);
            longest_rail = std::max(longest_rail, port->name.size());
        }
    }
    name_width_ = std::min(name_width_, canvas.width / 4);
    const size_t room = canvas.width - std::min(canvas.width, name_width_ + kStandingWidth + 3);
    if (columns_.size() > std::max(rails_, room / (kNumberWidth + 1))) columns_.clear();
    std::vector<std::string> names;
    for (const auto& [name, column] : columns_) names.emplace_back(name);
    std::ranges::sort(names, is_naturally_before);
    for (size_t column = 0; column < names.size(); ++column) columns_.at(names[column]) = column;
    rails_ = std::max(rails_, names.size());

    constexpr size_t kShortestChart = 12;
    constexpr size_t kLongestChart = 120;
    cell_width_ = rails_ * (longest_rail + 1) + kShortestChart <= room ? longest_rail + 1
                  : rails_ * (kNumberWidth + 1) <= room                ? kNumberWidth + 1
                  : rails_ * kNumberWidth <= room                      ? kNumberWidth
                                                  : std::clamp<size_t>(room / rails_, 1, 3);
    shown_rails_ = std::min(rails_, room / cell_width_);
    const size_t left = room - shown_rails_ * cell_width_;
    chart_width_ = left > std::size("HISTORY") ? std::min(left - 2, kLongestChart) : 0;
}

std::vector<const HostAtInstant*> HostGrid::worst_first() const {
    using Weight = std::tuple<Standing, Severity, double, Standing>;
    std::vector<std::pair<Weight, const HostAtInstant*>> weighed;
    for (const HostAtInstant& host : now_.hosts()) {
        // Traffic tells when something was wrong, and not who.
        double value = host.slots && measure_ != Measure::kTraffic
                           ? value_of(rails_of(*host.host), *host.slots, measure_)
                           : 0;
        // Any busy port waits a little, which would shuffle the rows at each sample.
        if (measure_ == Measure::kCongestion && value < kLeastShownShare) value = 0;
        weighed.emplace_back(
            Weight{std::max(host.standing, Standing::kVictim), host.severity, value, host.standing}, &host);
    }
    std::ranges::stable_sort(weighed, std::greater{}, [](const auto& entry) { return entry.first; });
    std::vector<const HostAtInstant*> hosts(weighed.size());
    std::ranges::transform(weighed, hosts.begin(), [](const auto& entry) { return entry.second; });
    return hosts;
}

std::vector<const PortSummary*> HostGrid::ports_of(const HostSummary& host) const {
    std::vector<const PortSummary*> ports(rails_);
    size_t next = 0;
    for (const PortSummary* port : rails_of(host)) {
        // Of two with one name, the later has taken the other's place.
        ports[columns_.empty() ? next++ : columns_.at(port->name)] = port;
    }
    ports.resize(shown_rails_);
    return ports;
}

std::string HostGrid::titles(const HostSummary& selected) const {
    return cat(' ', text_cell("HOST", name_width_),
               cell_width_ < kNumberWidth ? ruler() : rail_names(selected),
               chart_width_ > 0 ? "  HISTORY" : "");
}

// Where no name fits, every fifth rail has its number.
std::string HostGrid::ruler() const {
    constexpr size_t kEvery = 5;
    std::string marks;
    for (size_t rail = kEvery; rail <= shown_rails_; rail += kEvery)
        marks += padded(cat(rail), kEvery * cell_width_, Align::kRight);
    return number_cell("RAIL", kStandingWidth) + padded(marks, shown_rails_ * cell_width_);
}

std::string HostGrid::rail_names(const HostSummary& selected) const {
    std::vector<std::string_view> names(columns_.size());
    for (const auto& [name, column] : columns_) names[column] = name;
    if (columns_.empty()) {
        for (const PortSummary* port : rails_of(selected)) names.emplace_back(port->name);
    }
    // Names that do not fit lose what they have in common, which then stands before them.
    const bool fit =
        std::ranges::all_of(names, [&](std::string_view name) { return name.size() < cell_width_; });
    const size_t common = fit ? 0 : common_start_of(names);
    std::string text = number_cell(common > 0 ? names.front().substr(0, common) : "", kStandingWidth);
    names.resize(shown_rails_);
    for (const std::string_view name : names) {
        const std::string own = printable(name.substr(std::min(common, name.size())));
        text += padded(clipped_to_end(own, cell_width_ - 1), cell_width_, Align::kRight);
    }
    return text;
}

// The marks say without colour what the colours say.
Span HostGrid::port_cell(const HostAtInstant& host, const PortSummary& port) const {
    const bool is_at_fault = now_.is_at_fault(port);
    const bool has_number = cell_width_ >= kNumberWidth;
    const Value value = value_of(port, *host.slots, measure_);
    std::string text(kAbsent);
    Style style = Style::kPlain;
    if (now_.is_down(host, port)) {
        text = has_number ? "down" : "x";
    } else if (value.number) {
        text = has_number ? number_text(value, measure_) : digit_text(*value.number, port, measure_);
        style = style_of(*value.number, port, measure_);
    }
    return {padded(is_at_fault ? cat('!', cell_width_ > 1 ? text : "") : text, cell_width_, Align::kRight),
            is_at_fault ? Style::kAlarm : style};
}

// A column for each span. Full is the host's own peak, but mild congestion stays low.
std::string HostGrid::chart(const HostAtInstant& host) const {
    const std::vector<const PortSummary*> rails = rails_of(*host.host);
    const history::Slot size = host.slots->size();
    std::vector<double> values(chart_width_);
    double peak = measure_ == Measure::kCongestion ? history::kMuchPressure : 0;
    history::Slot past = host.slots->past;
    for (size_t column = values.size(); column-- > 0 && past > 0; past -= size)
        peak = std::max(peak, values[column] = value_of(rails, {past - size, past}, measure_));
    std::string text = values.empty() ? "" : "  ";
    for (const double value : values) text += level_text(value, peak, unicode_);
    return text;
}

Line HostGrid::line(const HostAtInstant& host, bool is_selected) const {
    std::string name = printable(host.host->host);
    if (columns_of(name) > name_width_) name.resize(std::min(name.find('.'), name.size()));
    name = clipped_to_end(name, name_width_);
    const Span standing = standing_cell(host);
    Line line{{cat(is_selected ? '>' : ' ', text_cell(name, name_width_)),
               is_selected ? Style::kHeading : standing.style},
              standing};
    if (!host.slots) {
        line.push_back({host.silent_since
                            ? " no samples since " + Timeline(cluster_.covered).time(*host.silent_since)
                            : " no samples",
                        Style::kWarning});
        return line;
    }
    for (const PortSummary* port : ports_of(*host.host))
        line.push_back(port != nullptr ? port_cell(host, *port) : Span{std::string(cell_width_, ' ')});
    line.push_back({chart(host)});
    return line;
}

}  // namespace rdmastat::output
