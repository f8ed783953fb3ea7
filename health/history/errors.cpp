// Which errors and losses are a fault, and which are what any cluster has.
#include <algorithm>
#include <map>
#include <set>

#include "base/quantile.h"
#include "health/counter_rules.h"
#include "health/history/limits.h"
#include "health/history/symptoms.h"

namespace rdmastat::history {
namespace {

bool may_be_stray(const Event& event) {
    const bool is_harmless =
        event.sign == Sign::kDamage || event.sign == Sign::kLoss || event.sign == Sign::kOtherError ||
        (event.sign == Sign::kFailure && event.finding.counter == "pcie_correctable_errors");
    return is_harmless && !event.has_limit && event.finding.severity != Severity::kCritical;
}

double per_hour(const Event& event, const HostSummary& host) {
    constexpr double kHour = 3600;
    return event.count * kHour /
           std::clamp(host.covered->seconds(), 1.0, std::max(event.when->seconds(), kHour));
}

void take_for_background(Event& event) {
    event.sign = Sign::kBackground;
    event.finding.severity = Severity::kNote;
}

}  // namespace

void judge_errors(Cluster& cluster) {
    // Errors on one port in fifty are no longer news, unless they keep to one rail.
    constexpr size_t kOneIn = 50;
    struct Spread {
        std::set<const PortSummary*> ports;
        std::set<std::string_view> rails;
    };
    std::map<std::string, Spread> spreads;
    std::set<std::string_view> rails;
    std::vector<double> losses;
    size_t ports = 0;
    std::vector<HostSummary*> all;
    for (HostSummary& host : cluster.hosts) all.push_back(&host);
    for (HostSummary& node : cluster.fabric.switches) all.push_back(&node);
    for (const HostSummary* node : all) {
        const HostSummary& host = *node;
        for (const PortSummary& port : host.ports) {
            ++ports;
            rails.insert(port.name);
            if (port.rail.is_busy_at(port.rail.gbps.value_or(0))) losses.push_back(port.loss);
            for (const Event& event : port.events) {
                if (!may_be_stray(event) || per_hour(event, host) > kCustomaryErrors) continue;
                spreads[*event.finding.counter].ports.insert(&port);
                spreads[*event.finding.counter].rails.insert(port.name);
            }
        }
    }
    const double least_loss =
        std::clamp(kTimesUsualLoss * median_of(std::move(losses)), kLeastLoss, kTimesUsualLoss * kHeavyLoss);
    for (HostSummary* node : all) {
        const HostSummary& host = *node;
        for (PortSummary& port : node->ports) {
            for (Event& event : port.events) {
                if (!may_be_stray(event)) continue;
                const Spread& spread = spreads[*event.finding.counter];
                const bool is_common = spread.ports.size() >= std::max(kFewestHosts, ports / kOneIn) &&
                                       (spread.rails.size() > 1 || rails.size() == 1);
                if (per_hour(event, host) <= (is_common ? kCustomaryErrors : kStrayErrors) ||
                    (event.sign == Sign::kLoss && (event.share < least_loss || event.count <= kLoneLoss))) {
                    take_for_background(event);
                } else if (event.sign == Sign::kLoss && event.share < kHeavyLoss) {
                    // Until it is seen to have an effect.
                    event.finding.severity = Severity::kNote;
                }
            }
        }
    }
}

}  // namespace rdmastat::history
