#include "fabric/checks/report.h"

#include "base/text.h"

namespace rdmastat::fabric {

void Report::add(Finding finding) {
    finding.check = check_;
    if (is_chosen_) findings_.push_back(std::move(finding));
}

void Report::add_gaps(Severity severity, const Topology& topology, const Gaps& gaps,
                      std::string_view consequence) {
    for (const Gap& gap : gaps) {
        findings_.push_back(
            {chosen_.contains(kUnresponsive) ? severity : Severity::kUnknown, kUnresponsive,
             topology.place_of(gap.where), cat(consequence, gap.message),
             std::string(
                 gap.is_by_lid
                     ? kCheckTheWay
                     : "Check again. If it stays, look at the node and at the links that lead to it.")});
    }
}

}  // namespace rdmastat::fabric
