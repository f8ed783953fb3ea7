#include "counters/odometer.h"

#include <algorithm>
#include <set>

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

Difference Odometer::advance(Readings& readings, Nanoseconds uptime) {
    for (Reading& unseen : only_in(readings, last_)) {
        unseen.value = 0;
        last_.push_back(std::move(unseen));
    }
    Difference moved = difference(last_, readings, in_seconds(uptime - uptime_));
    for (const Change& change : moved.changes) {
        if (change.amount.movement == Movement::kReset) carried_.erase(change.name);
        if (change.lost_in_wrap > 0) carried_[change.name] += change.lost_in_wrap;
    }

    const Readings missing = only_in(last_, readings);
    last_ = readings;
    last_.insert(last_.end(), missing.begin(), missing.end());
    if (missing.empty()) uptime_ = uptime;
    for (Reading& reading : readings) {
        if (const auto found = carried_.find(reading.name); found != carried_.end())
            reading.value += found->second;
    }
    return moved;
}

}  // namespace rdmastat
