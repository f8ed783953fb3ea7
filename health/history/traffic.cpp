// The little that traffic can say of where something went wrong.
#include <algorithm>
#include <map>

#include "base/text.h"
#include "health/history/limits.h"
#include "health/history/symptoms.h"

namespace rdmastat::history {
namespace {

// Against its own past, and not against the other rails, since a job may load them unevenly on purpose.
void judge_rail(const Job& job, const Rank& rank, PortSummary& port, const Grid& grid) {
    Series own{rank.gbps.first, {}};
    own.values.reserve(rank.gbps.values.size());
    for (Slot slot = own.first; slot < rank.gbps.slots().past; ++slot)
        own.values.push_back(port.gbps.at(slot));
    own = job.at_work(std::move(own));
    if (!port.rail.is_busy_at(mean_of(own, own.slots()).value_or(0))) return;
    for (const Slowdown& slowdown : slowdowns_in(own, kSlowRail, grid)) {
        Series others = rank.gbps;
        for (Slot slot = others.first; slot < others.slots().past; ++slot) others[slot] -= own.at(slot);
        const Period when = grid.period_of(slowdown.slots);
        const double of_others = share_during({when}, others, grid).value_or(0);
        // One that joins late was not slow.
        if (slowdown.slots.first <= job.active.first + 1 || of_others < kEffect ||
            slowdown.share > kSlowRail * of_others ||
            mean_of(others, slowdown.slots) < kPause * mean_of(own, own.slots()).value_or(0))
            continue;
        Event event{
            {slowdown.share < kPause ? Severity::kWarning : Severity::kNote, CheckId::kSlowRail, port.place,
             cat("fell to ", percent_text(slowdown.share),
                 " of its traffic, while the other rails kept theirs"),
             "", std::nullopt, slowdown.share},
            Sign::kSlowRail,
            when};
        event.goes_on = when.to > rank.host->covered->to - 2 * grid.step;
        event.share = slowdown.share;
        port.events.push_back(std::move(event));
    }
}

// As `check` does, it only notes a rail that was far under its siblings all along: a job may mean it so. It
// does where several hosts have the same.
void note_odd_rails(Cluster& cluster) {
    std::map<std::string_view, std::vector<PortSummary*>> odd;
    for (HostSummary& host : cluster.hosts) {
        for (PortSummary& port : host.ports) {
            const auto is_its_own = [&](const Run& run) {
                return !run.label.empty() && run.ports.size() == 1 && &host.ports[run.ports.front()] == &port;
            };
            if (port.rail.is_odd && std::ranges::none_of(host.runs, is_its_own))
                odd[port.name].push_back(&port);
        }
    }
    for (const auto& [name, ports] : odd) {
        for (PortSummary* port : ports) {
            if (ports.size() < kFewestHosts && port->events.empty() && *port->rail.share >= kIdleShare &&
                *port->rail.share < kSlowRail)
                port->events.push_back(
                    {slow_rail_at(port->place, *port->rail.share, Severity::kNote), Sign::kRemark});
        }
    }
}

// A process that dies takes its QPs with it, and its peers then run out of retries on a sound network.
void find_first_to_leave(const Job& job) {
    constexpr size_t kMostLeavers = 2;
    const std::optional<double> gave_up = job.first_to_give_up(nullptr, job.when.widened(0, kReaction));
    if (!gave_up) return;
    std::vector<const Rank*> early;
    for (const Rank& rank : job.ranks) {
        const double end = rank.run.when.to + rank.host->interval;
        if (!rank.run.label.empty() && end < *gave_up && end > *gave_up - kReaction &&
            end <= rank.host->covered->to)
            early.push_back(&rank);
    }
    if (early.size() > kMostLeavers || 2 * early.size() > job.ranks.size()) return;
    for (const Rank* rank : early) {
        const double end = rank->run.when.to + rank->host->interval;
        rank->host->events.push_back(
            {{Severity::kNote,
              CheckId::kLeftJob,
              {},
              cat("left ", job.name(), " before its peers"),
              "Read that rank's output: its process ended, and the network is not at fault."},
             Sign::kLeftFirst,
             Period{end, end}});
    }
}

}  // namespace

void judge_traffic(Cluster& cluster) {
    for (const Job& job : cluster.jobs) {
        find_first_to_leave(job);
        for (const Rank& rank : job.ranks) {
            for (const size_t port : rank.run.ports)
                judge_rail(job, rank, rank.host->ports[port], cluster.grid);
        }
    }
    note_odd_rails(cluster);
}

}  // namespace rdmastat::history
