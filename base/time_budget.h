#pragma once

#include <algorithm>
#include <optional>

#include "base/clock.h"

namespace rdmastat {

// Keeps work that comes again and again within a share of the time. The time is saved up before it is spent,
// so the share holds from the start, and not only in the long run.
class TimeBudget {
public:
    // `advance` may be spent at once. Nothing above it is saved for later, unless one turn needs more.
    TimeBudget(double share, Nanoseconds advance)
        : share_(share), advance_(in_seconds(advance)), saved_(advance_) {}

    // What would fit once a second is always allowed: whoever asks more often has chosen to.
    bool allows(Nanoseconds cost, Nanoseconds now) {
        if (last_)
            saved_ =
                std::min(saved_ + in_seconds(now - *last_) * share_, std::max(advance_, in_seconds(cost)));
        last_ = now;
        return in_seconds(cost) <= std::max(saved_, share_);
    }

    void spend(Nanoseconds cost) {
        if (in_seconds(cost) > share_) saved_ -= in_seconds(cost);
    }

    // The seconds between two turns of this cost.
    double period_of(Nanoseconds cost) const { return in_seconds(cost) / share_; }

private:
    double share_;
    double advance_;
    double saved_;
    std::optional<Nanoseconds> last_;
};

}  // namespace rdmastat
