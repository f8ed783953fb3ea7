// Who was not seen, and whether that was a crash.
#include <algorithm>
#include <map>

#include "base/text.h"
#include "health/history/limits.h"
#include "health/history/symptoms.h"

namespace rdmastat::history {
namespace {

// A host that began to record when this one stopped, in the same boot, is this one.
const HostSummary* successor_of(const HostSummary& host,
                                const std::multimap<std::string, const HostSummary*>& by_boot) {
    if (!host.last_boot) return nullptr;
    const double last = host.covered ? host.covered->to : host.last_before.value_or(0);
    for (auto [entry, past] = by_boot.equal_range(*host.last_boot); entry != past; ++entry) {
        const HostSummary& other = *entry->second;
        if (&other != &host && !other.last_before && other.covered->from >= last &&
            !is_gap(other.covered->from - last, host.interval))
            return &other;
    }
    return nullptr;
}

void add_silence(HostSummary& host, Severity severity, std::string message, std::optional<Period> when,
                 bool goes_on) {
    host.events.push_back(
        {{severity,
          CheckId::kSilent,
          {},
          std::move(message),
          "See whether the host and its recorder run. If the host is gone for good, remove its folder."},
         severity == Severity::kNote ? Sign::kRemark : Sign::kUnseen,
         when,
         !goes_on,
         goes_on});
}

bool has_two_samples(const HostSummary& host) { return host.covered && host.covered->seconds() > 0; }

// Whether its job came to a halt, or its peers gave up, when it fell silent.
bool is_missed(const Job& job, const HostSummary& host, double time, const Grid& grid) {
    constexpr double kMostLeft = 0.5;
    const Period after{time + host.interval, time + host.interval + kMinute};
    const bool is_planned = std::ranges::any_of(job.pauses, [&](const Pause& pause) {
        return pause.is_planned && pause.slots.past < job.active.past &&
               grid.period_of(pause.slots).touches(after);
    });
    const auto has_later_samples = [&](const Rank& rank) {
        return rank.host != &host && rank.host->covered->to > after.from + kClockDoubt;
    };
    const std::optional<double> before = mean_of(job.gbps, grid.slots_of({time - kMinute, time}));
    return job.first_to_give_up(&host, {time - kClockDoubt, time + kReaction}) ||
           (!is_planned && std::ranges::any_of(job.ranks, has_later_samples) &&
            mean_of(job.gbps, grid.slots_of(after)).value_or(0) < kMostLeft * before.value_or(0));
}

void judge_losses(HostSummary& host, const Work::mapped_type& work, const Grid& grid) {
    // Without a label, more than what storage may take on a host that runs nothing.
    constexpr double kBusy = 0.05;
    for (Event& event : host.events) {
        const CheckId check = event.finding.check;
        const bool is_reboot = check == CheckId::kReboot;
        if (!event.when || event.was_there ||
            (!is_reboot && check != CheckId::kGap && check != CheckId::kSilent))
            continue;
        const double time = event.when->from;
        bool was_working = false;
        bool was_missed = false;
        for (const auto& [job, rank] : work) {
            if (!rank->may_run_at(time, grid)) continue;
            was_missed = was_missed || is_missed(*job, host, time, grid);
            if (time > rank->run.when.to + grid.step) continue;
            was_working = was_working || !rank->run.label.empty() ||
                          std::ranges::any_of(rank->run.ports, [&, active = rank->active](size_t port) {
                              const PortSummary& own = host.ports[port];
                              return mean_of(own.gbps, active) > kBusy * own.rail.line_gbps;
                          });
        }
        if (is_reboot && !was_working && !was_missed) {
            event.finding.severity = Severity::kNote;
            event.finding.message = "rebooted while it was idle";
        } else if (is_reboot || was_missed) {
            event.sign = Sign::kHostLost;
            event.finding.severity = Severity::kCritical;
            event.finding.message =
                is_reboot ? "fell silent while it worked, and rebooted" : "fell silent while it worked";
            event.finding.advice =
                "Read its kernel log and its BMC's event log: it crashed, hung or lost power.";
        }
    }
}

}  // namespace

void judge_coverage(Cluster& cluster, const Expectation& expectation) {
    constexpr double kShortestSilence = 5;
    constexpr double kLongestSlack = 120;
    constexpr double kStale = 300;
    std::multimap<std::string, const HostSummary*> by_boot;
    Work work = work_of_hosts(cluster.jobs);
    for (const HostSummary& host : cluster.hosts) {
        if (host.covered && host.first_boot && host.covered->from > cluster.covered.from)
            by_boot.emplace(*host.first_boot, &host);
    }
    const bool has_rises = std::ranges::any_of(cluster.hosts, has_two_samples);
    for (HostSummary& host : cluster.hosts) {
        if (host.clock_lead != 0)
            host.events.push_back(
                {{Severity::kNote,
                  CheckId::kClock,
                  {},
                  cat("has a clock that is ", duration_text(std::abs(host.clock_lead)),
                      host.clock_lead > 0 ? " ahead" : " behind", "; its times are corrected here"),
                  "Check its time service."},
                 Sign::kRemark});
        if (!host.covered) {
            if (host.last_before) {
                add_silence(host, Severity::kUnknown, "has no samples",
                            Period{*host.last_before, cluster.covered.to}, true);
            } else if (host.events.empty()) {
                add_silence(host, Severity::kNote,
                            "has samples only after this period: it is new, or its clock is ahead",
                            std::nullopt, false);
            }
            continue;
        }
        const Period covered = *host.covered;
        if (host.interval == 0) {
            if (has_rises && !has_two_samples(host))
                add_silence(host, Severity::kUnknown, "has only one snapshot, so no rise can be seen",
                            std::nullopt, false);
            judge_losses(host, work[&host], cluster.grid);
            continue;
        }
        // A clock that is a little behind looks like silence, and only a job's rhythm could tell.
        const double least = std::max(3 * host.interval, kShortestSilence);
        const double slack = std::max(least, std::min(cluster.covered.seconds() / 10, kLongestSlack));
        // Half a sample is missing after a kill, but half a file after a copy that failed.
        const double end = cluster.hosts.size() > 1
                               ? cluster.covered.to
                               : expectation.asked.value_or(expectation.now.value_or(INFINITY));
        const double due = std::max({host.ends_cut_off ? end - least : 0, cluster.covered.to - slack,
                                     expectation.asked.value_or(0) - std::max(slack, kMinute),
                                     expectation.now.value_or(0) - std::max(least, kStale)});
        // The period was cut by the clock that it had.
        const bool goes_on = host.first_after && !is_gap(*host.first_after - covered.to, host.interval);
        const auto misses_it = [&](const auto& entry) {
            return entry.second->may_run_at(covered.to, cluster.grid) &&
                   is_missed(*entry.first, host, covered.to, cluster.grid);
        };
        const bool is_silent = covered.to < due || (covered.to < cluster.covered.to - least &&
                                                    std::ranges::any_of(work[&host], misses_it));
        if (is_silent && !host.is_done && !goes_on) {
            const HostSummary* successor = successor_of(host, by_boot);
            add_silence(host, successor != nullptr ? Severity::kNote : Severity::kUnknown,
                        successor != nullptr ? "is now called " + successor->host : "has no samples",
                        Period{covered.to, std::max(covered.to, cluster.covered.to)}, true);
        }
        if (covered.from > cluster.covered.from + slack && !expectation.is_of_one_job && !host.last_before)
            add_silence(host, Severity::kNote, "has no samples", Period{cluster.covered.from, covered.from},
                        false);
        judge_losses(host, work[&host], cluster.grid);
    }
}

}  // namespace rdmastat::history
