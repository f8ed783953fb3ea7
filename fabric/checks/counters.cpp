#include <algorithm>
#include <set>
#include <utility>

#include "base/text.h"
#include "counters/totals.h"
#include "fabric/checks/checks.h"
#include "fabric/checks/past.h"
#include "fabric/compare/comparison.h"

namespace rdmastat::fabric {
namespace {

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

// A reboot takes a link down, and the firmware and the driver may each do so again as they start. Packets for
// it are discarded meanwhile.
void mark_signs_of_reboot(Findings& findings, const Difference& difference, const CounterRules& rules) {
    constexpr uint64_t kMostFlaps = 3;
    const Amount flaps = total_of(difference, Role::kFlaps).value_or(Amount{});
    const bool has_bounced =
        flaps.delta > 0 && flaps.delta <= kMostFlaps && flaps.movement != Movement::kSaturated;
    for (Finding& finding : findings) {
        if (finding.check == CheckId::kReset) finding.reason = Reason::kCountersReset;
        if (finding.check != CheckId::kIncrease || !has_bounced) continue;
        const CounterKey key = CounterKey::of(*finding.counter, Source::kPort);
        if ((key.role() == Role::kFlaps || key.name == "port_xmit_discards") &&
            limit_for(rules.increases, key) == nullptr)
            finding.reason = Reason::kLinkBounced;
    }
}

// The checks that share one pass over the ports.
class CounterJudge {
public:
    CounterJudge(const Evidence& evidence, Report& report)
        : evidence_(evidence),
          topology_(evidence.topology()),
          rules_(evidence.rules),
          reports_{report.of(CheckId::kCounter), report.of(CheckId::kSaturated), report.of(CheckId::kBer)} {
        if (evidence.before && evidence.before->has_counters())
            baseline_.emplace(*evidence.before, evidence.sweep);
    }

    void run() {
        for (const PortCounters& port : evidence_.sweep.ports) judge(port);
        std::vector<CounterKey> given;
        for (const mad::CounterField* field : evidence_.sweep.given_fields()) given.push_back(field->key);
        if (!given.empty() || !evidence_.local_fault) rules_.judge_coverage(given, findings_);
        if (baseline_) judge_unprecedented(baseline_->unprecedented(), rules_, findings_);
        move_findings_to(reports_.counter, std::nullopt);
        reports_.counter.add_gaps(topology_, gaps_);
        // One file leaves `counter` nothing else to judge, and so it is not run.
        if (!reports_.counter.is_chosen() && (baseline_ || !reports_.saturated.is_chosen())) return;
        for (Finding& note : odd_histories(evidence_, without_baseline_, told_))
            reports_.counter.add_note(std::move(note));
    }

private:
    void move_findings_to(Report& target, std::optional<End> end) {
        for (Finding& finding : std::exchange(findings_, {})) {
            if (end) finding.place = topology_.place_of(*end);
            if (end && finding.counter && target.is_chosen()) told_.emplace(*end, *finding.counter);
            target.add(std::move(finding));
        }
    }

    // Few ports have a finding, so the places are filled in afterwards.
    void judge(const PortCounters& port) {
        if (!baseline_ && std::ranges::all_of(port.values(), [](uint64_t value) { return value == 0; }))
            return;
        const Readings readings = port.readings();
        std::optional<Difference> difference = baseline_ ? baseline_->difference_of(port) : std::nullopt;
        const bool is_linked = topology_.port(port.end).is_linked();
        const bool was_linked = baseline_ && baseline_->was_linked(port.end);
        const bool is_in_use = is_linked || evidence_.lost_ports.contains(port.end) ||
                               (baseline_ && baseline_->was_in_use(port));
        const bool hides_flaps = std::ranges::any_of(readings, [](const Reading& reading) {
            return reading.role() == Role::kFlaps && reading.is_saturated();
        });
        if (!evidence_.is_since_baseline || (!is_in_use && (!difference || hides_flaps)))
            without_baseline_.push_back(&port);

        if (is_in_use) rules_.judge_saturation(readings, {}, findings_);
        soften(findings_, evidence_, 0);
        move_findings_to(reports_.saturated, port.end);
        rules_.judge_values(readings, {}, findings_);
        const std::optional<std::string> gap = baseline_ ? baseline_->gap_of(port, is_basic) : std::nullopt;
        if (difference && is_in_use) {
            // Such a port is reported as a gap, and once is enough. One that is down has no lanes to count.
            if (!port.failure.empty() || gap || is_linked != was_linked)
                std::erase_if(difference->changes, [](const Change& change) {
                    return change.amount.movement == Movement::kMissing;
                });
            judge_rise(port.end, *difference);
        }
        if (gap && !difference && !was_linked) {
            judge_new_link(port, readings);
        } else if (gap) {
            gaps_.push_back({port.end, *gap});
        }
        if (is_in_use && !reports_.saturated.is_chosen())
            check_blindness(readings, baseline_.has_value(), rules_, findings_);
        move_findings_to(reports_.counter, port.end);
    }

    void judge_rise(End end, const Difference& difference) {
        rules_.judge_increases(difference, {}, findings_);
        soften(findings_, evidence_, difference.seconds);
        mark_signs_of_reboot(findings_, difference, rules_);
        check_bit_errors(evidence_, end, difference, reports_);
    }

    // A counter cannot have risen by more than it stands at. And both ends count the same flaps, so one that
    // was read at the start speaks for the other.
    void judge_new_link(const PortCounters& port, const Readings& readings) {
        Readings zeros = readings;
        for (Reading& reading : zeros) reading.value = 0;
        const double seconds = baseline_->seconds_between(evidence_.before->uptime, port.uptime);
        Findings possible;
        rules_.judge_increases(difference(zeros, readings, seconds), {}, possible);
        soften(possible, evidence_, seconds);

        const PortCounters* peer = evidence_.sweep.find(topology_.port(port.end).peer.value_or(port.end));
        const bool are_flaps_known = peer != nullptr && baseline_->difference_of(*peer);
        std::vector<std::string> counts;
        for (const Finding& finding : possible) {
            if (finding.severity == Severity::kNote || !finding.counter) continue;
            const Reading& reading = *std::ranges::find(readings, *finding.counter, &Reading::name);
            if (reading.role() != Role::kFlaps || !are_flaps_known)
                counts.push_back(cat(reading.name, '=', reading.value));
        }
        if (counts.empty()) return;
        findings_.push_back(
            {Severity::kUnknown,
             {},
             {},
             "it had no link at the start, so these may be old or new: " + join(counts, " "),
             "Take a new snapshot. 'rdmastat fabric check interval 60' tells whether they go on."});
    }

    const Evidence& evidence_;
    const Topology& topology_;
    const CounterRules& rules_;
    CounterReports reports_;
    std::optional<Baseline> baseline_;
    Findings findings_;
    Gaps gaps_;
    std::vector<const PortCounters*> without_baseline_;
    std::set<std::pair<End, std::string>> told_;
};

}  // namespace

void check_counters(const Evidence& evidence, Report& report) { CounterJudge(evidence, report).run(); }

}  // namespace rdmastat::fabric
