#include "health/history/jobs.h"

#include <algorithm>
#include <map>
#include <set>

#include "base/host_list.h"
#include "base/quantile.h"
#include "base/text.h"
#include "health/history/limits.h"
#include "model/job.h"

namespace rdmastat::history {
namespace {

void add_traffic(Series& sum, const Series& gbps) {
    for (Slot slot = sum.first; slot < sum.slots().past; ++slot) {
        if (const float value = gbps.at(slot); is_known(value))
            sum[slot] = is_known(sum[slot]) ? sum[slot] + value : value;
    }
}

// Of the host's ports that the test holds for.
template <class Test>
Series traffic_of(const HostSummary& host, Slots slots, Test counts) {
    Series sum{slots.first, std::vector<float>(static_cast<size_t>(slots.size()), kNotKnown)};
    for (size_t port = 0; port < host.ports.size(); ++port) {
        if (!host.ports[port].gbps.values.empty() && counts(port)) add_traffic(sum, host.ports[port].gbps);
    }
    return sum;
}

// QPs that were made through DEVX are in no list, so there only the traffic shows a job.
std::vector<Run> unlabelled_runs_of(const HostSummary& host, const Grid& grid) {
    const Slots slots = grid.slots_of(*host.covered);
    Series free = traffic_of(host, slots, [](size_t) { return true; });
    double least = kPause * best_of(free, grid.slots_in(kMinute)).value_or(0);
    double line = 0;
    for (const PortSummary& port : host.ports) line = std::max(line, port.rail.line_gbps);
    least = std::max(least, kIdle * line);
    std::ranges::fill(free.values, 0.0F);
    std::vector<Series> by_port;
    for (size_t port = 0; port < host.ports.size(); ++port) {
        Series& gbps = by_port.emplace_back(host.ports[port].gbps);
        for (const Run& run : host.runs) {
            if (std::ranges::count(run.ports, port) == 0) continue;
            const Slots taken =
                grid.slots_of(run.when.widened(host.interval + grid.step, host.interval + grid.step));
            for (Slot slot = std::max(taken.first, gbps.first);
                 slot < std::min(taken.past, gbps.slots().past); ++slot)
                gbps[slot] = 0;
        }
        add_traffic(free, gbps);
    }
    std::vector<Run> runs;
    for (const Slots busy :
         stretches_in(slots, grid.slots_in(kUsualSpan), [&](Slot slot) { return free.at(slot) > least; })) {
        if (grid.period_of(busy).seconds() < std::min(kShortestStall, host.covered->seconds() / 2)) continue;
        std::vector<double> loads;
        loads.reserve(by_port.size());
        for (const Series& gbps : by_port) loads.push_back(mean_of(gbps, busy).value_or(0));
        Run& run = runs.emplace_back(Run{"", grid.period_of(busy)});
        for (size_t port = 0; port < loads.size(); ++port) {
            if (loads[port] > kPause * std::ranges::max(loads)) run.ports.push_back(port);
        }
    }
    return runs;
}

// Whether two series rise and fall together.
class Rhythm {
public:
    Rhythm(const Rank& rank, const Grid& grid) : rank_(rank), grid_(grid) {}

    // `shift` is by how many slots the rank's clock is ahead.
    bool fits(const Series& other, Slot shift) const {
        constexpr double kMostApart = 0.4;
        constexpr double kMostTimes = 4;
        const Slot width = grid_.slots_in(std::max(kMinute, 3 * rank_.host->interval));
        const Slots both = span_with(other, shift);
        std::vector<std::pair<double, double>> windows;
        double own_sum = 0;
        double other_sum = 0;
        for (Slot first = both.first; first < both.past; first += width) {
            std::pair<double, double>& window = windows.emplace_back();
            for (Slot slot = first; slot < first + width; ++slot) {
                if (const auto pair = pair_at(other, slot, shift))
                    window.first += pair->first, window.second += pair->second;
            }
            own_sum += window.first;
            other_sum += window.second;
        }
        if (own_sum <= 0 || own_sum > kMostTimes * other_sum || other_sum > kMostTimes * own_sum)
            return false;
        const double scale = own_sum / other_sum;
        const double most = kMostApart * std::ranges::max(windows).first;
        return std::ranges::all_of(
            windows, [&](auto window) { return std::abs(window.first - scale * window.second) <= most; });
    }

    // The shift at which it comes closest.
    Slot best_shift(const Series& other) const {
        const double scale =
            mean_of(rank_.gbps, rank_.gbps.slots()).value_or(0) / mean_of(other, other.slots()).value_or(1);
        const Slot reach = grid_.slots_in(kLargestSkew);
        std::pair<double, Slot> best{std::numeric_limits<double>::max(), 0};
        for (Slot shift = -reach; shift <= reach; ++shift) {
            Mean distance;
            const Slots both = span_with(other, shift);
            for (Slot slot = both.first; slot < both.past; ++slot) {
                if (const auto pair = pair_at(other, slot, shift))
                    distance.add(static_cast<float>(std::abs(pair->first - scale * pair->second)));
            }
            if (2 * distance.count() > other.slots().size())
                best = std::min(best, {*distance.value(), shift});
        }
        return best.second;
    }

private:
    Slots span_with(const Series& other, Slot shift) const {
        return {std::min(other.first, rank_.gbps.first - shift),
                std::max(other.slots().past, rank_.gbps.slots().past - shift)};
    }

    // Outside its own time a job sends nothing, as far as the host has samples.
    std::optional<std::pair<double, double>> pair_at(const Series& other, Slot slot, Slot shift) const {
        const double time = grid_.period_of({slot + shift, slot + shift}).from;
        const float own = rank_.gbps.at(slot + shift);
        if (slot < 0 || slot >= grid_.size - 1 || time < rank_.host->covered->from ||
            time + grid_.step > rank_.host->covered->to || !is_known(own) || !is_known(other.at(slot)))
            return std::nullopt;
        return std::pair<double, double>(own, other.at(slot));
    }

    const Rank& rank_;
    const Grid& grid_;
};

std::vector<Rank> ranks_in(std::span<HostSummary> hosts, const Grid& grid) {
    std::vector<Rank> ranks;
    for (HostSummary& host : hosts) {
        if (!host.covered) continue;
        std::vector<Run> runs = unlabelled_runs_of(host, grid);
        runs.insert(runs.end(), host.runs.begin(), host.runs.end());
        for (Run& run : runs) {
            Rank& rank = ranks.emplace_back(Rank{&host, std::move(run)});
            rank.gbps = traffic_of(host, grid.slots_of(rank.run.when),
                                   [&](size_t port) { return std::ranges::count(rank.run.ports, port) > 0; });
            rank.gbps.elsewhere = 0;
            rank.active = active_part_of(rank.gbps, grid);
        }
    }
    return ranks;
}

void sum_up(Job& job, const Grid& grid) {
    job.when = job.ranks.front().run.when;
    for (const Rank& rank : job.ranks) job.when = job.when.with(rank.run.when);
    const Slots slots = grid.slots_of(job.when);
    std::vector<Series> others;
    std::vector<const Series*> own;
    std::vector<const Series*> aside;
    others.reserve(job.ranks.size());
    for (Rank& rank : job.ranks) {
        // A rank that has left says nothing of the pace of those that are left.
        rank.gbps.elsewhere = kNotKnown;
        own.push_back(&rank.gbps);
        for (const PortSummary& port : rank.host->ports) {
            for (const Event& event : port.events) {
                if (event.sign == Sign::kGaveUp) job.give_ups.emplace(event.when->from, rank.host);
            }
        }
        aside.push_back(&others.emplace_back(traffic_of(*rank.host, rank.gbps.slots(), [&](size_t port) {
            return std::ranges::count(rank.run.ports, port) == 0;
        })));
    }
    job.gbps = mean_of(own, slots);
    job.gbps.elsewhere = 0;
    for (Rank& rank : job.ranks) rank.gbps.elsewhere = 0;
    job.active = active_part_of(job.gbps, grid);
    job.pauses = pauses_in(job.gbps, mean_of(aside, slots), grid);
}

// The longest of a job's ranks stands for it, and so comes first.
void gather_by_rhythm(std::vector<Rank> ranks, const Grid& grid, std::vector<Job>& jobs) {
    std::ranges::stable_sort(ranks, std::greater{}, [](const Rank& rank) { return rank.active.size(); });
    std::multimap<Slot, size_t> by_start;
    for (Rank& rank : ranks) {
        const Slot doubt = grid.slots_in(kClockDoubt + rank.host->interval);
        const bool saw_start = rank.active.first > grid.slot_at(rank.host->covered->from) + 1;
        const bool saw_end =
            is_known(traffic_of(*rank.host, {rank.active.past + 1, rank.active.past + 2}, [](size_t) {
                         return true;
                     }).values.front());
        const auto past = by_start.upper_bound(rank.active.first + doubt);
        const auto found =
            std::find_if(saw_start ? by_start.lower_bound(rank.active.first - doubt) : by_start.begin(), past,
                         [&](const auto& entry) {
                             const Rank& other = jobs[entry.second].ranks.front();
                             if (other.host == rank.host || other.run.label.empty() != rank.run.label.empty())
                                 return false;
                             if (saw_end && std::abs(other.active.past - rank.active.past) > doubt)
                                 return false;
                             Series seen = rank.gbps;
                             // A host that died, and came back, has not left the rhythm by sending nothing.
                             if (!saw_end) seen.elsewhere = kNotKnown;
                             return Rhythm({rank.host, {}, std::move(seen)}, grid).fits(other.gbps, 0);
                         });
        if (found != past) {
            jobs[found->second].label.clear();
            jobs[found->second].ranks.push_back(std::move(rank));
        } else {
            by_start.emplace(rank.active.first, jobs.size());
            jobs.push_back({rank.run.label, {}});
            jobs.back().ranks.push_back(std::move(rank));
        }
    }
}

std::vector<Job> jobs_in(std::span<HostSummary> hosts, const Grid& grid) {
    std::map<std::string, std::vector<Rank>> by_label;
    for (Rank& rank : ranks_in(hosts, grid)) by_label[rank.run.label].push_back(std::move(rank));
    std::vector<Job> jobs;
    std::vector<Rank> loose;
    for (auto& [label, ranks] : by_label) {
        const auto is_elsewhere = [&first = ranks.front()](const Rank& rank) {
            return rank.host != first.host;
        };
        if (is_of_slurm(label) || (!label.empty() && std::ranges::any_of(ranks, is_elsewhere))) {
            jobs.push_back({label, std::move(ranks)});
        } else {
            std::ranges::move(ranks, std::back_inserter(loose));
        }
    }
    gather_by_rhythm(std::move(loose), grid, jobs);
    for (Job& job : jobs) sum_up(job, grid);
    std::ranges::stable_sort(jobs, {}, [](const Job& job) { return job.when.from; });
    return jobs;
}

void set_clock_back(HostSummary& host, Slot slots, const Grid& grid) {
    const double seconds = static_cast<double>(slots) * grid.step;
    const auto move = [&](Period& period) { period = period.widened(seconds, -seconds); };
    const auto move_all = [&](Events& events) {
        for (Event& event : events) {
            if (event.when) move(*event.when);
            std::ranges::for_each(event.bursts, move);
        }
    };
    move(*host.covered);
    move_all(host.events);
    for (Run& run : host.runs) move(run.when);
    for (PortSummary& port : host.ports) {
        move_all(port.events);
        for (Series* series : {&port.gbps, &port.held, &port.pausing, &port.marked, &port.errors})
            series->first -= slots;
    }
    if (host.last_before) *host.last_before -= seconds;
    if (host.first_after) *host.first_after -= seconds;
    host.clock_lead += seconds;
}

// One edge may be a rank that starts late. Two that are off by the same time are a clock.
bool has_two_edges(const Job& job, const Grid& grid) {
    const Rank& rank = job.ranks.front();
    const Period active = grid.period_of(rank.active);
    const auto is_inside = [&](const Pause& pause) { return pause.slots.past <= rank.active.past; };
    return std::ranges::any_of(pauses_in(rank.gbps, {}, grid), is_inside) ||
           rank.host->covered->widened(-kClockDoubt, -kClockDoubt).contains(active);
}

// The middle rank's traffic in each slot. In a mean, one clock that is off would blur the edges for all.
Series beat_of(const Job& job) {
    Series beat{job.gbps.first, {}, 0};
    std::vector<double> values;
    for (Slot slot = beat.first; slot < job.gbps.slots().past; ++slot) {
        values.clear();
        for (const Rank& rank : job.ranks) {
            if (is_known(rank.gbps.at(slot))) values.push_back(rank.gbps.at(slot));
        }
        beat.values.push_back(values.empty() ? kNotKnown : static_cast<float>(median_of(values)));
    }
    return beat;
}

bool correct_clocks(const std::vector<Job>& jobs, const Grid& grid) {
    constexpr size_t kMostTried = 4;
    std::vector<const Job*> large;
    for (const Job& job : jobs) {
        if (job.ranks.size() >= kFewestHosts && job.label.empty() && has_two_edges(job, grid))
            large.push_back(&job);
    }
    std::ranges::stable_sort(large, std::greater{}, [](const Job* job) { return job->ranks.size(); });
    large.resize(std::min(large.size(), kMostTried));

    std::map<HostSummary*, Slot> shifts;
    std::set<const HostSummary*> in_step;
    std::map<const Job*, Series> beats;
    const auto compare = [&](const Rank& rank, const Job& job) {
        const Series& beat = beats.contains(&job) ? beats[&job] : beats[&job] = beat_of(job);
        const Rhythm rhythm(rank, grid);
        if (rhythm.fits(beat, 0)) return static_cast<void>(in_step.insert(rank.host));
        const Slot shift = rhythm.best_shift(beat);
        if (std::abs(shift) > 1 && rhythm.fits(beat, shift)) shifts.emplace(rank.host, shift);
    };
    for (const Job& job : jobs) {
        if (job.ranks.size() >= kFewestHosts && has_two_edges(job, grid)) {
            for (const Rank& rank : job.ranks) compare(rank, job);
        } else if (job.ranks.size() == 1 && !is_of_slurm(job.label)) {
            for (const Job* other : large) {
                if (other->when.touches(job.when)) compare(job.ranks.front(), *other);
            }
        }
    }
    std::erase_if(shifts, [&](const auto& entry) { return in_step.contains(entry.first); });
    for (const auto& [host, shift] : shifts) set_clock_back(*host, shift, grid);
    return !shifts.empty();
}

}  // namespace

bool Rank::has(const PortSummary& port) const {
    return std::ranges::any_of(run.ports, [&](size_t own) { return &host->ports[own] == &port; });
}

bool Rank::may_run_at(double time, const Grid& grid) const {
    return run.when.widened(0, run.label.empty() ? kShortestStall : grid.step / 2).contains(time);
}

std::optional<double> Job::first_to_give_up(const HostSummary* other_than, Period period) const {
    for (auto entry = give_ups.lower_bound(period.from); entry != give_ups.end() && entry->first <= period.to;
         ++entry) {
        if (entry->second != other_than) return entry->first;
    }
    return std::nullopt;
}

Job::Rails Job::rails() const {
    Rails rails;
    for (const Rank& rank : ranks) {
        for (const size_t port : rank.run.ports)
            rails[rank.host->ports[port].name].push_back(&rank.host->ports[port]);
    }
    return rails;
}

Work work_of_hosts(const std::vector<Job>& jobs) {
    Work work;
    for (const Job& job : jobs) {
        for (const Rank& rank : job.ranks) work[rank.host].emplace_back(&job, &rank);
    }
    return work;
}

std::vector<std::string> Job::host_names() const {
    std::vector<std::string> names;
    names.reserve(ranks.size());
    for (const Rank& rank : ranks) names.push_back(rank.host->host);
    sort_unique(names);
    return names;
}

std::string Job::name() const {
    constexpr size_t kWidth = 40;
    if (label.empty()) return "the job on " + host_list_text(host_names(), kWidth);
    return "job " + label.substr(is_of_slurm(label) ? kOfSlurm.size() : 0);
}

std::vector<Job> find_jobs(std::span<HostSummary> hosts, const Grid& grid) {
    std::vector<Job> jobs = jobs_in(hosts, grid);
    return correct_clocks(jobs, grid) ? jobs_in(hosts, grid) : std::move(jobs);
}

}  // namespace rdmastat::history
