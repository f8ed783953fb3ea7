#include "health/cables/host_cables.h"

#include <algorithm>

#include "base/text.h"
#include "health/host/host_judges.h"

namespace rdmastat {
namespace {

Place place_of_cable(const Link& link, const CableSample& cable) {
    Place place = Place::of(link);
    place.link->slave = cable.slave;
    return place;
}

bool counts_only_errors(const CableSample& cable) {
    return cable.is_up && cable.signal.counts.errors.has_any() && !cable.signal.counts.has_ber();
}

const CableSample* earlier_cable(const PortPair& pair, const CableSample& cable) {
    if (pair.before == nullptr) return nullptr;
    const auto found = std::ranges::find(pair.before->cables, cable.slave, &CableSample::slave);
    return found != pair.before->cables.end() && found->uptime < cable.uptime ? &*found : nullptr;
}

bool is_any_limit_applied(const std::vector<Cable>& cables, const BerLimits& limits) {
    return std::ranges::any_of(cables, [&](const Cable& cable) {
        const BitCounts counts = cable.front().counts();
        return cable.front().is_up &&
               std::ranges::any_of(kStages, [&](Stage stage) { return limits[stage] && counts.ber(stage); });
    });
}

}  // namespace

bool needs_two_samples(const Snapshot& snapshot) {
    return std::ranges::any_of(snapshot.ports, [](const PortSample& port) {
        return std::ranges::any_of(port.cables, counts_only_errors);
    });
}

std::vector<Cable> host_cables(const std::vector<PortPair>& ports, BerPeriod period) {
    std::vector<Cable> cables;
    for (const PortPair& pair : ports) {
        if (pair.after == nullptr) continue;
        for (const CableSample& cable : pair.after->cables) {
            CableEnd end{place_of_cable(pair.after->link, cable), &cable.signal, cable.gbps, cable.lanes,
                         cable.is_up};
            const CableSample* earlier = earlier_cable(pair, cable);
            if (earlier != nullptr && (period == BerPeriod::kBetweenSamples || counts_only_errors(cable))) {
                end.earlier = &earlier->signal;
                end.seconds = in_seconds(cable.uptime - earlier->uptime);
            }
            cables.push_back({std::move(end)});
        }
    }
    return cables;
}

Findings cable_period_notes(const std::vector<Cable>& cables, BerPeriod period) {
    return notes_by_reason(cables, [&](const CableEnd& end) -> std::vector<std::string> {
        const BitCounts counts = end.counts();
        if (!end.is_up || !counts.errors.has_any()) return {};
        if (period == BerPeriod::kBetweenSamples &&
            (end.earlier == nullptr || !end.earlier->counts.errors.has_any()))
            return {"the first sample has no bit errors to start from; a snapshot needs the word 'cables'"};
        if (!counts.has_ber())
            return {"the driver counts no bits, so a BER takes two samples and a known rate"};
        return {};
    });
}

Findings judge_host_cables(const std::vector<PortPair>& ports, BerPeriod period, const BerLimits& limits) {
    const std::vector<Cable> cables = host_cables(ports, period);
    Findings findings = judge_cables(cables, limits);
    join_by_cable(findings);
    std::ranges::move(unread_cable_notes(cables), std::back_inserter(findings));
    std::ranges::move(cable_period_notes(cables, period), std::back_inserter(findings));
    if (limits.has_any() && !is_any_limit_applied(cables, limits)) {
        findings.push_back({Severity::kUnknown,
                            CheckId::kAbsent,
                            {},
                            "no port has a bit error rate that max-ber limits",
                            "Run 'rdmastat cables' to see what the ports give, and why not more."});
    }
    for (const PortPair& pair : ports) {
        if (pair.after == nullptr) continue;
        for (const CableSample& cable : pair.after->cables) {
            if (cable.failure.empty()) continue;
            findings.push_back({Severity::kUnknown, CheckId::kUnreadable,
                                place_of_cable(pair.after->link, cable),
                                "its cable cannot be read: " + cable.failure, std::string(kCheckAgain)});
        }
    }
    return findings;
}

}  // namespace rdmastat
