#include "counters/totals.h"

#include <algorithm>
#include <array>

namespace rdmastat {
namespace {

void add_to(std::optional<Amount>& sum, const Amount& amount) {
    if (!sum) sum.emplace();
    *sum += amount;
}

template <class Counters, class AmountOf>
std::optional<Amount> combine(const Counters& counters, Role role, AmountOf amount_of) {
    constexpr uint64_t kBytesPerWord = 4;
    std::array<std::optional<Amount>, 2> tiers;
    for (const auto& counter : counters) {
        if (counter.role() != role) continue;
        Amount amount = amount_of(counter);
        if (counter.unit() == Unit::kWords &&
            __builtin_mul_overflow(amount.delta, kBytesPerWord, &amount.delta)) {
            amount = {UINT64_MAX, Movement::kSaturated};
        }
        add_to(tiers.at(counter.row->tier), amount);
    }
    const auto& [first, second] = tiers;
    if (!first || !second) return first ? first : second;
    if (is_traffic(role)) return !first->is_exact() && second->is_exact() ? second : first;
    // An adapter may feed only one of the two, as when congestion control is off and the optional counters
    // are on.
    return second->delta > first->delta ? second : first;
}

}  // namespace

bool is_traffic(Role role) { return std::ranges::count(kTrafficRoles, role, &NamedRole::role) > 0; }

std::optional<Role> traffic_role_named(std::string_view name) {
    const auto* found = std::ranges::find(kTrafficRoles, name, &NamedRole::name);
    return found == std::end(kTrafficRoles) ? std::nullopt : std::optional(found->role);
}

std::optional<Amount> total_of(const Difference& difference, Role role) {
    return combine(difference.changes, role, [](const Change& change) { return change.amount; });
}

std::optional<double> rate_of(const Difference& difference, Role role) {
    const std::optional<Amount> total = total_of(difference, role);
    return total ? difference.rate_of(*total) : std::nullopt;
}

std::optional<uint64_t> total_of(const Readings& readings, Role role) {
    const std::optional<Amount> total = combine(readings, role, [](const Reading& reading) {
        return Amount{reading.value, reading.is_saturated() ? Movement::kSaturated : Movement::kCounted};
    });
    return total && total->is_exact() ? std::optional(total->delta) : std::nullopt;
}

std::optional<Amount> total_errors(const Difference& difference) {
    std::optional<Amount> sum;
    for (const Change& change : difference.changes) {
        if (is_error(change.kind())) add_to(sum, change.amount);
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
