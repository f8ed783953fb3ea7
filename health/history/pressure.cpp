// Back-pressure, and its direction.
#include <algorithm>
#include <map>

#include "base/quantile.h"
#include "base/text.h"
#include "health/history/limits.h"
#include "health/history/symptoms.h"
#include "health/host/congestion.h"

namespace rdmastat::history {
namespace {

using Signal = Series PortSummary::*;

Sign sign_of(Signal signal) {
    return signal == &PortSummary::held     ? Sign::kHeld
           : signal == &PortSummary::marked ? Sign::kMarked
                                            : Sign::kPausing;
}

std::string spell_text(Sign sign, double share, bool is_ethernet) {
    if (sign == Sign::kMarked)
        return cat("has ", percent_text(share), " of its packets marked for congestion");
    return cat(sign == Sign::kPausing ? "pauses its switch"
               : is_ethernet          ? "is paused"
                                      : "waits to send",
               ' ', percent_text(share), " of the time");
}

// What the job's middle port shows in its quiet times.
double usual_in(const Job& job, Signal signal) {
    std::vector<double> of_ports;
    std::vector<double> values;
    for (const Rank& rank : job.ranks) {
        for (const size_t place : rank.run.ports) {
            const PortSummary& port = rank.host->ports[place];
            // Most ports are far from any limit, and need no closer look.
            if (!(mean_of(port.*signal, rank.active) > kLeastPressure / kTimesUsualPressure)) {
                of_ports.push_back(0);
                continue;
            }
            values.clear();
            for (Slot slot = rank.active.first; slot < rank.active.past; ++slot) {
                if (is_known((port.*signal).at(slot)) && port.gbps.at(slot) > kIdle * port.rail.line_gbps)
                    values.push_back((port.*signal).at(slot));
            }
            of_ports.push_back(quantile_of(values, 0.25));
        }
    }
    return median_of(std::move(of_ports));
}

struct Usual {
    Slots slots;
    double share;
};

void add_spells(const HostSummary& host, PortSummary& port, Signal signal, const std::vector<Usual>& usuals,
                const Grid& grid) {
    const Series& series = port.*signal;
    const auto is_high = [&](Slot slot) {
        const float share = series.at(slot);
        return share >= kLeastPressure &&
               (share >= kMuchPressure || std::ranges::none_of(usuals, [&](const Usual& usual) {
                    return slot >= usual.slots.first && slot < usual.slots.past &&
                           share < kTimesUsualPressure * usual.share;
                }));
    };
    const Sign sign = sign_of(signal);
    for (const Slots spell : stretches_in(series.slots(), grid.slots_in(kSameFault), is_high)) {
        Event event{{Severity::kNote, sign == Sign::kPausing ? CheckId::kPauseStorm : CheckId::kCongestion,
                     port.place, ""},
                    sign};
        Mean mean;
        for (const Slots burst : stretches_in(spell, 0, is_high)) {
            mean.add(series, burst);
            event.bursts.push_back(grid.period_of(burst));
        }
        // A counter that fills up shows no more than the beginning.
        if (!is_known(series.at(spell.past)) && is_known(port.gbps.at(spell.past)))
            event.bursts.back().to += kShortestSlowdown;
        const double seconds = seconds_in(event.bursts);
        if (seconds < std::min(kShortestPressure, host.covered->seconds() / 2)) continue;
        const double slack = grid.step + host.interval;
        event.when = {std::max(event.bursts.front().from, host.covered->from),
                      std::min(event.bursts.back().to, host.covered->to)};
        event.was_there = event.when->from < host.covered->from + slack;
        event.goes_on = event.when->to > host.covered->to - slack;
        event.share = *mean.value();
        event.count = event.share * seconds;
        event.finding.value = event.share;
        event.finding.message = spell_text(sign, event.share, is_known(port.pausing.at(spell.first)));
        if (sign == Sign::kPausing && event.share >= kPauseStorm &&
            seconds >= std::min(kMinute, host.covered->seconds() / 2))
            event.finding.severity = Severity::kWarning;
        port.events.push_back(std::move(event));
    }
}

using RailPorts = std::vector<PortSummary*>;

std::optional<double> mean_during(const Series& series, const Periods& times, const Grid& grid) {
    Mean mean;
    for (const Period time : times) mean.add(series, grid.slots_of(time));
    return mean.value();
}

// Whether another rail carries as much, and does not wait. Then it is not the job's way to send.
bool has_calm_sibling(const Job::Rails& rails, const RailPorts& own, const Event& spell, const Grid& grid) {
    const auto middle = [&](const RailPorts& ports, Signal signal) {
        std::vector<double> means;
        // What is not known must not pass for busy, or for calm.
        const double unknown = signal == &PortSummary::gbps ? 0 : 1;
        means.reserve(ports.size());
        for (const PortSummary* port : ports)
            means.push_back(mean_during(port->*signal, spell.bursts, grid).value_or(unknown));
        return median_of(std::move(means));
    };
    const double load = middle(own, &PortSummary::gbps);
    return std::ranges::any_of(rails, [&](const auto& rail) {
        return kTimesUsualPressure * middle(rail.second, &PortSummary::held) < spell.share &&
               middle(rail.second, &PortSummary::gbps) >= kEffect * load;
    });
}

// A port that takes data in slowly holds back all that send to it, and has no reason to wait itself.
void find_slow_receivers(const Job::Rails& rails, const RailPorts& ports, const Event& spell, double usual,
                         const Grid& grid) {
    constexpr size_t kMostSuspects = 2;
    constexpr double kFull = 0.9;
    constexpr double kPlainWaiting = 0.1;
    const auto is_told_by_fabric = [&](const Event& event) {
        return event.is_of_far_end && event.sign == Sign::kSlowReceiver && event.when->touches(*spell.when);
    };
    if (std::ranges::any_of(ports, [&](const PortSummary* port) {
            return std::ranges::any_of(port->events, is_told_by_fabric);
        }))
        return;
    RailPorts calm;
    size_t held = 0;
    for (PortSummary* port : ports) {
        const std::optional<double> share = mean_during(port->held, spell.bursts, grid);
        if (share && kTimesUsualPressure * (*share - usual) >= spell.share - usual) {
            ++held;
        } else if (is_known(port->held.at(grid.slots_of(spell.bursts.back()).past - 1)) && port->sends) {
            calm.push_back(port);
        }
    }
    if (calm.empty() || calm.size() > kMostSuspects || 2 * held < ports.size() || held < 2 * calm.size() - 1)
        return;
    const bool is_plain = spell.share >= kPlainWaiting && has_calm_sibling(rails, ports, spell, grid);
    for (PortSummary* port : calm) {
        // On Ethernet it would send pause. And a link that is full is not slow.
        if (mean_during(port->pausing, spell.bursts, grid) ||
            mean_during(port->gbps, spell.bursts, grid) > kFull * port->rail.line_gbps)
            continue;
        Event event = spell;
        event.sign = Sign::kSlowReceiver;
        event.finding = {is_plain ? Severity::kWarning : Severity::kNote, CheckId::kSlowReceiver, port->place,
                         "takes data in slowly: its rail waits to send, and it does not"};
        port->events.push_back(std::move(event));
    }
}

void judge_rails(const Job& job, double usual, const Grid& grid) {
    const Job::Rails rails = job.rails();
    for (const auto& [name, ports] : rails) {
        Events spells;
        for (const PortSummary* port : ports)
            std::ranges::copy_if(port->events, std::back_inserter(spells), [&](const Event& event) {
                return event.sign == Sign::kHeld && event.when->touches(job.when);
            });
        std::ranges::stable_sort(spells, std::greater{}, &Event::count);
        while (!spells.empty()) {
            const auto rest = std::stable_partition(
                spells.begin(), spells.end(),
                [first = spells.front()](const Event& other) { return go_together(first, other); });
            // The middle one stands for them.
            find_slow_receivers(rails, ports, *(spells.begin() + (rest - spells.begin() - 1) / 2), usual,
                                grid);
            spells.erase(spells.begin(), rest);
        }
    }
}

}  // namespace

void judge_pressure(Cluster& cluster) {
    for (const Signal signal : {&PortSummary::pausing, &PortSummary::held, &PortSummary::marked}) {
        std::map<const PortSummary*, std::vector<Usual>> usuals;
        std::vector<double> of_jobs;
        for (const Job& job : cluster.jobs) {
            const double usual = of_jobs.emplace_back(usual_in(job, signal));
            for (const Rank& rank : job.ranks) {
                for (const size_t port : rank.run.ports) {
                    if (usual > 0) usuals[&rank.host->ports[port]].push_back({rank.gbps.slots(), usual});
                }
            }
        }
        for (HostSummary& host : cluster.hosts) {
            for (PortSummary& port : host.ports) add_spells(host, port, signal, usuals[&port], cluster.grid);
        }
        for (size_t i = 0; signal == &PortSummary::held && i < of_jobs.size(); ++i)
            judge_rails(cluster.jobs[i], of_jobs[i], cluster.grid);
    }
}

}  // namespace rdmastat::history
