#pragma once

#include <functional>
#include <map>
#include <string_view>
#include <vector>

#include "counters/comparison.h"
#include "counters/set_change.h"
#include "output/format.h"
#include "output/stream.h"
#include "output/table.h"

namespace rdmastat::output {

// Writes interval after interval, as a table, JSON Lines or CSV, and flushes each.
class WatchPrinter {
public:
    enum class Layout {
        kTraffic,   // A line for each port.
        kCounters,  // A line for each counter of each port.
        kSets,      // A line for each counter of each counter set.
    };

    struct Style {
        Layout layout = Layout::kTraffic;
        bool fractional_times = false;
        size_t link_width = 0;  // Of the longest name at the start.

        // Which counters get a line. Without it, all do in CSV, and those that moved in a table.
        std::function<bool(std::string_view)> shows = nullptr;
    };

    WatchPrinter(Stream& stream, const Format& format, Style style);

    void add(const PortChange& change);
    void add(const SetChange& change);
    void end_interval();

private:
    Row start_row(const PortChange& change) const;
    void add_traffic(const PortChange& change);
    std::string notes_on(const PortChange& change);
    std::string notes_on_link(const PortChange& change);
    void add_counters(const Row& start, const PortChange& port);

    Stream& stream_;
    Format format_;
    Style style_;
    Table table_;
    std::vector<std::string> notes_;                    // What stands below each row of this interval.
    std::map<std::string, std::string> lasting_notes_;  // By link, as last written.
    std::map<std::string, std::string> places_;         // Likewise.
    std::string titles_;                                // As last written.
    size_t lines_since_titles_ = 0;
};

}  // namespace rdmastat::output
