#include <algorithm>
#include <utility>

#include "base/text.h"
#include "fabric/checks/checks.h"
#include "fabric/compare/comparison.h"

namespace rdmastat::fabric {
namespace {

// The checks that share one pass over the ports.
struct CounterReports {
    Report counter;
    Report saturated;
    Report ber;
};

void check_bit_errors(const Evidence& evidence, End end, const Difference& difference,
                      CounterReports& reports) {
    const Topology& topology = evidence.topology();
    const CounterRules& rules = evidence.rules;
    const double limit = evidence.ber_limits[Stage::kSymbol].value_or(kSpecifiedBer);
    const auto errors = std::ranges::find(difference.changes, "symbol_error", &Change::name);
    const std::optional<double> gbps = topology.gbps_of(end);
    if (errors == difference.changes.end() || !rules.concern(*errors) || !gbps || difference.seconds <= 0)
        return;

    const double rate = static_cast<double>(errors->amount.delta) / (*gbps * 1e9 * difference.seconds);
    if (rate > limit) {
        reports.ber.add(
            {Severity::kWarning,
             {},
             topology.place_of(end),
             cat("the bit error rate is an estimated ", scientific(rate),
                 errors->amount.is_exact() ? "" : " or more", ", from ",
                 plural(errors->amount.delta, "symbol error"), " in ", duration_text(difference.seconds)),
             "The estimate takes each symbol error for one bit. Clean, reseat or replace the cable.",
             errors->name,
             rate,
             limit});
    } else if (!errors->amount.is_exact() &&
               !(reports.saturated.is_chosen() && reports.counter.is_chosen())) {
        reports.ber.add(
            Severity::kUnknown, topology.place_of(end),
            "there is no estimate of the bit error rate, since symbol_error is saturated or was reset",
            "Clear it with 'rdmastat fabric reset', and check again.");
    }
}

bool is_basic(const mad::CounterField& field) { return field.is_basic(); }

bool has_limited_rise(const CounterKey& key, const CounterRules& rules) {
    return rules.concern(key) && (is_error(key.kind()) || limit_for(rules.increases, key) != nullptr);
}

void judge_unprecedented(std::vector<CounterKey> counters, const CounterRules& rules, Findings& findings) {
    std::erase_if(counters, [&](const CounterKey& key) { return !has_limited_rise(key, rules); });
    if (counters.empty()) return;
    findings.push_back(
        {Severity::kUnknown,
         {},
         {},
         unprecedented_text(counters),
         "Take the snapshot with 'rdmastat fabric snapshot FILE all', which saves every group."});
}

// A saturated counter that its rules pass was not judged at all, even where nobody asked about saturation.
void check_blindness(const Readings& readings, bool is_compared, const CounterRules& rules, Findings& found) {
    for (const Reading& reading : readings) {
        if (!reading.is_saturated() || !rules.concern(reading)) continue;
        const bool must_not_rise = is_compared && has_limited_rise(reading, rules);
        if (!must_not_rise && limit_for(rules.thresholds, reading) == nullptr) continue;
        if (std::ranges::count(found, std::optional(reading.name), &Finding::counter) > 0) continue;
        found.push_back({Severity::kUnknown,
                         {},
                         {},
                         reading.name + " is saturated, so it cannot be seen to pass its limit",
                         "Clear it with 'rdmastat fabric reset', and check again.",
                         reading.name});
    }
}

// Multicast that comes back to its sender is a relay error on any switch. And where our own SMPs were
// dropped, that is no news about the fabric.
void soften(Findings& findings, const Evidence& evidence, double seconds) {
    constexpr double kFewRelayErrors = 100;
    for (Finding& finding : findings) {
        const std::string name = finding.counter.value_or("");
        const bool has_limit =
            limit_for(evidence.rules.increases, CounterKey::of(name, Source::kPort)) != nullptr;
        if (finding.severity != Severity::kWarning || has_limit || !finding.value) continue;
        const bool are_few = finding.check == CheckId::kSaturated ||
                             !exceeds(std::get<uint64_t>(*finding.value), std::max(kFewRelayErrors, seconds));
        if ((name == "port_rcv_switch_relay_errors" && are_few) ||
            (name == "VL15_dropped" && evidence.repeats.unexplained_smps > 0))
            finding.severity = Severity::kNote;
    }
}

}  // namespace

void check_counters(const Evidence& evidence, Report& report) {
    const Topology& topology = evidence.topology();
    const CounterRules& rules = evidence.rules;
    std::optional<Baseline> baseline;
    if (evidence.before && evidence.before->has_counters())
        baseline.emplace(*evidence.before, evidence.sweep);
    CounterReports reports{report.of(CheckId::kCounter), report.of(CheckId::kSaturated),
                           report.of(CheckId::kBer)};
    Findings findings;
    const auto move_findings_to = [&](Report& target, std::optional<End> end) {
        for (Finding& finding : std::exchange(findings, {})) {
            if (end) finding.place = topology.place_of(*end);
            target.add(std::move(finding));
        }
    };
    for (const PortCounters& port : evidence.sweep.ports) {
        const auto is_zero = [](uint64_t value) { return value == 0; };
        if (!baseline && std::ranges::all_of(port.values(), is_zero)) continue;

        const Readings readings = port.readings();
        const Place place;  // Few ports have a finding, so it is filled in afterwards.
        const bool is_unused =
            !topology.port(port.end).is_linked() && (!baseline || !baseline->was_linked(port.end));
        if (!is_unused) rules.judge_saturation(readings, place, findings);
        soften(findings, evidence, 0);
        move_findings_to(reports.saturated, port.end);
        rules.judge_values(readings, place, findings);
        if (auto difference = baseline ? baseline->difference_of(port) : std::nullopt) {
            if (is_unused) keep_only_flaps(*difference);
            // Such a port is reported as a gap, and once is enough.
            if (!port.failure.empty() || baseline->gap_of(port, is_basic))
                std::erase_if(difference->changes, [](const Change& change) {
                    return change.amount.movement == Movement::kMissing;
                });
            rules.judge_increases(*difference, place, findings);
            soften(findings, evidence, difference->seconds);
            check_bit_errors(evidence, port.end, *difference, reports);
        }
        if (!is_unused && !reports.saturated.is_chosen())
            check_blindness(readings, baseline.has_value(), rules, findings);
        move_findings_to(reports.counter, port.end);
    }

    std::vector<CounterKey> given;
    for (const mad::CounterField* field : evidence.sweep.given_fields()) given.push_back(field->key);
    if (!given.empty() || !evidence.local_fault) rules.judge_coverage(given, findings);
    if (baseline) judge_unprecedented(baseline->unprecedented(), rules, findings);
    move_findings_to(reports.counter, std::nullopt);
    if (baseline) report.add_gaps(topology, baseline->gaps(is_basic));
}

}  // namespace rdmastat::fabric
