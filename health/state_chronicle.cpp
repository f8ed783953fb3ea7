#include "health/state_chronicle.h"

#include <algorithm>

#include "base/text.h"
#include "health/host/pcie.h"

namespace rdmastat {
namespace {

// A PortChronicle has more to say on these, and on counters.
bool is_told_by_its_port(const Finding& finding) {
    constexpr CheckId kChecks[] = {CheckId::kPortDown, CheckId::kLinkTraining, CheckId::kSlowPort,
                                   CheckId::kExpectRate, CheckId::kUnreadable};
    return finding.counter || !finding.place.link || std::ranges::count(kChecks, finding.check) > 0;
}

// To fit a table's row.
void shorten_pcie(Finding& finding, const HostEvidence& evidence) {
    for (const PortPair& pair : evidence.ports) {
        if (finding.check != CheckId::kPcieLink || !finding.place.is_at(pair.after->link)) continue;
        for (const PcieLink& link : pair.after->info.pcie) {
            if (finding.value != Quantity(gbps_of(link.now))) continue;
            finding.message = cat("PCIe ", text_of(link.now), " of ", text_of(link.best));
            return;
        }
    }
}

Findings faults_in(const HostEvidence& evidence, const HealthRules& rules) {
    Findings findings = judge_host(evidence, rules);
    std::erase_if(findings, [](const Finding& finding) { return finding.severity == Severity::kNote; });
    for (Finding& finding : findings) shorten_pcie(finding, evidence);
    return findings;
}

}  // namespace

HostEvidence StateChronicle::evidence_of(const Snapshot& snapshot) const {
    HostEvidence evidence;
    for (const PortSample& port : snapshot.ports) {
        if (rules_.selection.contains(port.link)) evidence.ports.push_back({nullptr, &port});
    }
    return evidence;
}

std::vector<StateChronicle::Fault>::iterator StateChronicle::find(const Finding& finding) {
    return std::ranges::find_if(faults_, [&](const Fault& fault) {
        return fault.finding.check == finding.check && fault.finding.place.text() == finding.place.text();
    });
}

void StateChronicle::take(const Snapshot& snapshot, Period held) {
    if (!first_) first_ = held.from;
    for (Finding& finding : faults_in(evidence_of(snapshot), rules_)) {
        if (is_told_by_its_port(finding)) continue;
        if (const auto known = find(finding); known != faults_.end()) {
            known->when.to = held.to;
            known->seconds += held.to - held.from;
        } else {
            faults_.push_back({std::move(finding), held, held.to - held.from});
        }
    }
}

Events StateChronicle::finish(const Snapshot& last, Period held, bool is_alone) && {
    // A link passes through INIT, and waits for its addresses, whenever it comes up.
    constexpr double kShortestFault = 60;
    const HostEvidence evidence = evidence_of(last);
    Findings findings = faults_in(evidence, rules_);
    if (is_alone) std::ranges::move(odd_histories(evidence), std::back_inserter(findings));

    Events events;
    for (Finding& finding : findings) {
        double since = held.from;
        if (const auto known = find(finding); known != faults_.end()) {
            since = known->when.from;
            faults_.erase(known);
        }
        const bool has_begun = since > first_.value_or(held.from) && !is_told_by_its_port(finding);
        events.push_back({std::move(finding), "since", has_begun ? std::optional(since) : std::nullopt});
    }
    for (Fault& fault : faults_) {
        if (fault.seconds >= kShortestFault)
            events.push_back({std::move(fault.finding), "from", fault.when.from, fault.when.to});
    }
    return events;
}

}  // namespace rdmastat
