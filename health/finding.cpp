#include "health/finding.h"

#include <algorithm>
#include <array>

#include "base/text.h"

namespace rdmastat {

std::string_view name_of(Severity severity) {
    constexpr std::array kNames{"ok", "note", "warning", "unknown", "critical"};
    return kNames.at(static_cast<size_t>(severity));
}

std::optional<Severity> severity_named(std::string_view word, std::initializer_list<Severity> choices) {
    for (const Severity severity : choices) {
        if (!word.empty() && abbreviates(word, name_of(severity))) return severity;
    }
    return std::nullopt;
}

int exit_status_of(Severity severity) {
    constexpr std::array kStatuses{0, 0, 1, 3, 2};
    return kStatuses.at(static_cast<size_t>(severity));
}

double real_of(const Quantity& quantity) {
    return std::visit([](auto number) { return static_cast<double>(number); }, quantity);
}

std::string CableSerials::text() const {
    if (here && there && here != there)
        return cat("; serial ", *here, " here, ", *there, " at the other end");
    return either() ? "; cable serial " + *either() : "";
}

std::string Known::text() const {
    return cat("known", until.empty() ? "" : " until ", until, remark.empty() ? "" : ": ", remark);
}

std::string Finding::whole_advice() const {
    return take_out ? cat(advice, ' ', kTakeOutAdvice, ' ', *take_out) : advice;
}

std::string Finding::sentence() const {
    const std::string spot = where();
    return cat(spot, spot.empty() ? "" : ": ", what(), known ? cat(" (", known->text(), ')') : "");
}

bool is_more_urgent(const Finding& a, const Finding& b) {
    const auto urgency_of = [](const Finding& finding) {
        return std::pair(finding.check == CheckId::kLocalPort && !finding.cause, finding.severity);
    };
    return urgency_of(a) > urgency_of(b);
}

void sort_worst_first(Findings& findings) { std::ranges::stable_sort(findings, is_more_urgent); }

Severity worst_of(const Findings& findings) {
    Severity worst = Severity::kOk;
    for (const Finding& finding : findings) {
        if (finding.severity != Severity::kNote) worst = std::max(worst, finding.severity);
    }
    return worst;
}

}  // namespace rdmastat
