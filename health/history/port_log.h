#pragma once

#include <array>
#include <map>

#include "counters/counter_tracker.h"
#include "health/counter_rules.h"
#include "health/history/budget.h"
#include "health/history/summary.h"

namespace rdmastat::history {

// The time from one sample to the next.
struct Step {
    Period period;
    bool is_long;                               // Across a gap, or between plain snapshots.
    std::vector<std::pair<Slot, float>> parts;  // Its seconds in each slot. None across a gap.

    void divide_among(const Grid& grid);
};

// What one port has counted in a period, and when.
class PortLog {
public:
    PortLog(const CounterRules& rules, const Grid& grid, Budget::Account& account)
        : rules_(rules), grid_(grid), account_(account) {}

    void take(const CounterTracker& counters, const Step& step, std::optional<double> line_gbps,
              bool was_reloaded);

    // The same where nothing follows the counters between the times that they rise.
    void take(const Difference& moved, const Step& step, std::optional<double> line_gbps);

    // Whether the rules of counters have anything to judge.
    bool has_news() const { return !tallies_.empty(); }

    bool has_risen(const std::string& counter) const { return tallies_.contains(counter); }

    // For those rules. A counter with a limit on its rate has its worst stretch.
    Difference totals() const;

    // Fills in the series. `covered` has the seconds that were seen of each slot.
    void sum_up(const Series& covered, PortSummary& port, Budget::Account& account);

    // After that, a finding on a counter's rise as an event for each time that it rose.
    void add_events(const Finding& finding, PortSummary& port, Budget::Account& account) const;

private:
    struct Rise {
        Period when;
        double seconds;
        uint64_t count;
        bool is_spread = false;  // Its counter is read less often than the others.
    };
    struct Tally {
        Change total;
        std::vector<Rise> rises = {};
    };

    // Seconds times a rate, for each slot.
    struct Integral {
        std::vector<float> sums;
        bool is_counted = false;
    };

    void lay_out(const Difference& step);
    void add_step(const Difference& moved, std::span<const uint32_t> news, const Step& step,
                  std::optional<double> line_gbps, bool was_reloaded);
    Tally* tally_at(const Difference& step, uint32_t position);
    void make_room(Integral& integral);
    void add(Integral& integral, const Step& step, std::optional<double> rate);
    void count_errors(const Difference& moved, const Step& step);
    static Series series_of(const Integral& integral, const Series& covered);
    Series errors_in(Slots slots) const;
    double packets_in(Slots slots) const;
    double find_bursts_of_loss(Slots slots);

    const CounterRules& rules_;
    const Grid& grid_;
    Budget::Account& account_;

    std::optional<uint64_t> layout_;
    std::array<std::vector<uint32_t>, kRoleCount> by_role_;
    std::vector<std::optional<Tally*>> by_position_;  // Null for a counter that no rule judges.
    std::map<std::string, Tally> tallies_;

    double end_ = 0;
    double seconds_ = 0;
    double traffic_seconds_ = 0;
    double sent_ = 0;  // Bytes.
    double received_ = 0;
    double packets_ = 0;  // That were sent.
    Integral gbps_;
    Integral held_;
    Integral pausing_;
    Integral marked_;
    Integral errors_;                    // These are counts.
    std::vector<bool> has_raised_loss_;  // For each slot.
};

}  // namespace rdmastat::history
