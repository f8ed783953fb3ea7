#include "health/host/siblings.h"

#include <algorithm>
#include <functional>

#include "base/quantile.h"
#include "base/text.h"
#include "counters/totals.h"
#include "health/host/host_judges.h"

namespace rdmastat {

bool Rail::is_busy_at(double load) const {
    constexpr double kUsualLine = 100;
    return load >= (line_gbps > 0 ? line_gbps : kUsualLine) / 100;
}

Rail rail_at(const Link& link, const PortFacts& info) {
    PortSample port;
    port.link = link;
    port.info = info;
    const PortClass& port_class = link.port_class;
    return {port_class.is_link()
                ? cat(card_kind_of(port), '\n', info.link_layer.value_or(""), '\n', name_of(port_class.role))
                : "",
            std::nullopt, info.is_active() ? info.rate_gbps.value_or(0) : 0};
}

namespace {

Rail rail_of(const PortChange& change) {
    const std::optional<double> sent = rate_of(change.difference, Role::kTxBytes);
    const std::optional<double> received = rate_of(change.difference, Role::kRxBytes);
    Rail rail = rail_at(change.link, change.info);
    if (sent && received) rail.gbps = in_gbps(*sent + *received) / 2;
    return rail;
}

// Whether at least this part of the values is close to `usual`.
bool are_even(const std::vector<double>& values, double usual, double part) {
    const auto close = std::ranges::count_if(
        values, [&](double value) { return value >= 0.85 * usual && value <= 1.15 * usual; });
    return static_cast<double>(close) >= part * static_cast<double>(values.size());
}

}  // namespace

// Where the rails differ among themselves there is no usual load, and so no odd one.
void compare_siblings(std::span<Rail> rails) {
    for (Rail& rail : rails) {
        std::vector<double> loads;
        for (const Rail& other : rails) {
            if (&other != &rail && other.kind == rail.kind && other.gbps && other.line_gbps > 0)
                loads.push_back(*other.gbps);
        }
        if (rail.kind.empty() || !rail.gbps || loads.empty()) continue;
        const double usual = median_of(loads, std::greater{});
        if (!rail.is_busy_at(usual)) continue;
        rail.share = *rail.gbps / usual;
        loads.push_back(*rail.gbps);
        rail.is_odd = rail.share < kFarLess && rail.line_gbps > 0 && are_even(loads, usual, 0.66);
    }
}

Finding slow_rail_at(Place place, double share, Severity severity) {
    return {severity,
            CheckId::kSlowRail,
            std::move(place),
            share < kIdleShare ? "carries next to nothing, while its siblings are busy"
                               : cat("carries ", fixed(share * 100, 0), "% of what its siblings do"),
            "If the job loads its rails evenly, check this one's PCIe link, its rate and its way through the "
            "fabric, and that the job may use it.",
            std::nullopt,
            share,
            kFarLess};
}

Findings judge_siblings(const std::vector<PortChange>& changes) {
    std::vector<Rail> rails;
    std::ranges::transform(changes, std::back_inserter(rails), rail_of);
    compare_siblings(rails);
    Findings findings;
    for (size_t i = 0; i < rails.size(); ++i) {
        if (rails[i].is_odd)
            findings.push_back(slow_rail_at(Place::of(changes[i].link), *rails[i].share, Severity::kNote));
    }
    return findings;
}

}  // namespace rdmastat
