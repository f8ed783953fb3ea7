#include "fabric/checks/report.h"

#include "base/text.h"

namespace rdmastat::fabric {

void Report::add(Finding finding) {
    finding.check = check_;
    if (is_chosen_) findings_.push_back(std::move(finding));
}

void Report::add_slow(const Topology& topology, End end, std::string message, std::string_view advice) {
    add({.severity = Severity::kWarning,
         .check = check_,
         .place = topology.place_of(end),
         .message = std::move(message),
         .advice = std::string(advice),
         .value = topology.gbps_of(end),
         .reason = Reason::kSlowLink});
}

void Report::also_at(Place place) {
    if (is_chosen_) findings_.back().also_at.push_back(std::move(place));
}

void Report::mention(Place place) {
    if (is_chosen_) findings_.back().mentions.push_back(std::move(place));
}

Finding& Report::add_gap(const Topology& topology, const Gap& gap, std::string_view consequence) {
    constexpr std::string_view kLookThere =
        "Check again. If it stays, look at the node and at the links that lead to it.";
    return findings_.emplace_back(Finding{.severity = Severity::kUnknown,
                                          .check = CheckId::kUnresponsive,
                                          .place = topology.place_of(gap.where),
                                          .message = cat(consequence, gap.message),
                                          .advice = std::string(gap.is_by_lid ? kCheckTheWay : kLookThere),
                                          .reason = gap.is_by_lid ? Reason::kSilentAtLid : Reason::kOther});
}

void Report::add_discovery_gaps(const Topology& topology) {
    const Severity severity =
        chosen_.contains(CheckId::kUnresponsive) ? Severity::kCritical : Severity::kUnknown;
    for (const Gap& gap : topology.gaps) add_gap(topology, gap, "").severity = severity;
}

void Report::add_gaps(const Topology& topology, const Gaps& gaps, std::string_view consequence) {
    for (const Gap& gap : gaps) {
        Finding& finding = add_gap(topology, gap, consequence);
        if (topology.lid_of(gap.where) == 0) finding.reason = Reason::kUnconfigured;
    }
}

}  // namespace rdmastat::fabric
