#include "health/known/faults.h"

#include <algorithm>
#include <cmath>

#include "base/text.h"

namespace rdmastat::known {
namespace {

constexpr double kHour = 3600;

// The errors of a steady fault follow the traffic, and in a short sample a few more are chance.
constexpr double kTimesKnownErrors = 2;
constexpr double kErrorsByChance = 3;

// A bit error rate wanders severalfold with the temperature.
constexpr double kTimesKnownBer = 10;

// Half the light, and more than a room warms in a day.
constexpr double kFurtherExcess = 3;

// Levels are written with so many digits, which is within this part of them.
constexpr double kRounding = 0.99;
constexpr int kDigits = 3;

std::string level_text(double level) {
    constexpr double kSmallest = 0.01;
    if (level > 0 && level < kSmallest) return scientific(level);
    const int decimals = level >= 100 ? 0 : level >= 10 ? kDigits - 2 : kDigits - 1;
    return compact(to_real(fixed(level, decimals)).value_or(0));
}

bool tells_of_lost_link(const Finding& finding) {
    constexpr CheckId kOfState[] = {CheckId::kLinkDown, CheckId::kLinkState,   CheckId::kLinkTraining,
                                    CheckId::kPortDown, CheckId::kMissingPort, CheckId::kUnresponsive,
                                    CheckId::kVanished};
    return finding.reason == Reason::kLinkLost || std::ranges::count(kOfState, finding.check) > 0;
}

}  // namespace

std::string Fault::text() const {
    return cat(name, level ? cat('=', level_text(*level), is_rate ? "/h" : "") : "",
               severity && severity != Severity::kCritical ? cat(':', name_of(*severity)) : "");
}

Observed Observed::of(const Finding& finding, std::optional<bool> is_up) {
    const double value = real_of(finding.value.value_or(0.0));
    const double limit = real_of(finding.limit.value_or(0.0));
    const auto as = [&](std::string_view word, Measure kind, double size) {
        return Observed{cat(word), kind, finding.severity, size, finding.seconds.value_or(0)};
    };
    const std::string_view own = name_of(finding.check);
    if (!is_up.value_or(finding.reason != Reason::kLinkLost) && tells_of_lost_link(finding))
        return as(kDown, Measure::kNone, 0);
    if (finding.reason == Reason::kSlowLink) return as(kSlow, Measure::kGbps, value);
    if (finding.check == CheckId::kGap || finding.check == CheckId::kSilent)
        return as(name_of(CheckId::kSilent), Measure::kNone, 0);
    if (!finding.value) return as(own, Measure::kCount, 1);
    switch (finding.check) {
        case CheckId::kCounter:
        case CheckId::kIncrease:
        case CheckId::kLinkDown:
        case CheckId::kThreshold:
            return as(finding.counter.value_or(cat(own)),
                      finding.seconds > 0.0 ? Measure::kRate : Measure::kTotal, value);
        case CheckId::kExpectRate:
        case CheckId::kRateFell:
        case CheckId::kSlowPort: return as(kSlow, Measure::kGbps, value);
        case CheckId::kPcieLink: return as(own, Measure::kGbps, value);
        case CheckId::kBer:
        case CheckId::kCableBer:
        case CheckId::kCableLane:
        case CheckId::kCableOutlier: return as(own, Measure::kBer, value);
        case CheckId::kCableLight:
        case CheckId::kCableTemperature:
        case CheckId::kTemperature: return as(own, Measure::kExcess, std::abs(value - limit));
        case CheckId::kExpect:
        case CheckId::kExpectPorts:
        case CheckId::kUplinks: return as(own, Measure::kCount, std::max(limit - value, 1.0));
        default: return as(own, Measure::kCount, 1);
    }
}

void Observed::add(const Observed& other) {
    severity = std::max(severity, other.severity);
    amount = measure == Measure::kCount || measure == Measure::kRate ? amount + other.amount
             : measure == Measure::kGbps                             ? std::min(amount, other.amount)
                                                                     : std::max(amount, other.amount);
}

Fault Observed::as_fault() const {
    Fault fault{name, measure == Measure::kRate ? amount * kHour / seconds : amount,
                measure == Measure::kRate, severity};
    if (measure == Measure::kNone || (measure == Measure::kCount && amount == 1)) fault.level.reset();
    // Nothing is worse than being gone, however sure that is.
    if (measure == Measure::kNone) fault.severity.reset();
    return fault;
}

bool Observed::is_worse_than(const Fault& known) const {
    if (severity > known.severity.value_or(Severity::kCritical)) return true;
    if (measure == Measure::kCount) return amount > known.level.value_or(1);
    if (!known.level) return false;
    switch (measure) {
        case Measure::kTotal: return amount > kTimesKnownErrors * *known.level;
        case Measure::kRate:
            return amount > kTimesKnownErrors * *known.level * seconds / kHour + kErrorsByChance;
        case Measure::kGbps: return amount < kRounding * *known.level;
        case Measure::kBer: return amount > kTimesKnownBer * *known.level;
        case Measure::kExcess: return amount > *known.level + kFurtherExcess;
        default: return false;
    }
}

bool would_show(const Fault& rate, double seconds) {
    // Errors come in bursts, so a quiet minute says little whatever their rate.
    constexpr double kShortest = 600;
    constexpr double kFewestExpected = 5;
    return seconds >= kShortest && (!rate.level || *rate.level * seconds / kHour >= kFewestExpected);
}

std::vector<std::string_view> fault_names() {
    std::vector<std::string_view> names = check_names();
    names.insert(names.end(), {kDown, kSlow});
    return names;
}

}  // namespace rdmastat::known
