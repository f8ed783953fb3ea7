#include "health/chosen_severities.h"

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "counters/catalogue/catalogue.h"

namespace rdmastat {
namespace {

CheckId parse_finding_name(std::string_view typed) {
    std::string name = lower_case(trim(typed, "[]"));
    std::ranges::replace(name, '_', '-');
    if (name == name_of(CheckId::kError))
        throw Error("'error' means that nothing was judged, and stays unknown");
    if (const std::optional<CheckId> check = check_named(name)) return *check;
    if (!look_up(typed).empty())
        throw Error(cat(quote(typed), " is a counter; write 'increase ", typed, "=0:critical', or :warning"));
    const std::optional<std::string_view> meant = nearest(name, check_names());
    throw Error(cat("no finding is called ", quote(typed), "; ",
                    meant ? cat("did you mean ", *meant, '?') : "each ends with its name in brackets"));
}

// Under any other name a note is the harmless kind of a fault, such as a VF that vanishes to a pod.
bool is_always_a_note(CheckId check) {
    constexpr CheckId kNotes[] = {CheckId::kCableChanged, CheckId::kCableUnread, CheckId::kNotRun,
                                  CheckId::kOtherNetns,   CheckId::kPastErrors,  CheckId::kPastFlaps,
                                  CheckId::kRetries,      CheckId::kSlowRail,    CheckId::kKnown,
                                  CheckId::kClock,        CheckId::kLeftJob,     CheckId::kSlowJob};
    return std::ranges::count(kNotes, check) > 0;
}

}  // namespace

ChosenSeverities parse_severities(std::string_view text) {
    ChosenSeverities chosen;
    for (const std::string_view item : split(text, ',')) {
        if (item.empty()) continue;
        const size_t equals = item.find_first_of("=:");
        if (equals == 0 || equals == std::string_view::npos)
            throw Error(quote(item) + " is not of the form NAME=SEVERITY, such as pcie-link=critical");
        const CheckId check = parse_finding_name(trim(item.substr(0, equals)));
        const std::string_view word = trim(item.substr(equals + 1));
        const std::optional<Severity> severity =
            severity_named(word, {Severity::kNote, Severity::kWarning, Severity::kCritical});
        if (!severity)
            throw Error(
                cat(quote(word), " in ", quote(item), " is no severity; write note, warning or critical"));
        chosen.emplace_back(check, *severity);
    }
    if (chosen.empty()) throw Error("the list is empty; write NAME=SEVERITY");
    return chosen;
}

void apply_severities(const ChosenSeverities& chosen, Findings& findings) {
    for (Finding& finding : findings) {
        if (finding.has_severity_of_limit ||
            (finding.severity == Severity::kNote && !is_always_a_note(finding.check)))
            continue;
        for (const auto& [check, severity] : chosen) {
            if (check == finding.check) finding.severity = severity;
        }
    }
}

}  // namespace rdmastat
