#include "counters/difference.h"

#include <algorithm>
#include <array>
#include <unordered_map>

#include "counters/step_meter.h"
#include "counters/totals.h"

namespace rdmastat {
namespace {

struct Pair {
    const Reading& before;
    const Reading& after;
};

struct Pairing {
    std::vector<Pair> pairs;
    std::vector<const Reading*> unpaired;
};

Pairing pair_by_name(const Readings& before, const Readings& after) {
    const auto is_same = [](const Reading& a, const Reading& b) {
        return a.name == b.name && a.source == b.source;
    };
    const bool same_order = std::ranges::equal(before, after, is_same);
    std::unordered_map<std::string_view, const Reading*> left;
    for (size_t i = 0; i < before.size() && !same_order; ++i) left.emplace(before[i].name, &before[i]);

    Pairing pairing;
    pairing.pairs.reserve(after.size());
    for (size_t i = 0; i < after.size(); ++i) {
        const auto entry = same_order ? decltype(left)::node_type() : left.extract(after[i].name);
        const Reading* earlier = same_order ? &before[i] : entry ? entry.mapped() : nullptr;
        if (after[i].kind() == Kind::kGauge) continue;
        if (same_order || (earlier != nullptr && is_same(*earlier, after[i]))) {
            pairing.pairs.push_back({*earlier, after[i]});
        } else {
            pairing.unpaired.push_back(&after[i]);
        }
    }
    for (const Reading& reading : before) {
        if (!same_order && left.contains(reading.name) && reading.kind() != Kind::kGauge)
            pairing.unpaired.push_back(&reading);
    }
    return pairing;
}

// What a counter that fell has counted, if a wrap explains the fall. The kernel adds a port's counter sets to
// it, so a 32-bit counter can stand above 2^32 and still fall by just that much.
std::optional<uint64_t> through_wrap(const Pair& pair, double seconds) {
    // Above the message rate of a 400 Gb/s adapter, and the bytes of the fastest link in two refreshes.
    const double most_per_second = pair.after.unit() == Unit::kBytes && pair.after.bits > 32 ? 4e11 : 4e8;
    if (moves_in_steps(pair.after)) seconds = std::max(seconds, 1.0);
    const uint64_t fall = pair.before.value - pair.after.value;
    const uint64_t maximum = pair.after.maximum();
    if (pair.after.source == Source::kPort || pair.after.bits == 64 || fall > maximum) return std::nullopt;
    const uint64_t delta = maximum - fall + 1;
    if (delta > maximum / 4 || static_cast<double>(delta) > most_per_second * seconds) return std::nullopt;
    return delta;
}

bool fell(const Pair& pair) { return pair.after.value < pair.before.value; }

// Counters are cleared together, so one that clearly was says something about the others of its source.
struct Clearing {
    bool is_likely = false;   // Another counter that fell did not just wrap.
    bool is_certain = false;  // An error counter that did not fall may have begun anew all the same.
};

std::array<Clearing, kSourceCount> clearings_in(const std::vector<Pair>& pairs, double seconds) {
    // Beside port counters, a driver's own count of traffic is optional, and begins anew when it is enabled.
    const bool has_port_traffic = std::ranges::any_of(pairs, [](const Pair& pair) {
        return pair.after.source == Source::kPort && witnesses_resets(pair.after);
    });
    std::array<Clearing, kSourceCount> clearings{};
    for (const Pair& pair : pairs) {
        // A counter that the catalogue lacks may be a gauge.
        const Reading& counter = pair.after;
        if (!fell(pair) || counter.row == nullptr || through_wrap(pair, seconds)) continue;
        Clearing& clearing = clearings.at(static_cast<size_t>(counter.source));
        clearing.is_likely = true;
        clearing.is_certain |=
            witnesses_resets(counter) && (counter.source == Source::kPort || !has_port_traffic);
    }
    return clearings;
}

}  // namespace

std::string_view name_of(Movement movement) {
    constexpr std::array kNames{"ok", "caught up", "saturated", "reset", "missing"};
    return kNames.at(static_cast<size_t>(movement));
}

// A narrow counter of a driver may have wrapped any number of times.
bool witnesses_resets(const CounterKey& key) {
    return is_traffic(key.role()) && (key.source == Source::kPort || key.row->bits == 64);
}

bool moves_in_steps(const CounterKey& key) {
    return is_traffic(key.role()) && key.row->is_refreshed_each_second;
}

Amount& Amount::operator+=(const Amount& other) {
    delta += std::min(other.delta, UINT64_MAX - delta);
    movement = std::max(movement, other.movement);
    if (other.steady_rate) steady_rate = steady_rate.value_or(0) + *other.steady_rate;
    return *this;
}

std::optional<double> Difference::rate_of(const Amount& amount) const {
    if (amount.steady_rate && amount.is_exact()) return amount.steady_rate;
    if (amount.movement != Movement::kCounted || seconds <= 0) return std::nullopt;
    return static_cast<double>(amount.delta) / seconds;
}

std::vector<std::string> Difference::names_that_are(Movement movement) const {
    std::vector<std::string> names;
    for (const Change& change : changes) {
        if (change.amount.movement == movement) names.push_back(change.name);
    }
    return names;
}

Difference sum_of(Difference earlier, const Difference& later) {
    std::vector<Change>& sums = earlier.changes;
    earlier.seconds += later.seconds;
    size_t place = 0;
    for (const Change& change : later.changes) {
        if (place >= sums.size() || sums[place].name != change.name)
            place = static_cast<size_t>(std::ranges::find(sums, change.name, &Change::name) - sums.begin());
        if (place == sums.size()) sums.push_back({static_cast<const CounterKey&>(change), {}});
        Amount& sum = sums[place++].amount;
        if (sum.movement == Movement::kMissing) sum.movement = Movement::kCounted;
        sum += {change.amount.delta, change.amount.movement};
    }
    return earlier;
}

Difference difference(const Readings& before, const Readings& after, double seconds, Continuity continuity) {
    const auto [pairs, unpaired] = pair_by_name(before, after);
    const std::array<Clearing, kSourceCount> clearings = clearings_in(pairs, seconds);

    const auto amount_of = [&](const Pair& pair) -> Amount {
        const Clearing& clearing = clearings.at(static_cast<size_t>(pair.after.source));
        // One sample had it from sysfs in 32 bits, and the other from the port's agent in 64.
        if (pair.after.role() == Role::kTransmitWait && pair.before.bits != pair.after.bits &&
            (pair.before.is_saturated() || pair.after.is_saturated()))
            return {0, Movement::kSaturated};
        if (fell(pair)) {
            const std::optional<uint64_t> wrapped = through_wrap(pair, seconds);
            if (wrapped && !clearing.is_likely && continuity == Continuity::kUnbroken) return {*wrapped};
            return {pair.after.value, Movement::kReset};
        }
        const uint64_t rise = pair.after.value - pair.before.value;
        if (pair.after.is_saturated()) return {rise, Movement::kSaturated};
        // It was read in 32 bits then, and is in 64 now.
        if (pair.before.is_saturated() && is_traffic(pair.before.role())) return {0, Movement::kSaturated};
        const bool kept_its_count = rise == 0 && pair.after.value > 0;
        if (continuity == Continuity::kRestarted ||
            (clearing.is_certain && is_error(pair.after.kind()) && !kept_its_count))
            return {rise, Movement::kReset};
        return {rise};
    };

    Difference result{seconds, {}};
    result.changes.reserve(pairs.size());
    for (const Pair& pair : pairs) {
        Amount amount = amount_of(pair);
        // In less than a second it has made a whole step or none.
        if (moves_in_steps(pair.after) && seconds < kNearlyASecond) amount += {0, Movement::kCaughtUp};
        result.changes.push_back({static_cast<const CounterKey&>(pair.after), amount,
                                  fell(pair) && amount.is_exact() ? pair.after.maximum() + 1 : 0});
    }
    for (const CounterKey* key : unpaired) result.changes.push_back({*key, {0, Movement::kMissing}});
    return result;
}

}  // namespace rdmastat
