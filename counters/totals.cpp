#include "counters/totals.h"

#include <algorithm>
#include <array>
#include <functional>

namespace rdmastat {
namespace {

void add_to(std::optional<Amount>& sum, const Amount& amount) {
    if (!sum) sum.emplace();
    *sum += amount;
}

using Tiers = std::array<std::optional<Amount>, 3>;

Amount amount_of(const Change& change) { return change.amount; }
Amount amount_of(const Reading& reading) {
    return {reading.value, reading.is_saturated() ? Movement::kSaturated : Movement::kCounted};
}

std::optional<uint64_t> if_exact(const std::optional<Amount>& amount) {
    return amount && amount->is_exact() ? std::optional(amount->delta) : std::nullopt;
}

template <class Range, class CounterAt = std::identity>
Tiers tiers_of(const Range& items, Role role, CounterAt counter_at = {}) {
    Tiers tiers;
    for (const auto& item : items) {
        const auto& counter = counter_at(item);
        if (counter.role() != role) continue;
        Amount amount = amount_of(counter);
        if (counter.unit() == Unit::kWords &&
            __builtin_mul_overflow(amount.delta, kBytesPerWord, &amount.delta)) {
            amount = {UINT64_MAX, Movement::kSaturated};
        }
        add_to(tiers.at(counter.row->tier), amount);
    }
    return tiers;
}

std::optional<Amount> better_of(const std::optional<Amount>& first, const std::optional<Amount>& second,
                                Role role) {
    if (!first || !second) return first ? first : second;
    if (is_traffic(role) || first->movement == Movement::kMissing)
        return !first->is_exact() && second->is_exact() ? second : first;
    // An adapter may feed only one of the two, as when congestion control is off and the optional counters
    // are on.
    return second->delta > first->delta ? second : first;
}

std::optional<Amount> best_of(const Tiers& tiers, Role role) {
    return better_of(better_of(tiers[0], tiers[1], role), tiers[2], role);
}

}  // namespace

bool is_traffic(Role role) { return std::ranges::count(kTrafficRoles, role, &NamedRole::role) > 0; }

std::optional<Role> traffic_role_named(std::string_view name) {
    const auto* found = std::ranges::find(kTrafficRoles, name, &NamedRole::name);
    return found == std::end(kTrafficRoles) ? std::nullopt : std::optional(found->role);
}

std::optional<Amount> total_of(const Difference& difference, Role role) {
    return best_of(tiers_of(difference.changes, role), role);
}

std::optional<Amount> total_of(const Difference& difference, Role role, std::span<const uint32_t> positions) {
    const auto change_at = [&](uint32_t position) -> const Change& { return difference.changes[position]; };
    return best_of(tiers_of(positions, role, change_at), role);
}

std::optional<double> rate_of(const Difference& difference, Role role) {
    const std::optional<Amount> total = total_of(difference, role);
    return total ? difference.rate_of(*total) : std::nullopt;
}

std::optional<uint64_t> total_of(const Readings& readings, Role role) {
    return if_exact(best_of(tiers_of(readings, role), role));
}

std::optional<uint64_t> steady_total_of(const Readings& readings, Role role) {
    const auto [first, second, third] = tiers_of(readings, role);
    return if_exact(first ? first : second ? second : third);
}

bool is_echo(const Change& change, const Difference& difference) {
    if (!has_echoes(change.role())) return false;
    const auto rank = [](const Change& counter) {
        return std::pair(counter.amount.delta, -counter.row->tier);
    };
    return change.amount.delta > 0 && std::ranges::any_of(difference.changes, [&](const Change& other) {
               return other.role() == change.role() && other.row->tier != change.row->tier &&
                      rank(other) > rank(change);
           });
}

std::optional<Amount> lifetime_flaps(const PortSample& port) {
    const uint64_t interfaces = std::max<size_t>(port.info.slaves.size(), 1);
    std::optional<Amount> most;
    for (const Reading& reading : port.readings) {
        if (reading.role() != Role::kFlaps) continue;
        Amount flaps = amount_of(reading);
        // Drivers take the carrier down once while they start.
        if (reading.name == "carrier_down_count") flaps.delta -= std::min<uint64_t>(flaps.delta, interfaces);
        if (!most || flaps.delta > most->delta) most = flaps;
    }
    return most;
}

std::optional<Amount> lifetime_errors(const PortSample& port) {
    const Readings& readings = port.readings;
    std::optional<Amount> sum = best_of(tiers_of(readings, Role::kCrcErrors), Role::kCrcErrors);
    for (const Reading& reading : readings) {
        if (is_error(reading.kind()) && !has_echoes(reading.role()) && !reading.row->only_its_rise_counts)
            add_to(sum, amount_of(reading));
    }
    return sum;
}

std::optional<Amount> total_errors(const Difference& difference) {
    std::optional<Amount> sum;
    for (const Change& change : difference.changes) {
        if (is_error(change.kind()) && !is_echo(change, difference)) add_to(sum, change.amount);
    }
    return sum;
}

std::optional<Amount> total_congestion_events(const Difference& difference) {
    std::optional<Amount> sum;
    for (const Role role : {Role::kEcnMarks, Role::kCnpsSent, Role::kCnpsReceived, Role::kCnpsIgnored,
                            Role::kPausesSent, Role::kPausesReceived}) {
        if (const std::optional<Amount> total = total_of(difference, role)) add_to(sum, *total);
    }
    return sum;
}

std::optional<double> utilisation(const Difference& difference, std::optional<double> rate_gbps) {
    const std::optional<double> sent = rate_of(difference, Role::kTxBytes);
    const std::optional<double> received = rate_of(difference, Role::kRxBytes);
    if (!sent || !received || rate_gbps.value_or(0) <= 0) return std::nullopt;
    return in_gbps(std::max(*sent, *received)) / *rate_gbps;
}

}  // namespace rdmastat
