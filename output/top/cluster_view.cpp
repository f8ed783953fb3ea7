#include "output/top/cluster_view.h"

#include <algorithm>
#include <utility>

#include "base/printable.h"
#include "base/text.h"
#include "output/host/report.h"
#include "output/host/timeline.h"
#include "output/numbers.h"
#include "output/top/widgets.h"

namespace rdmastat::output {
namespace {

using history::ClusterAtInstant;
using history::HostAtInstant;

Screen cluster_keys_screen(const Canvas& canvas) {
    const KeyHelp keys[] = {
        {"Up Down, k j", "Select a host, or scroll the causes"},
        {"PgUp PgDn, Space", "Move by a page"},
        {"Home End, g G", "Go to the first or the last"},
        {"Enter, Esc", "Open the selected host, and come back"},
        {"t e c", "Show traffic, errors or congestion"},
        {"s", "Sort by name, or the worst first"},
        {"Tab", "Give the causes the whole screen, and back"},
        {"b n, B N", "Go back or forwards in time, by 1 step or by 30"},
        {"l", "Go to the end, and follow the files"},
        {"q", "Quit"},
        {"", ""},
        {"CAUSE and !", "A current cause lies on this host, and on this port"},
        {"hurt", "It suffers from a cause that lies elsewhere"},
        {"SILENT", "Its samples are overdue"},
        {"-", "Not known"},
        {"x", "Down, in a narrow cell"},
    };
    return keys_screen(keys, canvas);
}

// Wrapped under its own indent.
void add_text(std::string_view text, Style style, const Canvas& canvas, Screen& lines) {
    constexpr size_t kNarrowest = 20;
    constexpr size_t kHanging = 9;
    std::string indent(1 + text.find_first_not_of(' '), ' ');
    for (text = trim(text); !text.empty(); indent.assign(kHanging, ' ')) {
        std::string_view part =
            clip(text, std::max(canvas.width, indent.size() + kNarrowest) - indent.size());
        if (part.size() < text.size()) part = part.substr(0, text.substr(0, part.size() + 1).rfind(' '));
        lines.push_back({{cat(indent, part), style}});
        text = trim(text.substr(part.size()));
    }
}

// The entries of `report`, those of this time first. The others are cut to their first sentence.
Screen cause_lines(const history::Report& report, const ClusterAtInstant& now, bool in_full,
                   const Canvas& canvas) {
    const Timeline timeline(report.cluster().covered);
    Screen lines;
    Screen others;
    for (const history::Incident& incident : report.incidents()) {
        if (incident.event.finding.known != nullptr && !in_full) continue;
        const bool is_current = now.is_current(incident);
        Style style = !is_current || incident.severity() == Severity::kNote ? Style::kPlain
                      : incident.severity() == Severity::kCritical          ? Style::kAlarm
                                                                            : Style::kWarning;
        const std::string entry = report_entry(incident, timeline, false, false);
        for (size_t start = 0, end = 0; (end = entry.find('\n', start)) != std::string::npos;
             start = end + 1) {
            add_text(std::string_view(entry).substr(start, end - start), std::exchange(style, Style::kPlain),
                     canvas, is_current ? lines : others);
            if (!is_current && !in_full) break;
        }
    }
    if (others.empty()) return lines;
    lines.push_back(
        {{lines.empty() ? " Nothing at this time. At others:" : " At other times:", Style::kStrong}});
    lines.insert(lines.end(), others.begin(), others.end());
    return lines;
}

Line summary_line(const ClusterModel& model, const ClusterAtInstant& now, std::string_view shown) {
    const auto silent = static_cast<size_t>(
        std::ranges::count_if(now.hosts(), [](const HostAtInstant& host) { return !host.slots; }));
    const LocalTime local = local_time(model.instant.time);
    return {{" rdmastat ", Style::kStrong},
            {cat(local.day, ' ', local.clock, model.instant.is_live ? " live" : " paused", "  ", shown)},
            {silent > 0 ? cat("  ", silent, " silent") : "", Style::kWarning}};
}

}  // namespace

void ClusterView::press(Key key) {
    if (key == Key{'q'} || key == Key{'Q'}) quit_ = true;
    // A window that is resized sends kOther.
    if (key == Key::kOther || std::exchange(shows_keys_, false)) return;
    (shows_all_causes_ ? first_cause_line_ : pending_move_) += move_of(key, page_);
    if (key == Key{'?'}) shows_keys_ = true;
    if (key == Key{'\t'}) shows_all_causes_ = !shows_all_causes_;
    if (key == Key{'s'}) by_name_ = !by_name_;
    if (key == Key{'t'}) measure_ = Measure::kTraffic;
    if (key == Key{'e'}) measure_ = Measure::kErrors;
    if (key == Key{'c'}) measure_ = Measure::kCongestion;
}

ClusterView::Hosts ClusterView::sorted(const HostGrid& grid) const {
    Hosts hosts = grid.worst_first();
    if (by_name_)
        std::ranges::sort(hosts, is_naturally_before,
                          [](const HostAtInstant* host) -> const std::string& { return host->host->host; });
    return hosts;
}

size_t ClusterView::settle_selection(const Hosts& hosts) {
    const auto found =
        std::ranges::find_if(hosts, [&](const HostAtInstant* host) { return host->host->host == selected_; });
    const ptrdiff_t from = found == hosts.end() ? 0 : found - hosts.begin();
    const auto index =
        static_cast<size_t>(std::clamp<ptrdiff_t>(from + pending_move_, 0, std::ssize(hosts) - 1));
    if (std::exchange(pending_move_, 0) != 0) selected_ = index > 0 ? hosts[index]->host->host : "";
    return index;
}

const history::HostSummary& ClusterView::selection_in(const ClusterModel& model) {
    const ClusterAtInstant now(model.report, model.instant);
    const Hosts hosts = sorted(HostGrid(model.report.cluster(), now, measure_, {}));
    return *hosts[settle_selection(hosts)]->host;
}

Screen ClusterView::draw(const ClusterModel& model, const Canvas& canvas) {
    constexpr size_t kFixedLines = 5;  // The summary, the legend, the titles, the verdict and the keys.
    if (canvas.height <= kFixedLines) return {{{"The window is too small. q quits."}}};
    if (shows_keys_) return cluster_keys_screen(canvas);
    const ClusterAtInstant now(model.report, model.instant);
    const HostGrid grid(model.report.cluster(), now, measure_, canvas);
    const Hosts hosts = sorted(grid);
    const size_t selected = settle_selection(hosts);
    const Screen causes = cause_lines(model.report, now, shows_all_causes_, canvas);

    // The causes get up to two fifths, and whatever the hosts leave.
    const size_t room = canvas.height - kFixedLines;
    const size_t rows =
        shows_all_causes_ ? 1 : std::min(hosts.size(), room - std::min(causes.size(), room * 2 / 5));
    page_ = static_cast<ptrdiff_t>(shows_all_causes_ ? room / 2 : rows);
    first_row_ = scrolled_to(selected, first_row_, rows, hosts.size());
    Screen screen{summary_line(
        model, now,
        cat(rows < hosts.size() ? cat(first_row_ + 1, '-', first_row_ + rows, " of ") : "",
            plural(hosts.size(), "host"), by_name_ ? " by name" : ", worst first",
            grid.hidden_rails() > 0 ? cat(", ", plural(grid.hidden_rails(), "rail"), " cut off") : ""))};
    screen.push_back(model.news.empty()
                         ? Line{{cat(' ', grid.legend(), ", over ", duration_text(model.instant.span))}}
                         : Line{{' ' + printable(model.news), Style::kWarning}});
    screen.push_back({{padded(grid.titles(*hosts[selected]->host), canvas.width), Style::kHeading}});
    for (size_t i = first_row_; i < first_row_ + rows; ++i)
        screen.push_back(grid.line(*hosts[i], i == selected));

    screen.push_back(
        {{padded(cat(' ', trim(report_headline(model.report, false))), canvas.width), Style::kHeading}});
    const auto fitting = static_cast<ptrdiff_t>(room - rows);
    const ptrdiff_t beyond = std::max<ptrdiff_t>(std::ssize(causes) - fitting, 0);
    first_cause_line_ = shows_all_causes_ ? std::clamp<ptrdiff_t>(first_cause_line_, 0, beyond) : 0;
    screen.insert(screen.end(), causes.begin() + first_cause_line_,
                  causes.end() - (beyond - first_cause_line_));
    if (first_cause_line_ < beyond && fitting > 1)
        screen.back() = {{cat(' ', plural(static_cast<size_t>(beyond - first_cause_line_) + 1, "more line"),
                              shows_all_causes_ ? "" : ": Tab"),
                          Style::kStrong}};
    screen.resize(canvas.height - 1);
    const KeyHelp keys[] = {{"q", "quit"},       {"Enter", "host"}, {"t", "traffic"}, {"e", "errors"},
                            {"c", "congestion"}, {"b/n", "time"},   {"l", "live"},    {"?", "keys"}};
    screen.push_back(keys_line(keys));
    return screen;
}

}  // namespace rdmastat::output
