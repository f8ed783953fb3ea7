#include "health/verdict.h"

#include <algorithm>
#include <iterator>

namespace rdmastat {

Verdict::Verdict(Findings findings, std::string what_was_judged)
    : scope(std::move(what_was_judged)), findings_(std::move(findings)) {
    sort_worst_first(findings_);
}

void Verdict::add(Findings more) {
    for (Finding& finding : more) finding.place.host = host_.value_or(finding.place.host);
    std::ranges::move(more, std::back_inserter(findings_));
    sort_worst_first(findings_);
}

void Verdict::set_host(const std::string& host) {
    host_ = host;
    for (Finding& finding : findings_) finding.place.host = host;
}

}  // namespace rdmastat
