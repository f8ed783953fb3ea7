#include "output/top/lines.h"

#include <algorithm>
#include <array>
#include <utility>

#include "base/printable.h"
#include "base/text.h"
#include "counters/totals.h"
#include "output/numbers.h"
#include "output/top/widgets.h"

namespace rdmastat::output {
namespace {

constexpr size_t kStateWidth = 6;
constexpr size_t kRateWidth = 9;
constexpr size_t kCountWidth = 7;
constexpr size_t kLevels = 8;

double peak_of(const TopPort& port) {
    return port.history.empty() ? 0 : std::ranges::max(port.history).value_or(0);
}

Style style_of(const Change& change) {
    if (is_error(change.kind()) && change.amount.delta > 0) return Style::kAlarm;
    return is_error(change.kind()) || change.kind() == Kind::kCongestion || !change.amount.is_exact()
               ? Style::kWarning
               : Style::kPlain;
}

}  // namespace

PortList::PortList(const std::vector<TopPort>& ports, const Canvas& canvas)
    : unicode_(canvas.unicode), name_width_(4) {
    for (const TopPort& port : ports) name_width_ = std::max(name_width_, columns_of(printable(port.name)));
    name_width_ = std::min(name_width_, canvas.width / 4);
    constexpr size_t kMarkerAndGaps = 10;
    const size_t taken = kMarkerAndGaps + name_width_ + kStateWidth + 2 * kRateWidth + 2 * kCountWidth;
    const size_t room = canvas.width - std::min(canvas.width, taken);
    bar_width_ = std::min<size_t>(room * 3 / 10, 24);
    history_width_ = std::min(room - 2 * bar_width_, TopPort::kLongestHistory);
}

std::string PortList::titles() const {
    return cat(' ', text_cell("LINK", name_width_), text_cell("STATE", kStateWidth),
               number_cell("TX Gb/s", kRateWidth), text_cell("", bar_width_),
               number_cell("RX Gb/s", kRateWidth), text_cell("", bar_width_),
               text_cell("HISTORY", history_width_), number_cell("ERRORS", kCountWidth),
               number_cell("CONGEST", kCountWidth));
}

// Full is the line rate, or the port's own peak if it states none.
std::string PortList::bar(std::optional<double> bytes_per_second, const TopPort& port) const {
    constexpr std::array<std::string_view, kLevels> kParts{"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"};
    const size_t per_column = unicode_ ? kLevels : 1;
    const size_t steps =
        steps_of(in_gbps(bytes_per_second.value_or(0)), port.info.rate_gbps.value_or(in_gbps(peak_of(port))),
                 bar_width_ * per_column);
    std::string text;
    for (size_t i = 0; i < steps / per_column; ++i) text += unicode_ ? "█" : "#";
    return text_cell(cat(text, kParts.at(steps % per_column)), bar_width_);
}

// Full is the port's own peak, so that the shape shows at any load.
std::string PortList::history(const TopPort& port) const {
    const double peak = peak_of(port);
    std::string text;
    for (size_t i = port.history.size() - std::min(port.history.size(), history_width_);
         i < port.history.size(); ++i)
        text += level_text(port.history[i].value_or(0), peak, unicode_);
    return text_cell(text, history_width_, Align::kRight);
}

Line PortList::line(const TopPort& port, bool selected) const {
    static const Difference kNothingYet;
    const Difference& moved = port.change ? port.change->difference : kNothingYet;
    const std::optional<Amount> errors = port.change ? port.change->errors() : std::nullopt;
    const std::optional<Amount> congestion = total_congestion_events(moved);
    const bool is_rising = errors && errors->delta > 0;
    const bool has_risen = port.errors_since_start.is_news();
    const Style alarm = is_rising ? Style::kAlarm : has_risen ? Style::kWarning : Style::kPlain;
    const auto rate = [&](Role role) {
        return number_cell(rate_text(moved, total_of(moved, role), gbps_text), kRateWidth);
    };

    // The marks say without colour what the colours say.
    return {
        {cat(selected ? '>' : ' ', text_cell(port.name, name_width_)), selected ? Style::kHeading : alarm},
        {text_cell(port.failure.empty() ? port.info.state.value_or(std::string(kAbsent)) : "FAILS",
                   kStateWidth),
         port.failure.empty() ? Style::kPlain : Style::kAlarm},
        {rate(Role::kTxBytes)},
        {bar(rate_of(moved, Role::kTxBytes), port), Style::kSent},
        {rate(Role::kRxBytes)},
        {bar(rate_of(moved, Role::kRxBytes), port), Style::kReceived},
        {history(port)},
        {number_cell(cat(is_rising ? "!" : "", short_amount_text(errors)), kCountWidth), alarm},
        {number_cell(short_amount_text(congestion), kCountWidth),
         congestion && congestion->delta > 0 ? Style::kWarning : Style::kPlain}};
}

Pane counter_pane(const TopPort& port, const Canvas& canvas) {
    const PortFacts& info = port.info;
    Pane pane{cat(port.name, "  ", info.link_layer.value_or(""),
                  info.rate_gbps ? cat("  ", compact(*info.rate_gbps), " Gb/s") : ""),
              "",
              {}};
    if (!port.failure.empty()) pane.lines.push_back({{' ' + printable(port.failure), Style::kAlarm}});
    if (!port.change) return pane;

    std::vector<const Change*> moved;
    size_t name_width = std::size("COUNTER");
    for (const Change& change : port.change->difference.changes) {
        if (!port.since_start.contains(change.name)) continue;
        moved.push_back(&change);
        name_width = std::max(name_width, change.name.size());
    }
    std::ranges::stable_sort(moved, std::greater{}, [](const Change* change) { return change->kind(); });
    pane.titles = cat(' ', text_cell("COUNTER", name_width), number_cell("PER SEC", kRateWidth),
                      number_cell("TOTAL", kCountWidth), " MEANING");

    const size_t indent = columns_of(pane.titles) - std::string_view("MEANING").size();
    const size_t meaning_width = std::max<size_t>(canvas.width - std::min(canvas.width, indent), 20);
    for (const Change* change : moved) {
        std::string start =
            cat(' ', text_cell(change->name, name_width),
                number_cell(rate_text(port.change->difference, change->amount), kRateWidth),
                number_cell(short_amount_text(port.since_start.at(change->name)), kCountWidth), ' ');
        for (std::string& part :
             wrap(change->row != nullptr ? change->row->meaning : "Not in the catalogue.", meaning_width)) {
            pane.lines.push_back(
                {{std::exchange(start, std::string(indent, ' ')), style_of(*change)}, {std::move(part)}});
        }
    }
    if (!port.change->unreadable.empty())
        pane.lines.push_back(
            {{printable(" unreadable: " + join(port.change->unreadable, ", ")), Style::kWarning}});
    if (pane.lines.empty()) pane.lines.push_back({{" No counter has moved yet."}});
    return pane;
}

Pane table_pane(std::string title, std::string_view table) {
    Pane pane{std::move(title), "", {}};
    for (size_t end = 0; (end = table.find('\n')) != std::string_view::npos; table.remove_prefix(end + 1)) {
        std::string line = cat(' ', table.substr(0, end));
        if (pane.titles.empty()) {
            pane.titles = std::move(line);
        } else {
            pane.lines.push_back({{std::move(line)}});
        }
    }
    return pane;
}

}  // namespace rdmastat::output
