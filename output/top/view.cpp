#include "output/top/view.h"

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

constexpr std::array<std::string_view, 5> kOrderNames{"name", "sent", "received", "errors", "congestion"};

Line host_keys_line(const Canvas& canvas, bool zoomed, TopView::Detail detail) {
    const KeyHelp keys[] = {
        {"q", "quit"},
        {canvas.unicode ? "↑↓" : "j/k", zoomed ? "scroll" : "select"},
        {"s", "sort"},
        {"r", "reverse"},
        {"p", detail == TopView::Detail::kProcesses ? "counters" : "processes"},
        {"c", detail == TopView::Detail::kQps ? "counters" : "QPs"},
        {"Enter", zoomed ? "back" : "zoom"},
        {"?", "keys"},
    };
    return keys_line(keys);
}

Screen host_keys_screen(const Canvas& canvas) {
    constexpr KeyHelp kKeys[] = {
        {"Up Down, k j", "Select a port, or scroll when zoomed"},
        {"PgUp PgDn, Space", "Move by a page"},
        {"Home End, g G", "Go to the first or the last"},
        {"Enter", "Zoom in on the selected port, and back"},
        {"s", "Sort by name, sent, received, errors or congestion"},
        {"r", "Reverse the order"},
        {"p", "Show the port's processes, or its counters again"},
        {"c", "Show the port's connections (QPs), the worst first"},
        {"Ctrl-L", "Draw the screen anew"},
        {"q", "Quit"},
    };
    return keys_screen(kKeys, canvas);
}

}  // namespace

void TopView::press(Key key) {
    ptrdiff_t& position = zoomed_ ? first_pane_line_ : pending_move_;
    const auto is = [&](char letter) { return key == static_cast<Key>(letter); };
    if (is('q') || is('Q')) quit_ = true;
    // A window that is resized sends kOther.
    if (key == Key::kOther || std::exchange(shows_keys_, false)) return;
    position += move_of(key, page_);
    if (is('?')) shows_keys_ = true;
    if (is('r')) reversed_ = !reversed_;
    if (is('s')) order_ = static_cast<Order>((static_cast<size_t>(order_) + 1) % kOrderNames.size());
    const auto toggle = [&](Detail detail) { detail_ = detail_ == detail ? Detail::kCounters : detail; };
    if (is('p')) toggle(Detail::kProcesses);
    if (is('c')) toggle(Detail::kQps);
    if (is('\n')) zoomed_ = !zoomed_;
    // Whoever sorts wants to see the top of the list.
    if (is('r') || is('s')) pending_move_ = -kAllTheWay;
}

void TopView::follow_rename(const std::string& from, const std::string& to) {
    if (selected_ == from) selected_ = to;
}

std::vector<const TopPort*> TopView::sorted(const TopModel& model) const {
    const auto weight_of = [&](const TopPort& port) -> double {
        if (order_ == Order::kErrors) return static_cast<double>(port.errors_since_start.delta);
        if (order_ == Order::kName || !port.change) return -1;
        const Difference& moved = port.change->difference;
        if (order_ == Order::kCongestion)
            return static_cast<double>(total_congestion_events(moved).value_or(Amount{}).delta);
        return rate_of(moved, order_ == Order::kSent ? Role::kTxBytes : Role::kRxBytes).value_or(-1);
    };
    std::vector<std::pair<double, const TopPort*>> weighed;
    for (const TopPort& port : model.ports) weighed.emplace_back(weight_of(port), &port);
    std::ranges::sort(weighed, [](const auto& a, const auto& b) {
        return a.first != b.first ? a.first > b.first : is_naturally_before(a.second->name, b.second->name);
    });
    if (reversed_) std::ranges::reverse(weighed);
    std::vector<const TopPort*> ports(weighed.size());
    std::ranges::transform(weighed, ports.begin(), [](const auto& entry) { return entry.second; });
    return ports;
}

size_t TopView::settle_selection(const std::vector<const TopPort*>& ports) {
    const auto found = std::ranges::find(ports, selected_, &TopPort::name);
    const ptrdiff_t from = found == ports.end() ? 0 : found - ports.begin();
    const auto index = static_cast<size_t>(
        std::clamp<ptrdiff_t>(from + std::exchange(pending_move_, 0), 0, std::ssize(ports) - 1));
    selected_ = ports[index]->name;
    return index;
}

const std::string& TopView::selection_in(const TopModel& model) {
    if (!model.ports.empty()) settle_selection(sorted(model));
    return selected_;
}

void TopView::draw_pane(const Pane& pane, size_t height, const Canvas& canvas, Screen& screen) {
    if (height < 3) return;
    const auto room = static_cast<ptrdiff_t>(height - 2);
    first_pane_line_ = zoomed_ ? std::clamp<ptrdiff_t>(first_pane_line_, 0,
                                                       std::max<ptrdiff_t>(std::ssize(pane.lines) - room, 0))
                               : 0;
    const ptrdiff_t end = std::min(first_pane_line_ + room, std::ssize(pane.lines));
    const auto hidden = static_cast<size_t>(std::ssize(pane.lines) - end);
    screen.push_back(
        heading(cat(' ', pane.title,
                    hidden > 0 ? cat("  (", plural(hidden, "more line"), zoomed_ ? ")" : ": Enter)") : ""),
                canvas));
    screen.push_back({{pane.titles, Style::kStrong}});
    screen.insert(screen.end(), pane.lines.begin() + first_pane_line_, pane.lines.begin() + end);
}

Screen TopView::draw(const TopModel& model, const Canvas& canvas) {
    constexpr size_t kFixedLines = 4;  // The summary, the titles, the news and the keys.
    if (canvas.height <= kFixedLines) return {{{"The window is too small. q quits."}}};
    if (shows_keys_) return host_keys_screen(canvas);
    const size_t room = canvas.height - kFixedLines;
    const std::vector<const TopPort*> ports = sorted(model);
    const PortList list(model.ports, canvas);
    Screen screen(1);
    screen.push_back(heading(list.titles(), canvas));

    size_t rows = 0;
    if (ports.empty()) {
        screen.push_back({{" There are no RDMA devices now."}});
    } else {
        const size_t selected = settle_selection(ports);
        rows = zoomed_ ? 1 : std::min(ports.size(), room < 8 ? room : room * 3 / 5);
        page_ = static_cast<ptrdiff_t>(zoomed_ ? room / 2 : rows);
        first_row_ = scrolled_to(selected, first_row_, rows, ports.size());
        for (size_t i = first_row_; i < first_row_ + rows; ++i)
            screen.push_back(list.line(*ports[i], i == selected));
        draw_pane(
            detail_ == Detail::kCounters
                ? counter_pane(*ports[selected], canvas)
                : table_pane(cat(ports[selected]->name, detail_ == Detail::kQps ? "  QPs" : "  processes"),
                             model.processes),
            room - rows, canvas, screen);
    }

    const std::string shown = rows < ports.size() ? cat(first_row_ + 1, '-', first_row_ + rows, " of ") : "";
    screen.front() = {
        {" rdmastat ", Style::kStrong},
        {printable(cat(model.origin.host, "  ", clock_text(model.origin.time), "  ", shown,
                       plural(ports.size(), "port"), " by ", kOrderNames.at(static_cast<size_t>(order_)),
                       reversed_ ? ", reversed" : ""))}};
    screen.resize(canvas.height - 2);
    screen.push_back({{' ' + printable(model.news), Style::kWarning}});
    screen.push_back(host_keys_line(canvas, zoomed_, detail_));
    return screen;
}

}  // namespace rdmastat::output
