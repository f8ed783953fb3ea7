#include "exporter/metrics/finding_metrics.h"

#include "base/text.h"

namespace rdmastat::exporter {

void add_findings(std::string_view prefix, const Findings& findings,
                  const std::function<Labels(const Place&)>& labels_of, MetricSet& metrics) {
    metrics.add(cat(prefix, "status"), "The check's exit status: 0 ok, 1 warning, 2 critical, 3 unknown.", {},
                exit_status_of(worst_of(findings)));
    std::map<std::string, std::pair<Labels, double>> counts;
    for (const Finding& finding : findings) {
        const Labels labels =
            Labels{{"check", name_of(finding.check)}, {"severity", name_of(finding.severity)}} +
            labels_of(finding.place) + Labels{{"counter", finding.counter.value_or("")}};
        ++counts.try_emplace(labels.text(), labels, 0).first->second.second;
    }
    for (const auto& [text, count] : counts)
        metrics.add(cat(prefix, "findings"), "What the check finds there now.", count.first, count.second);
}

}  // namespace rdmastat::exporter
