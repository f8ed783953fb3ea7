#include "health/counter_rules.h"

#include <algorithm>
#include <span>

#include "base/text.h"
#include "counters/totals.h"

namespace rdmastat {
namespace {

std::string advice_for(const CounterKey& key) {
    return key.row != nullptr && !key.row->advice.empty()
               ? std::string(key.row->advice)
               : "Find out what makes it rise, or raise the limit.";
}

std::string text_of(const Quantity& quantity) {
    if (const auto* whole = std::get_if<uint64_t>(&quantity)) return cat(*whole);
    return fixed(std::get<double>(quantity), 2);
}

// Retries run out on every peer of a node that crashes. Beside damage on the port's own link, that is the
// cause.
bool shows_damaged_link(const Change& change) {
    return change.role() == Role::kCrcErrors || change.role() == Role::kDamage;
}

// More errors than any sound link has in that time, and in an hour.
bool is_beyond_stray(const Change& change, double seconds) {
    return static_cast<double>(change.amount.delta) > kCustomaryErrors * std::max(seconds / 3600, 1.0);
}

// With the severity that the limit asks for, if there is one and it does.
Finding graded_by(const Limit* limit, Finding finding) {
    if (limit == nullptr || !limit->severity()) return finding;
    finding.severity = *limit->severity();
    finding.has_severity_of_limit = true;
    return finding;
}

// The limits that name none of `seen`.
std::vector<const Limit*> unmatched(const CounterRules& rules, const std::vector<CounterKey>& seen) {
    std::vector<const Limit*> limits;
    for (const Limits* list : {&rules.thresholds, &rules.increases}) {
        for (const Limit& limit : *list) {
            const auto is_named = [&](const CounterKey& key) { return limit.names(key); };
            if (!limit.is_for_all() && std::ranges::none_of(seen, is_named)) limits.push_back(&limit);
        }
    }
    return limits;
}

bool is_ignored(const CounterRules& rules, std::string_view name) {
    return std::ranges::any_of(rules.ignored, [&](const CounterGlob& glob) { return glob.matches(name); });
}

// A part's total stands for it, so only a limit that names it holds for it.
const Limit* unless_left_to_total(const Limit* limit, const CounterKey& key) {
    return limit != nullptr && limit->is_for_all() && key.is_part() ? nullptr : limit;
}

// One fault raises a total and one of its parts, and is to be one finding. So a total is dropped from the
// findings, which are those of one port from `first` on, if only parts that were judged by themselves take it
// over its limit. Otherwise it names its parts, and takes the advice of the largest.
template <class Counters, class CountOf>
void merge_parts(const CounterRules& rules, const Limits& limits, const Counters& counters, CountOf count_of,
                 Findings& findings, size_t first) {
    for (size_t index = findings.size(); index-- > first;) {
        Finding& total = findings[index];
        if (!total.counter || !total.value || !total.limit) continue;
        const Limit* total_limit = limit_for(limits, CounterKey::of(*total.counter, Source::kPort));
        const bool is_named = total_limit != nullptr && !total_limit->is_for_all();
        const uint64_t whole = std::get<uint64_t>(*total.value);
        uint64_t judged = 0;
        uint64_t unjudged = 0;
        uint64_t largest = 0;
        std::vector<std::string> parts;
        for (const auto& part : counters) {
            const uint64_t count = count_of(part);
            if (count == 0 || !part.is_part() || part.row->part_of != *total.counter) continue;
            const bool is_reported =
                std::ranges::any_of(std::span(findings).subspan(first), [&](const Finding& other) {
                    return other.counter == part.name && other.severity >= total.severity;
                });
            const bool has_own_limit =
                unless_left_to_total(limit_for(limits, part), part) != nullptr && rules.concern(part);
            parts.push_back(cat(part.name, ' ', count));
            const bool is_judged = is_reported || (has_own_limit && !is_named);
            (is_judged ? judged : unjudged) += count;
            if (is_judged || count <= largest) continue;
            largest = count;
            total.advice = advice_for(part);
        }
        // Other tools clear a total and leave its parts, so an old count in one must not excuse the others.
        const uint64_t rest = std::max(whole - std::min(whole, judged), std::min(whole, unjudged));
        if (!parts.empty()) append(total.message, " (", join(parts, ", "), ')');
        if (!exceeds(rest, *total.limit)) findings.erase(findings.begin() + static_cast<ptrdiff_t>(index));
    }
}

// For a limit that names none of the counters that were read.
Finding absence_of(const Limit& limit) {
    Finding finding{Severity::kUnknown,
                    CheckId::kAbsent,
                    {},
                    cat("no port gives ", limit.typed(), ", so its limit was not checked"),
                    "Remove the limit, or add 'ignore' for it. An optional counter must be enabled first.",
                    limit.typed()};
    const std::vector<CatalogueMatch> rows = limit.counter().rows();
    const auto is_readable = [](const CatalogueMatch& match) { return match.row->nearest.empty(); };
    if (rows.empty() || std::ranges::any_of(rows, is_readable)) return finding;
    finding.message =
        cat("the limit on ", limit.typed(),
            " was not checked, since NVIDIA has not published how to read it; the nearest counter is ",
            rows.front().nearest());
    finding.advice =
        "Limit that one in 'rdmastat fabric check' instead; it may count differently. Or add 'ignore' for "
        "this one.";
    return finding;
}

}  // namespace

bool CounterRules::ignores(const CounterKey& key) const {
    const auto is_named = [&](const CounterKey& counter) { return is_ignored(*this, counter.name); };
    return !ignored.empty() && (is_named(key) || std::ranges::any_of(originals_of(key), is_named));
}

bool CounterRules::concern(const CounterKey& key) const {
    if (ignores(key)) return false;
    return (is_error(key.kind()) && !key.is_part()) || key.role() == Role::kTransmitWait ||
           unless_left_to_total(limit_for(thresholds, key), key) != nullptr ||
           unless_left_to_total(limit_for(increases, key), key) != nullptr;
}

void CounterRules::judge_values(const Readings& readings, const Place& place, Findings& findings) const {
    const size_t first = findings.size();
    for (const Reading& reading : readings) {
        const Limit* limit =
            reading.value > 0 ? unless_left_to_total(limit_for(thresholds, reading), reading) : nullptr;
        if (limit == nullptr || !exceeds(reading.value, limit->over(0)) || !concern(reading)) continue;
        if (limit->is_for_all() && reading.row->only_its_rise_counts) continue;
        findings.push_back(graded_by(
            limit, {Severity::kCritical, CheckId::kThreshold, place,
                    cat(reading.name, " is ", reading.value, reading.is_saturated() ? " or more" : "",
                        ", above the threshold of ", text_of(limit->over(0))),
                    advice_for(reading), reading.name, reading.value, limit->over(0)}));
    }
    merge_parts(
        *this, thresholds, readings, [](const Reading& reading) { return reading.value; }, findings, first);
}

void CounterRules::judge_saturation(const Readings& readings, const Place& place, Findings& findings) const {
    for (const Reading& reading : readings) {
        if (!reading.is_saturated() || !concern(reading)) continue;
        const Limit* limit = limit_for(increases, reading);
        if (reading.role() == Role::kTransmitWait && limit == nullptr) {
            findings.push_back(
                {Severity::kNote, CheckId::kSaturated, place,
                 cat(reading.name, " has stopped at ", reading.value),
                 "That is normal on a busy link, but nobody can tell from it whether the port waits.",
                 reading.name, reading.value});
            continue;
        }
        findings.push_back(graded_by(
            limit,
            {Severity::kWarning, CheckId::kSaturated, place,
             cat(reading.name, " has stopped at ", reading.value, ", so it cannot show what happens now"),
             cat("Find the cause, then clear the port's counters with 'rdmastat fabric reset'. To accept it, "
                 "add 'ignore ",
                 reading.name, "'."),
             reading.name, reading.value}));
    }
}

void CounterRules::judge_increases(const Difference& difference, const Place& place,
                                   Findings& findings) const {
    const size_t first = findings.size();
    std::vector<std::string> reset;
    std::vector<std::string> missing;
    const auto allowed_for = [&](const Change& change, const Limit* limit) -> Quantity {
        return limit != nullptr ? limit->over(change.own_seconds.value_or(difference.seconds)) : uint64_t{0};
    };
    const auto is_too_much = [&](const Change& change, const Limit* limit) {
        return exceeds(change.amount.delta, allowed_for(change, limit));
    };
    const auto usual_severity = [&](const Change& change) {
        const bool is_ours = change.role() == Role::kRetriesExceeded &&
                             std::ranges::any_of(difference.changes, [&](const Change& other) {
                                 return shows_damaged_link(other) && concern(other) &&
                                        is_beyond_stray(other, difference.seconds) &&
                                        is_too_much(other, limit_on_rise_of(increases, other));
                             });
        return change.kind() == Kind::kCriticalError || is_ours ? Severity::kCritical : Severity::kWarning;
    };
    for (const Change& change : difference.changes) {
        if (!change.amount.is_news() || !concern(change)) continue;
        const Limit* limit = unless_left_to_total(limit_on_rise_of(increases, change), change);
        if (limit == nullptr && (!is_error(change.kind()) || change.is_part())) continue;
        if (change.amount.movement == Movement::kReset) reset.push_back(change.name);
        if (change.amount.movement == Movement::kMissing) missing.push_back(change.name);

        const bool is_named = limit != nullptr && limit->names(change);
        if (!is_too_much(change, limit) || (!is_named && is_echo(change, difference))) continue;
        const Quantity allowed = allowed_for(change, limit);
        findings.push_back(
            graded_by(limit, {usual_severity(change), CheckId::kIncrease, place,
                              cat(change.name, " rose by ", change.amount.is_exact() ? "" : "at least ",
                                  change.amount.delta, " in ", duration_text(difference.seconds),
                                  limit != nullptr ? ", above the limit of " + text_of(allowed) : ""),
                              advice_for(change), change.name, change.amount.delta, allowed}));
        findings.back().seconds = change.own_seconds.value_or(difference.seconds);
    }
    merge_parts(
        *this, increases, difference.changes, [](const Change& change) { return change.amount.delta; },
        findings, first);
    if (!missing.empty()) {
        findings.push_back(
            {Severity::kUnknown, CheckId::kMissing, place,
             "only one of the two samples has " + some_of(missing) + ", so a rise cannot be seen",
             "Check again, or take a new snapshot. If it recurs, read the kernel log."});
    }
    if (reset.empty()) return;
    findings.push_back(
        {Severity::kWarning, CheckId::kReset, place,
         cat("counters were reset meanwhile, so errors may have gone unseen: ", some_of(reset)),
         "Check again. If it recurs, find the tool that clears counters, or why the driver restarts."});
}

void CounterRules::require_known(const std::vector<CounterKey>& seen) const {
    for (const Limit* limit : unmatched(*this, seen)) limit->counter().require_known(seen);
}

std::vector<std::string> CounterRules::idle_ignores(const std::vector<CounterKey>& seen) const {
    std::vector<std::string> messages;
    for (const CounterGlob& glob : ignored) {
        if (std::optional<std::string> message = glob.mistake(seen)) messages.push_back(std::move(*message));
    }
    return messages;
}

void CounterRules::judge_coverage(const std::vector<CounterKey>& seen, Findings& findings) const {
    for (const Limit* limit : unmatched(*this, seen)) {
        if (is_ignored(*this, limit->identity()) || is_ignored(*this, limit->typed())) continue;
        findings.push_back(absence_of(*limit));
    }
}

void keep_only_flaps(Difference& difference) {
    std::erase_if(difference.changes, [](const Change& counter) {
        const bool is_of_device = counter.source == Source::kDevice || counter.source == Source::kPci;
        return !(counter.role() == Role::kFlaps || is_of_device) || !counter.amount.is_exact();
    });
}

}  // namespace rdmastat
