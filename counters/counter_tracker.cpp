#include "counters/counter_tracker.h"

#include <algorithm>
#include <set>

#include "counters/totals.h"

namespace rdmastat {
namespace {

// Those of `from` whose names `other` lacks.
Readings only_in(const Readings& from, const Readings& other) {
    if (std::ranges::equal(from, other, {}, &Reading::name, &Reading::name)) return {};
    std::set<std::string_view> names;
    for (const Reading& reading : other) names.insert(reading.name);
    Readings rest;
    std::ranges::copy_if(from, std::back_inserter(rest),
                         [&](const Reading& reading) { return !names.contains(reading.name); });
    return rest;
}

}  // namespace

void CounterTracker::advance(Readings& readings, Nanoseconds uptime, Continuity continuity) {
    if (continuity == Continuity::kRestarted) dormant_.clear();
    for (const Reading& gone : only_in(last_, readings)) dormant_[gone.name] = {gone, uptime_};

    const bool is_first = last_.empty() && dormant_.empty();
    std::map<std::string, Nanoseconds> returned;  // With when they were last seen.
    std::set<std::string> unknown;
    Nanoseconds earliest = uptime_;
    for (Reading& fresh : only_in(readings, last_)) {
        if (auto known = dormant_.extract(fresh.name)) {
            returned[fresh.name] = known.mapped().second;
            last_.push_back(std::move(known.mapped().first));
            earliest = std::min(earliest, known.mapped().second);
        } else {
            if (!is_first) unknown.insert(fresh.name);
            if (is_error(fresh.kind())) errors_.try_emplace(fresh.kind());
            fresh.value = 0;
            last_.push_back(std::move(fresh));
        }
    }
    // Whether a wrap is plausible depends on the longest time that a counter has had.
    step_ = difference(last_, readings, in_seconds(uptime - earliest), continuity);
    step_.seconds = in_seconds(uptime - uptime_);
    const auto list_news = [&] {
        news_.clear();
        for (uint32_t i = 0; i < step_.changes.size(); ++i) {
            if (step_.changes[i].amount.is_news()) news_.push_back(i);
        }
    };
    list_news();
    add_up();
    for (Change& change : step_.changes) {
        if (returned.contains(change.name)) {
            change.amount += {0, Movement::kCaughtUp};
            if (expects_hw_gaps_) change.own_seconds = in_seconds(uptime - returned[change.name]);
        } else if (start_ == Start::kAtFirstSight && (is_first || unknown.contains(change.name))) {
            change.amount = {0, Movement::kMissing};
        } else if (moves_in_steps(change) && change.amount.is_exact()) {
            change.amount.steady_rate = meters_[change.name].advance(change.amount.delta, step_.seconds);
        }
    }
    if (expects_hw_gaps_) {
        std::erase_if(step_.changes, [](const Change& change) {
            return change.source == Source::kHw && change.amount.movement == Movement::kMissing;
        });
        list_news();
    }
    ++layout_;
    places_.clear();

    last_ = readings;
    uptime_ = uptime;
    for (Reading& reading : readings) {
        if (const auto found = carried_.find(reading.name); found != carried_.end())
            reading.value += found->second;
    }
}

// Rises are taken as they are. Only a fall or a full counter needs the whole of difference().
void CounterTracker::advance(Readings& readings, std::span<const CounterMove> moves, Nanoseconds uptime) {
    constexpr uint32_t kOfGauge = UINT32_MAX;
    const auto is_plain = [&](const CounterMove& move) {
        const Reading& last = last_[move.position];
        return places_[move.position] == kOfGauge ||
               (move.value >= last.value && move.value != last.maximum());
    };
    if (places_.empty() || !std::ranges::all_of(moves, is_plain)) {
        readings = last_;
        for (const CounterMove& move : moves) readings[move.position].value = move.value;
        advance(readings, uptime);
        uint32_t next = 0;
        for (const Reading& reading : readings)
            places_.push_back(reading.kind() == Kind::kGauge ? kOfGauge : next++);
        return;
    }
    std::erase_if(news_, [&](uint32_t place) {
        Change& change = step_.changes[place];
        const bool is_full = change.amount.movement == Movement::kSaturated;
        change.amount = {0, is_full ? Movement::kSaturated : Movement::kCounted};
        change.lost_in_wrap = 0;
        return !is_full;
    });
    for (const CounterMove& move : moves) {
        const uint64_t rise = move.value - std::exchange(last_[move.position].value, move.value);
        readings[move.position].value += rise;
        const uint32_t place = places_[move.position];
        if (place == kOfGauge || rise == 0) continue;
        if (!step_.changes[place].amount.is_news()) news_.push_back(place);
        step_.changes[place].amount.delta += rise;
    }
    step_.seconds = in_seconds(uptime - std::exchange(uptime_, uptime));
    add_up();
}

void CounterTracker::add_up() {
    bool was_reset = false;
    for (const uint32_t place : news_) {
        const Change& change = step_.changes[place];
        if (change.amount.movement == Movement::kReset) carried_.erase(change.name);
        if (change.lost_in_wrap > 0) carried_[change.name] += change.lost_in_wrap;
        if (!is_error(change.kind())) continue;
        errors_[change.kind()] += is_echo(change, step_) ? 0 : change.amount.delta;
        was_reset |= change.amount.movement == Movement::kReset;
    }
    if (was_reset) ++error_resets_;
}

}  // namespace rdmastat
