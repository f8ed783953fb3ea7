#include "counters/odometer.h"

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

Difference Odometer::advance(Readings& readings, Nanoseconds uptime, Continuity continuity) {
    if (continuity == Continuity::kRestarted) dormant_.clear();
    for (const Reading& gone : only_in(last_, readings)) dormant_[gone.name] = {gone, uptime_};

    std::set<std::string> returned;
    Nanoseconds earliest = uptime_;
    for (Reading& fresh : only_in(readings, last_)) {
        if (auto known = dormant_.extract(fresh.name)) {
            returned.insert(fresh.name);
            last_.push_back(std::move(known.mapped().first));
            earliest = std::min(earliest, known.mapped().second);
        } else if (start_ == Start::kAtZero) {
            fresh.value = 0;
            last_.push_back(std::move(fresh));
        }
    }
    // Whether a wrap is plausible depends on the longest time that a counter has had.
    Difference moved = difference(last_, readings, in_seconds(uptime - earliest), continuity);
    moved.seconds = in_seconds(uptime - uptime_);
    for (Change& change : moved.changes) {
        if (returned.contains(change.name)) change.amount += {0, Movement::kCaughtUp};
        if (moves_in_steps(change) && change.amount.is_exact() && !returned.contains(change.name))
            change.amount.steady_rate = meters_[change.name].advance(change.amount.delta, moved.seconds);
    }
    add_up(moved);

    last_ = readings;
    uptime_ = uptime;
    for (Reading& reading : readings) {
        if (const auto found = carried_.find(reading.name); found != carried_.end())
            reading.value += found->second;
    }
    return moved;
}

void Odometer::add_up(const Difference& moved) {
    bool was_reset = false;
    for (const Change& change : moved.changes) {
        if (change.amount.movement == Movement::kReset) carried_.erase(change.name);
        if (change.lost_in_wrap > 0) carried_[change.name] += change.lost_in_wrap;
        if (!is_error(change.kind())) continue;
        errors_[change.kind()] += is_echo(change, moved) ? 0 : change.amount.delta;
        was_reset |= change.amount.movement == Movement::kReset;
    }
    if (was_reset) ++error_resets_;
}

}  // namespace rdmastat
