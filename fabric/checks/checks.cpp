#include "fabric/checks/checks.h"

#include "base/text.h"

namespace rdmastat::fabric {

void Report::add(Check check, Finding finding) {
    finding.check = name_of(check);
    if (wants(check)) findings_.push_back(std::move(finding));
}

void Report::add_gaps(Severity severity, const Topology& topology, const Gaps& gaps,
                      std::string_view consequence) {
    for (const Gap& gap : gaps) {
        findings_.push_back({wants(Check::kUnresponsive) ? severity : Severity::kUnknown,
                             name_of(Check::kUnresponsive), topology.place_of(gap.where),
                             cat(consequence, gap.message),
                             "Check again. If it stays, look at the node and at the links that lead to it."});
    }
}

}  // namespace rdmastat::fabric
