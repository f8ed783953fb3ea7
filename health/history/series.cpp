#include "health/history/series.h"

#include <algorithm>

namespace rdmastat::history {

Grid Grid::over(Period period, size_t hosts) {
    constexpr double kFinest = 10;
    constexpr double kMostSlots = 20'000;
    constexpr double kMostSlotsOfAllHosts = 2'000'000;
    const double slots = std::min(kMostSlots, kMostSlotsOfAllHosts / static_cast<double>(hosts + 1));
    const double step = kFinest * std::max(1.0, std::ceil(period.seconds() / slots / kFinest));
    const double start = std::floor(period.from / step) * step;
    return {start, step, static_cast<Slot>(std::max(0.0, period.to - start) / step) + 1};
}

Slot Grid::slot_at(double time) const {
    return static_cast<Slot>(
        std::clamp(std::floor((time - start) / step), 0.0, static_cast<double>(size - 1)));
}

Slot Grid::slot_up_to(double time) const {
    return static_cast<Slot>(
        std::clamp(std::ceil((time - start) / step) - 1, 0.0, static_cast<double>(size - 1)));
}

Slot Grid::slots_in(double seconds) const { return static_cast<Slot>(std::max(1.0, seconds / step + 0.5)); }

Slots Grid::slots_of(Period period) const {
    const Slot first = slot_at(period.from + step / 2);
    return {first, std::max(first, slot_at(period.to - step / 2)) + 1};
}

Period Grid::period_of(Slots slots) const {
    return {start + static_cast<double>(slots.first) * step, start + static_cast<double>(slots.past) * step};
}

Mean& Mean::add(const Series& series, Slots slots) {
    for (Slot slot = slots.first; slot < slots.past; ++slot) add(series.at(slot));
    return *this;
}

Series mean_of(const std::vector<const Series*>& all, Slots slots) {
    std::vector<Mean> means(static_cast<size_t>(slots.size()));
    for (const Series* series : all) {
        for (Slot slot = slots.first; slot < slots.past; ++slot)
            means[static_cast<size_t>(slot - slots.first)].add(series->at(slot));
    }
    Series mean{slots.first};
    mean.values.reserve(means.size());
    for (const Mean& one : means) mean.values.push_back(static_cast<float>(one.value().value_or(kNotKnown)));
    return mean;
}

std::optional<double> best_of(const Series& series, Slot width) {
    const std::vector<float>& values = series.values;
    const size_t count = std::min(static_cast<size_t>(width), values.size());
    std::optional<double> best;
    double sum = 0;
    size_t known = 0;
    for (size_t i = 0; i < values.size(); ++i) {
        if (is_known(values[i])) sum += values[i], ++known;
        if (i >= count && is_known(values[i - count])) sum -= values[i - count], --known;
        if (i + 1 >= count && 2 * known >= count)
            best = std::max(best.value_or(0), sum / static_cast<double>(known));
    }
    return best;
}

Periods merged(Periods periods, double bridged) {
    std::ranges::sort(periods, {}, &Period::from);
    Periods whole;
    for (const Period period : periods) {
        if (whole.empty() || period.from > whole.back().to + bridged) whole.push_back(period);
        whole.back() = whole.back().with(period);
    }
    return whole;
}

double seconds_in(const Periods& periods) {
    double seconds = 0;
    for (const Period period : periods) seconds += period.seconds();
    return seconds;
}

double seconds_in_both(const Periods& a, const Periods& b) {
    double seconds = 0;
    for (auto one = a.begin(), other = b.begin(); one != a.end() && other != b.end();) {
        seconds += std::max(0.0, std::min(one->to, other->to) - std::max(one->from, other->from));
        ++(one->to < other->to ? one : other);
    }
    return seconds;
}

}  // namespace rdmastat::history
