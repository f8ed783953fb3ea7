#include "health/history/pace.h"

#include <algorithm>

#include "base/quantile.h"
#include "health/history/limits.h"

namespace rdmastat::history {
namespace {

double pause_level_of(const Series& gbps, const Grid& grid) {
    return kPause * best_of(gbps, grid.slots_in(kMinute)).value_or(0);
}

bool is_saving(Slots pause, const Series& gbps, const Series& aside, double pause_level) {
    constexpr double kTimesUsual = 3;
    constexpr double kLeastGbps = 1;
    std::vector<double> inside;
    std::vector<double> outside;
    for (Slot slot = gbps.first; slot < gbps.slots().past; ++slot) {
        if (!is_known(aside.at(slot))) continue;
        if (slot >= pause.first && slot < pause.past) inside.push_back(aside.at(slot));
        if (gbps.at(slot) > pause_level) outside.push_back(aside.at(slot));
    }
    return median_of(inside) > std::max(kLeastGbps, kTimesUsual * median_of(outside));
}

}  // namespace

Slots active_part_of(const Series& gbps, const Grid& grid) {
    const double level = pause_level_of(gbps, grid);
    const auto all = stretches_in(gbps.slots(), grid.size, [&](Slot slot) { return gbps.at(slot) > level; });
    return all.empty() ? Slots{gbps.first, gbps.first} : all.front();
}

std::vector<Pause> pauses_in(const Series& gbps, const Series& aside, const Grid& grid) {
    const double level = pause_level_of(gbps, grid);
    const Slots active = active_part_of(gbps, grid);
    if (active.size() == 0) return {};
    const std::vector<Slots> quiet =
        stretches_in({active.first, gbps.slots().past}, 0, [&](Slot slot) { return gbps.at(slot) <= level; });
    std::vector<Slot> lengths;
    lengths.reserve(quiet.size());
    for (const Slots& slots : quiet) lengths.push_back(slots.first < active.past ? slots.size() : 0);
    std::vector<Pause> pauses;
    for (size_t i = 0; i < quiet.size(); ++i) {
        const Slots pause = quiet[i];
        const bool is_last = pause.first >= active.past;
        // The gaps between a job's steps belong to its work: a straggler makes them longer.
        const auto is_like_and_near = [&](size_t other) {
            return other < quiet.size() && 2 * quiet[other].size() >= pause.size() &&
                   std::max(quiet[other].first - pause.past, pause.first - quiet[other].past) <=
                       2 * pause.size();
        };
        if (!is_last && (pause.size() < 2 || (i > 0 && is_like_and_near(i - 1)) || is_like_and_near(i + 1)))
            continue;
        const auto as_long = std::ranges::count_if(lengths, [&](Slot length) {
            return 3 * length >= 2 * pause.size() && (is_last || 2 * length <= 3 * pause.size());
        });
        const bool is_planned = as_long > (is_last ? 0 : 1) || is_saving(pause, gbps, aside, level);
        pauses.push_back(
            {pause, is_planned, !is_planned && grid.period_of(pause).seconds() >= kShortestStall});
    }
    return pauses;
}

Series at_work(Series gbps, Slots active, const std::vector<Pause>& pauses) {
    const auto leave_out = [&](Slots slots) {
        for (Slot slot = std::max(slots.first - 1, gbps.first);
             slot <= std::min(slots.past, gbps.slots().past - 1); ++slot)
            gbps[slot] = kNotKnown;
    };
    if (active.first > gbps.first) leave_out({gbps.first, active.first});
    for (const Pause& pause : pauses) leave_out(pause.slots);
    return gbps;
}

// It adds up what is lacking, and does not look for single slots under the limit, since the traffic of a slot
// depends on how many of the job's steps fall into it.
std::vector<Slowdown> slowdowns_in(const Series& gbps, double share, const Grid& grid) {
    const double best = best_of(gbps, grid.slots_in(kUsualSpan)).value_or(0);
    std::vector<Slowdown> found;
    Series rest = gbps;
    for (Slot first = gbps.first; first < gbps.slots().past; ++first) {
        if (!(gbps.at(first) < share * best)) continue;
        double lacking = 0;
        double most = 0;
        Slot last = first;
        for (Slot slot = first, since = 0; slot < gbps.slots().past && since <= grid.slots_in(kUsualSpan);
             ++slot) {
            if (!is_known(gbps.at(slot))) continue;
            ++since;
            if ((lacking += share * best - gbps.at(slot)) <= 0) break;
            if (lacking > most) most = lacking, last = slot, since = 0;
        }
        const Slots slots{first, last + 1};
        const Mean inside = Mean().add(gbps, slots);
        first = last;
        if (inside.count() < std::max<Slot>(2, grid.slots_in(kShortestSlowdown))) continue;
        found.push_back({slots, *inside.value()});
        for (Slot slot = slots.first; slot < slots.past; ++slot) rest[slot] = kNotKnown;
    }
    const double usual = found.empty() ? 0 : mean_of(rest, rest.slots()).value_or(best);
    for (Slowdown& slowdown : found) slowdown.share /= usual;
    std::erase_if(found, [&](const Slowdown& slowdown) { return !(slowdown.share < share); });
    return found;
}

std::optional<double> share_during(const Periods& times, const Series& gbps, const Grid& grid) {
    const Slot least = grid.slots_in(kMinute);
    const Slot span = std::max<Slot>(2, grid.slots_in(kUsualSpan));
    Mean inside;
    Mean outside;
    Slot next = grid.slots_of(times.front()).first - span;
    for (const Period time : times) {
        const Slots slots = grid.slots_of(time);
        outside.add(gbps, {next, slots.first - 1});
        inside.add(gbps, slots);
        next = slots.past + 1;
    }
    if (outside.count() < least) outside.add(gbps, {next, next + span});
    if (inside.count() < least || outside.count() < least || outside.value() <= 0.0) return std::nullopt;
    return *inside.value() / *outside.value();
}

}  // namespace rdmastat::history
