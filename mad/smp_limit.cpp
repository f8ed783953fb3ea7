#include "mad/smp_limit.h"

#include <algorithm>

namespace rdmastat::mad {

// For how long an SMP may be in some queue.
Nanoseconds SmpLimit::stay() const {
    constexpr Nanoseconds kShortest = std::chrono::milliseconds(20);
    return std::min(std::max(4 * slowest_, kShortest), longest_stay_);
}

std::optional<Nanoseconds> SmpLimit::next_chance(bool alone) const {
    if (sent_.size() >= most_) return std::nullopt;
    const size_t window = alone || sent_.contains(lone_) ? 1 : window_;
    if (sent_.size() < window) return Nanoseconds::min();
    return std::next(sent_.rbegin(), static_cast<ptrdiff_t>(window - 1))->second + stay();
}

void SmpLimit::note_sent(uint64_t id, Nanoseconds now, bool alone) {
    sent_.emplace(latest_ = id, now);
    lone_ = alone ? id : 0;
}

void SmpLimit::note_answered(uint64_t id, Nanoseconds round_trip) {
    sent_.erase(id);
    slowest_ = std::max(slowest_, round_trip);
    if (window_ == most_ || ++answers_ < answers_for_growth_) return;
    ++window_;
    answers_ = 0;
}

// Those that were sent together are one sign of too many. Each sign makes the next attempt to grow wait
// longer.
void SmpLimit::note_lost(uint64_t id) {
    constexpr size_t kSlowestGrowth = 256;
    sent_.erase(id);
    if (id <= latest_at_loss_) return;
    latest_at_loss_ = latest_;
    window_ = std::max<size_t>(window_ / 2, 1);
    answers_for_growth_ = std::min(2 * answers_for_growth_, kSlowestGrowth);
    answers_ = 0;
}

}  // namespace rdmastat::mad
