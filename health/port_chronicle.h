#pragma once

#include <map>
#include <unordered_map>

#include "health/counter_rules.h"
#include "health/story.h"

namespace rdmastat {

// Sums up what one port does over many samples. `step` is from the sample before to this one.
class PortChronicle {
public:
    // Whatever the period, since its readings have new places.
    void take_whole(const PortPair& pair, bool has_rebooted, const std::optional<Period>& step);

    void take_moves(const PortSample& port, std::span<const Moment::Move> moves, double seconds, Period step);

    // For a sample in the period.
    void see(const PortSample& port, double time);
    void lose(const std::optional<Period>& step);

    const Link& link() const { return link_; }
    bool is_gone() const { return is_gone_; }
    bool was_seen() const { return was_seen_; }

    // With the load since the last call.
    Rail take_slice();

    // `states` is what `check` finds in its samples. It is merged with what led there.
    PortStory story(const CounterRules& rules, Events states) const;

private:
    size_t slot_of(const CounterKey& key);
    void add(size_t slot, const Amount& amount, Period step);
    void add(const Difference& difference, Period step);
    void tell_counters(const CounterRules& rules, Events& events) const;
    std::optional<Event> slowness() const;
    void tell_states(Events& events) const;

    Link link_;
    PortFacts info_;
    Rail rail_;
    bool was_seen_ = false;
    bool is_gone_ = false;
    std::optional<PortSample> last_good_;  // While it gives nothing.

    Difference moved_;
    std::vector<std::optional<Period>> rose_;  // For each of its changes.
    std::unordered_map<std::string, size_t> slots_;
    std::vector<size_t> slot_by_reading_;

    // What take_slice() has given so far.
    uint64_t sliced_bytes_ = 0;
    double sliced_seconds_ = 0;

    uint64_t downs_ = 0;
    std::optional<double> last_down_;
    std::optional<double> gone_at_;
    std::optional<double> reloaded_at_;
    std::map<double, Period> rates_;  // When it ran at each.
    size_t samples_down_ = 0;         // Before it was first up.
    std::optional<double> first_up_;
    std::optional<Event> unread_;
};

}  // namespace rdmastat
