#include <algorithm>
#include <cstdio>
#include <utility>

#include "base/text.h"
#include "fabric/checks/checks.h"

namespace rdmastat::fabric {
namespace {

// What the InfiniBand specification allows a link.
constexpr double kHighestBitErrorRate = 1e-12;

std::string scientific(double number) {
    char digits[16];
    std::snprintf(digits, sizeof digits, "%.1e", number);
    return digits;
}

void check_bit_errors(const Topology& topology, End end, const Difference& difference,
                      const CounterRules& rules, Report& report) {
    const auto errors = std::ranges::find(difference.changes, "symbol_error", &Change::name);
    const std::optional<double> gbps = topology.gbps_of(end);
    if (errors == difference.changes.end() || !rules.concern(*errors) || !gbps || difference.seconds <= 0)
        return;

    const double rate = static_cast<double>(errors->amount.delta) / (*gbps * 1e9 * difference.seconds);
    if (rate > kHighestBitErrorRate) {
        report.add(
            Check::kBer,
            {Severity::kWarning,
             {},
             topology.place_of(end),
             cat("the bit error rate is an estimated ", scientific(rate),
                 errors->amount.is_exact() ? "" : " or more", ", from ",
                 plural(errors->amount.delta, "symbol error"), " in ", fixed(difference.seconds, 1), " s"),
             "The estimate takes each symbol error for one bit. Clean, reseat or replace the cable.",
             errors->name,
             rate,
             kHighestBitErrorRate});
    } else if (!errors->amount.is_exact() &&
               !(report.wants(Check::kSaturated) && report.wants(Check::kCounter))) {
        report.add(Severity::kUnknown, Check::kBer, topology.place_of(end),
                   "there is no estimate of the bit error rate, since symbol_error is saturated or was reset",
                   "Clear it with 'rdmastat fabric reset', and check again.");
    }
}

// A saturated counter that its rules pass was not judged at all, even where nobody asked about saturation.
void check_blindness(const Place& place, const Readings& readings, const Findings& found, bool is_compared,
                     const CounterRules& rules, Report& report) {
    for (const Reading& reading : readings) {
        if (!reading.is_saturated() || !rules.concern(reading)) continue;
        const bool must_not_rise =
            is_compared && (is_error(reading.kind()) || limit_for(rules.increases, reading) != nullptr);
        if (!must_not_rise && limit_for(rules.thresholds, reading) == nullptr) continue;
        if (std::ranges::count(found, std::optional(reading.name), &Finding::counter) > 0) continue;
        report.add(Check::kCounter, {Severity::kUnknown,
                                     {},
                                     place,
                                     reading.name + " is saturated, so it cannot be seen to pass its limit",
                                     "Clear it with 'rdmastat fabric reset', and check again.",
                                     reading.name});
    }
}

}  // namespace

void check_counters(const Sweep& sweep, const Baseline* baseline, const CounterRules& rules, Report& report) {
    const Topology& topology = *sweep.topology;
    Findings findings;
    const auto report_as = [&](Check check) {
        for (Finding& finding : std::exchange(findings, {})) report.add(check, std::move(finding));
    };
    std::vector<bool> is_given(mad::counter_fields().size());
    for (const PortCounters& port : sweep.ports) {
        for (const uint16_t field : port.fields()) is_given[field] = true;
        const auto is_zero = [](uint64_t value) { return value == 0; };
        if (baseline == nullptr && std::ranges::all_of(port.values(), is_zero)) continue;

        const Readings readings = port.readings();
        const Place place = topology.place_of(port.end);
        const bool is_unused =
            !topology.port(port.end).is_linked() && (baseline == nullptr || !baseline->was_linked(port.end));
        if (!is_unused) rules.judge_saturation(readings, place, findings);
        report_as(Check::kSaturated);
        rules.judge_values(readings, place, findings);
        if (auto difference = baseline != nullptr ? baseline->difference_of(port) : std::nullopt) {
            if (is_unused) keep_only_flaps(*difference);
            rules.judge_increases(*difference, place, findings);
            check_bit_errors(topology, port.end, *difference, rules, report);
        }
        if (!is_unused && !report.wants(Check::kSaturated))
            check_blindness(place, readings, findings, baseline != nullptr, rules, report);
        report_as(Check::kCounter);
    }

    std::vector<CounterKey> given;
    for (size_t field = 0; field < is_given.size(); ++field) {
        if (is_given[field]) given.push_back(mad::counter_fields()[field].key);
    }
    rules.judge_coverage(given, findings);
    report_as(Check::kCounter);
}

unsigned groups_for(const CounterRules& rules, const Report& report) {
    if (!report.wants(Check::kCounter) && !report.wants(Check::kSaturated) && !report.wants(Check::kBer))
        return 0;
    unsigned groups = mad::kErrors;
    for (const mad::CounterField& field : mad::counter_fields()) {
        const auto names_it = [&](const Limit& limit) {
            return !limit.is_for_all() && limit.names(field.key);
        };
        if (std::ranges::any_of(rules.thresholds, names_it) || std::ranges::any_of(rules.increases, names_it))
            groups |= field.group;
    }
    return (groups & mad::kPerLane) != 0 ? groups | mad::kExtendedSpeeds : groups;
}

}  // namespace rdmastat::fabric
