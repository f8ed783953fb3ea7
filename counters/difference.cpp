#include "counters/difference.h"

#include <algorithm>
#include <array>
#include <unordered_map>

namespace rdmastat {
namespace {

struct Pair {
    const Reading& before;
    const Reading& after;
};

std::vector<Pair> pair_by_name(const Readings& before, const Readings& after) {
    const bool same_order = std::ranges::equal(before, after, {}, &Reading::name, &Reading::name);
    std::unordered_map<std::string_view, size_t> positions;
    for (size_t i = 0; i < before.size() && !same_order; ++i) positions.emplace(before[i].name, i);

    std::vector<Pair> pairs;
    for (size_t i = 0; i < after.size(); ++i) {
        const auto found = positions.find(after[i].name);
        if (!same_order && found == positions.end()) continue;
        const Reading& earlier = before[same_order ? i : found->second];
        if (earlier.source == after[i].source && after[i].kind() != Kind::kGauge)
            pairs.push_back({earlier, after[i]});
    }
    return pairs;
}

// What a counter that fell has counted, if a wrap explains the fall. The kernel adds a port's counter sets to
// it, so a 32-bit counter can stand above 2^32 and still fall by just that much.
std::optional<uint64_t> through_wrap(const Pair& pair, double seconds) {
    constexpr double kMostEventsPerSecond = 4e8;  // Above the message rate of a 400 Gb/s adapter.
    const uint64_t fall = pair.before.value - pair.after.value;
    const uint64_t maximum = pair.after.maximum();
    if (pair.after.source == Source::kPort || pair.after.bits == 64 || fall > maximum) return std::nullopt;
    const uint64_t delta = maximum - fall + 1;
    if (delta > maximum / 4 || static_cast<double>(delta) > kMostEventsPerSecond * seconds)
        return std::nullopt;
    return delta;
}

}  // namespace

Amount& Amount::operator+=(const Amount& other) {
    delta += std::min(other.delta, UINT64_MAX - delta);
    movement = std::max(movement, other.movement);
    return *this;
}

std::optional<double> Difference::rate_of(const Amount& amount) const {
    if (!amount.is_exact() || seconds <= 0) return std::nullopt;
    return static_cast<double>(amount.delta) / seconds;
}

std::vector<std::string> Difference::names_that_are(Movement movement) const {
    std::vector<std::string> names;
    for (const Change& change : changes) {
        if (change.amount.movement == movement) names.push_back(change.name);
    }
    return names;
}

Difference difference(const Readings& before, const Readings& after, double seconds, Continuity continuity) {
    const std::vector<Pair> pairs = pair_by_name(before, after);
    const auto fell = [](const Pair& pair) { return pair.after.value < pair.before.value; };

    // Counters are cleared together. If one clearly was, another that fell did not just wrap. A counter that
    // the catalogue lacks is no witness, since it may be a gauge.
    std::array<bool, 3> was_cleared{};
    const auto cleared = [&](const Pair& pair) -> bool& {
        return was_cleared.at(static_cast<size_t>(pair.after.source));
    };
    for (const Pair& pair : pairs) {
        if (fell(pair) && pair.after.row != nullptr && !through_wrap(pair, seconds)) cleared(pair) = true;
    }

    const auto amount_of = [&](const Pair& pair) -> Amount {
        const uint64_t rise = fell(pair) ? 0 : pair.after.value - pair.before.value;
        if (pair.after.is_saturated() && !fell(pair)) return {rise, Movement::kSaturated};
        if (continuity == Continuity::kRestarted)
            return {fell(pair) ? pair.after.value : rise, Movement::kReset};
        if (!fell(pair)) return {rise};
        if (const auto wrapped = through_wrap(pair, seconds); wrapped && !cleared(pair)) return {*wrapped};
        return {pair.after.value, Movement::kReset};
    };

    Difference result{seconds, {}};
    result.changes.reserve(pairs.size());
    for (const Pair& pair : pairs) {
        const Amount amount = amount_of(pair);
        result.changes.push_back({static_cast<const CounterKey&>(pair.after), amount,
                                  fell(pair) && amount.is_exact() ? pair.after.maximum() + 1 : 0});
    }
    return result;
}

}  // namespace rdmastat
