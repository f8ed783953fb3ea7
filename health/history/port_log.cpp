#include "health/history/port_log.h"

#include <algorithm>
#include <numeric>
#include <span>

#include "base/quantile.h"
#include "base/text.h"
#include "counters/totals.h"
#include "health/history/limits.h"
#include "health/host/congestion.h"

namespace rdmastat::history {
namespace {

constexpr double kFewestPackets = 10'000;  // A second.

Sign sign_of_rise(const CounterKey& key) {
    switch (key.role()) {
        case Role::kFlaps: return Sign::kLinkLost;
        case Role::kCrcErrors:
        case Role::kDamage: return Sign::kDamage;
        case Role::kRetransmissions:
        case Role::kDrops: return Sign::kLoss;
        case Role::kRetriesExceeded: return Sign::kGaveUp;
        default:
            return key.kind() == Kind::kCriticalError || key.source == Source::kPci ? Sign::kFailure
                                                                                    : Sign::kOtherError;
    }
}

}  // namespace

void Step::divide_among(const Grid& grid) {
    for (Slot slot = grid.slot_at(period.from), last = grid.slot_at(period.to); slot <= last; ++slot) {
        const Period own = grid.period_of({slot, slot + 1});
        const auto seconds =
            static_cast<float>(std::min(own.to, period.to) - std::max(own.from, period.from));
        if (seconds > 0) parts.emplace_back(slot, seconds);
    }
}

void PortLog::lay_out(const Difference& step) {
    for (std::vector<uint32_t>& positions : by_role_) positions.clear();
    by_position_.assign(step.changes.size(), std::nullopt);
    for (uint32_t position = 0; position < step.changes.size(); ++position) {
        const Change& change = step.changes[position];
        if (change.role() != Role::kNone) by_role_.at(static_cast<size_t>(change.role())).push_back(position);
        errors_.is_counted = errors_.is_counted || is_error(change.kind());
        const auto known = tallies_.find(change.name);
        if (known != tallies_.end() && known->second.total.amount.movement == Movement::kMissing)
            known->second.total.amount.movement = Movement::kCounted;
    }
}

PortLog::Tally* PortLog::tally_at(const Difference& step, uint32_t position) {
    std::optional<Tally*>& tally = by_position_[position];
    if (tally) return *tally;
    const CounterKey& key = step.changes[position];
    if (!is_error(key.kind()) && limit_on_rise_of(rules_.increases, key) == nullptr)
        return *(tally = nullptr);
    const auto [entry, is_new] = tallies_.try_emplace(key.name, Tally{{key, {}}});
    if (is_new) account_.borrow(2 * (sizeof(Tally) + key.name.size()));
    return *(tally = &entry->second);
}

void PortLog::make_room(Integral& integral) {
    if (!integral.sums.empty()) return;
    account_.borrow(static_cast<size_t>(grid_.size) * sizeof(float));
    integral.sums.resize(static_cast<size_t>(grid_.size));
}

void PortLog::add(Integral& integral, const Step& step, std::optional<double> rate) {
    integral.is_counted = true;
    if (rate == 0.0) return;
    make_room(integral);
    for (const auto& [slot, seconds] : step.parts)
        integral.sums[static_cast<size_t>(slot)] += static_cast<float>(rate.value_or(kNotKnown)) * seconds;
}

// They stay whole, in the slot of their sample. Behind a full counter, none is not known to be none.
void PortLog::count_errors(const Difference& moved, const Step& step) {
    const std::optional<Amount> errors = total_errors(moved);
    if (!errors || (errors->delta == 0 && errors->movement != Movement::kSaturated)) return;
    make_room(errors_);
    float& sum = errors_.sums[static_cast<size_t>(grid_.slot_up_to(step.period.to))];
    const float count = (is_known(sum) ? sum : 0) + static_cast<float>(errors->delta);
    sum = count > 0 ? count : kNotKnown;
}

void PortLog::take(const CounterTracker& counters, const Step& step, std::optional<double> line_gbps,
                   bool was_reloaded) {
    if (std::exchange(layout_, counters.layout()) != counters.layout()) lay_out(counters.step());
    add_step(counters.step(), counters.news(), step, line_gbps, was_reloaded);
}

void PortLog::take(const Difference& moved, const Step& step, std::optional<double> line_gbps) {
    std::vector<uint32_t> all(moved.changes.size());
    std::iota(all.begin(), all.end(), 0U);
    lay_out(moved);
    add_step(moved, all, step, line_gbps, false);
}

void PortLog::add_step(const Difference& moved, std::span<const uint32_t> news, const Step& step,
                       std::optional<double> line_gbps, bool was_reloaded) {
    seconds_ += moved.seconds;
    end_ = step.period.to;
    bool has_errors = false;
    for (const uint32_t position : news) {
        Tally* tally = tally_at(moved, position);
        if (tally == nullptr) continue;
        has_errors = true;
        const Amount& amount = moved.changes[position].amount;
        // That the device was loaded again is told by itself.
        const bool is_told = was_reloaded && amount.movement == Movement::kReset;
        tally->total.amount += {amount.delta, is_told ? Movement::kCounted : amount.movement};
        if (amount.delta == 0) continue;
        std::vector<Rise>& rises = tally->rises;
        if (const std::optional<double> seconds = moved.changes[position].own_seconds) {
            account_.borrow(2 * sizeof(Rise));
            rises.push_back({{step.period.to - *seconds, step.period.to}, *seconds, amount.delta, true});
            continue;
        }
        const Period when = step.is_long ? step.period : Period{step.period.to, step.period.to};
        if (rises.empty() || grid_.slot_at(rises.back().when.from) != grid_.slot_at(when.to)) {
            account_.borrow(2 * sizeof(Rise));
            rises.push_back({when, 0, 0});
        }
        rises.back() = {rises.back().when.with(when), rises.back().seconds + moved.seconds,
                        rises.back().count + amount.delta};
    }
    if (has_errors) count_errors(moved, step);
    if (moved.seconds <= 0) return;

    const auto total = [&](Role role) {
        const std::vector<uint32_t>& positions = by_role_.at(static_cast<size_t>(role));
        return positions.empty() ? std::nullopt : total_of(moved, role, positions);
    };
    const std::optional<Amount> sent = total(Role::kTxBytes);
    const std::optional<Amount> received = total(Role::kRxBytes);
    if (sent && received && sent->is_exact() && received->is_exact()) {
        const double bytes = static_cast<double>(sent->delta) + static_cast<double>(received->delta);
        traffic_seconds_ += moved.seconds;
        sent_ += static_cast<double>(sent->delta);
        received_ += static_cast<double>(received->delta);
        packets_ += packets_of(total(Role::kTxPackets), *sent);
        add(gbps_, step, in_gbps(bytes / 2 / moved.seconds));
        if (const std::optional<Amount> marks = total(Role::kEcnMarks); marks && marks->is_exact()) {
            // A few marks on an idle port are no share of anything.
            const double packets =
                std::max(packets_of(total(Role::kRxPackets), *received), kFewestPackets * moved.seconds);
            const Change& counter = moved.changes[by_role_.at(static_cast<size_t>(Role::kEcnMarks)).front()];
            const double steps = counter.own_seconds.value_or(moved.seconds) / moved.seconds;
            add(marked_, step, std::min(1.0, static_cast<double>(marks->delta) / steps / packets));
        }
    } else if (sent) {
        add(gbps_, step, std::nullopt);
    }
    const LinkTime link{moved.seconds, line_gbps};
    const auto add_pause = [&](Integral& integral, Role time, Role frames) {
        const std::optional<Amount> microseconds = total(time);
        const std::optional<Amount> count = microseconds ? std::nullopt : total(frames);
        if (microseconds || count) add(integral, step, link.share_paused(microseconds, count));
        return microseconds || count;
    };
    add_pause(pausing_, Role::kPauseTimeSent, Role::kPausesSent);
    // A port that is paused also waits, so one of the two tells it.
    if (add_pause(held_, Role::kPauseTimeReceived, Role::kPausesReceived)) return;
    if (const std::optional<Amount> ticks = total(Role::kTransmitWait))
        add(held_, step, link.share_waiting(*ticks));
}

// A mean over a long period would hide a burst.
Difference PortLog::totals() const {
    Difference totals{seconds_, {}};
    for (const auto& [name, tally] : tallies_) {
        Change& change = totals.changes.emplace_back(tally.total);
        const Limit* limit = limit_on_rise_of(rules_.increases, change);
        if (limit == nullptr || !limit->per_seconds() || *limit->per_seconds() >= seconds_) continue;
        double worst = 0;
        uint64_t count = 0;
        for (auto first = tally.rises.begin(), last = first; last != tally.rises.end(); ++last) {
            const auto span = [&] { return last->when.to - first->when.to + first->seconds; };
            for (count += last->count; first != last && span() > *limit->per_seconds();)
                count -= first++->count;
            const double seconds = std::max(span(), *limit->per_seconds());
            if (static_cast<double>(count) / seconds <= worst) continue;
            worst = static_cast<double>(count) / seconds;
            change.amount.delta = count;
            change.own_seconds = seconds;
        }
    }
    return totals;
}

Series PortLog::series_of(const Integral& integral, const Series& covered) {
    if (integral.sums.empty()) return {.elsewhere = integral.is_counted ? 0 : kNotKnown};
    Series series = covered;
    for (Slot slot = series.first; slot < series.slots().past; ++slot)
        series[slot] = series[slot] > 0 ? integral.sums[static_cast<size_t>(slot)] / series[slot] : kNotKnown;
    return series;
}

Series PortLog::errors_in(Slots slots) const {
    if (errors_.sums.empty()) return {.elsewhere = errors_.is_counted ? 0 : kNotKnown};
    return {slots.first, {errors_.sums.begin() + slots.first, errors_.sums.begin() + slots.past}};
}

double PortLog::packets_in(Slots slots) const {
    if (gbps_.sums.empty() || sent_ <= 0) return 0;
    double gigabits = 0;
    for (Slot slot = std::max<Slot>(slots.first, 0); slot < std::min(slots.past, grid_.size); ++slot) {
        const float sum = gbps_.sums[static_cast<size_t>(slot)];
        gigabits += is_known(sum) ? sum : 0;
    }
    return gigabits / in_gbps(sent_) * packets_;
}

// Gives the share of the packets that it loses in its quiet times, and marks the slots that are far above it.
double PortLog::find_bursts_of_loss(Slots slots) {
    constexpr double kWindow = 120;
    constexpr double kFewestInSlot = 3;
    Series lost{0, {}, 0};
    for (const auto& [name, tally] : tallies_) {
        if (sign_of_rise(tally.total) != Sign::kLoss) continue;
        lost.values.resize(static_cast<size_t>(grid_.size));
        for (const Rise& rise : tally.rises) {
            const Slot last = grid_.slot_at(rise.when.to);
            const Slot first = rise.is_spread ? std::min(grid_.slot_at(rise.when.from) + 1, last) : last;
            for (Slot slot = first; slot <= last; ++slot)
                lost[slot] += static_cast<float>(rise.count) / static_cast<float>(last - first + 1);
        }
    }
    if (lost.values.empty()) return 0;
    std::vector<double> shares;
    for (Slot first = slots.first; first < slots.past; first += grid_.slots_in(kWindow)) {
        const Slots window{first, first + grid_.slots_in(kWindow)};
        if (const double packets = packets_in(window); packets > 0)
            shares.push_back(*mean_of(lost, window) * static_cast<double>(window.size()) / packets);
    }
    const double usual = quantile_of(std::move(shares), 0.25);
    const double least = std::max(kLeastLoss, kTimesUsualLoss * usual);
    has_raised_loss_.resize(static_cast<size_t>(grid_.size));
    for (Slot slot = 0; slot < grid_.size; ++slot) {
        // A sample tells of the time before it.
        has_raised_loss_[static_cast<size_t>(slot)] =
            lost[slot] >= kFewestInSlot && lost[slot] >= least * packets_in({slot - 1, slot + 1}) / 2;
    }
    return usual;
}

void PortLog::sum_up(const Series& covered, PortSummary& port, Budget::Account& account) {
    if (traffic_seconds_ > 0) port.rail.gbps = in_gbps((sent_ + received_) / 2 / traffic_seconds_);
    constexpr double kMostAcknowledgements = 0.1;
    port.sends = sent_ > kMostAcknowledgements * received_;
    port.gbps = series_of(gbps_, covered);
    port.held = series_of(held_, covered);
    port.pausing = series_of(pausing_, covered);
    port.marked = series_of(marked_, covered);
    port.errors = errors_in(covered.slots());
    for (const Series* series : {&port.gbps, &port.held, &port.pausing, &port.marked, &port.errors})
        account.spend(series->values.size() * sizeof(float));
    port.loss = find_bursts_of_loss(covered.slots());
}

void PortLog::add_events(const Finding& finding, PortSummary& port, Budget::Account& account) const {
    const Tally& tally = tallies_.at(*finding.counter);
    const Sign sign = sign_of_rise(tally.total);
    const bool has_limit = limit_on_rise_of(rules_.increases, tally.total) != nullptr;
    const auto add_event = [&](std::span<const Rise> rises) {
        if (rises.empty()) return;
        Event event{finding, sign, rises.front().when};
        uint64_t count = 0;
        for (const Rise& rise : rises) {
            count += rise.count;
            event.when = event.when->with(rise.when);
            event.bursts.push_back({std::min(rise.when.from, rise.when.to - rise.seconds), rise.when.to});
        }
        // Once a counter is full, nothing shows that its errors have ended.
        event.goes_on = tally.total.amount.movement == Movement::kSaturated &&
                        rises.back().when.to == tally.rises.back().when.to;
        if (event.goes_on) event.when->to = event.bursts.back().to = std::max(event.when->to, end_);
        event.bursts = merged(std::move(event.bursts), grid_.step / 2);
        event.finding.value = count;
        event.finding.message =
            cat(tally.total.name, " +", with_commas(count), tally.total.amount.is_exact() ? "" : " or more");
        event.count = static_cast<double>(count);
        event.has_limit = has_limit;
        event.is_of_sender = tally.total.role() == Role::kRetransmissions;
        // A moment's loss is held against some minutes of packets, since that is what a job would feel of it.
        const double lacking = std::max(0.0, kUsualSpan - event.when->seconds()) / 2;
        event.share =
            event.count / std::max(1.0, packets_in(grid_.slots_of(event.when->widened(lacking, lacking))));
        account.spend(2 * sizeof(Event) + finding.advice.size() + event.bursts.size() * sizeof(Period));
        event.bursts.shrink_to_fit();
        port.events.push_back(std::move(event));
    };

    std::vector<Rise> rises = tally.rises;
    // One stray error some minutes before thousands must not pass for their beginning.
    constexpr uint64_t kMostStray = 2;
    constexpr uint64_t kTimesStray = 100;
    const uint64_t most = rises.empty() ? 0 : std::ranges::max(rises, {}, &Rise::count).count;
    const auto steady = std::stable_partition(rises.begin(), rises.end(), [&](const Rise& rise) -> bool {
        if (has_limit) return true;
        if (sign == Sign::kLoss) return has_raised_loss_[static_cast<size_t>(grid_.slot_at(rise.when.to))];
        return sign != Sign::kDamage || rise.count > kMostStray || most < kTimesStray * rise.count;
    });
    for (auto first = rises.begin(); first != steady;) {
        auto past = std::next(first);
        while (past != steady && std::abs(past->when.from - std::prev(past)->when.to) <= kSameFault) ++past;
        add_event({std::exchange(first, past), past});
    }
    add_event({steady, rises.end()});
}

}  // namespace rdmastat::history
