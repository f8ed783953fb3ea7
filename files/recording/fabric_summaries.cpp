#include "files/recording/fabric_summaries.h"

#include <algorithm>
#include <map>

#include "base/error.h"
#include "base/text.h"
#include "fabric/history/fabric_log.h"
#include "files/fabric/fabric_file.h"
#include "files/recording/fabric_playback.h"
#include "files/recording/fabrics_at.h"

namespace rdmastat::files {

using history::HostSummary;

namespace {

// `followed` has the switches that other recorders have seen, since two may record one fabric.
void follow_fabric(const HostFiles& recording, Period period, const fabric::NameMap& names,
                   std::map<mad::Guid, Period>& followed, fabric::FabricLog& log, HostSummary& troubles) {
    const auto add_gap = [&](Period when, Severity severity) {
        troubles.events.push_back(
            {{severity,
              CheckId::kGap,
              {},
              "was not recorded",
              cat("See whether the recorder of ", recording.name, " ran.")},
             severity == Severity::kNote ? history::Sign::kRemark : history::Sign::kUnseen,
             when});
    };
    for (const std::string& problem : recording.problems) add_trouble(troubles, problem, false, std::nullopt);
    // The sweep after the period's end tells of its last seconds.
    constexpr double kOneSweep = 60;
    FabricPlayback playback = play_fabric(recording, period.widened(0, kOneSweep), names);
    std::optional<Period> seen;
    std::optional<Period> seen_by_other;
    double interval = 0;
    std::vector<mad::Guid> switches;
    while (playback.next()) {
        const FabricSample& sample = playback.sample();
        const fabric::Topology& topology = sample.fabric.topology();
        const double time = sample.time();
        for (const uint32_t node : switches.empty() ? topology.switches() : std::vector<uint32_t>()) {
            if (const auto other = followed.find(switches.emplace_back(topology.nodes[node].info.guid));
                other != followed.end())
                seen_by_other = other->second;
        }
        interval = sample.interval;
        if (is_gap(period.from - time, interval) || (seen_by_other && seen_by_other->contains(time)))
            continue;
        if (seen && sample.gap) add_gap(*sample.gap, Severity::kUnknown);
        log.take(seen ? &*sample.before : nullptr, sample.fabric.sweep, sample.surveyed);
        seen = seen.value_or(Period{time, time}).with({time, time});
    }
    log.end_recording();
    for (const SampleFiles::Damage& damage : playback.take_damage()) {
        if (!damage.is_cut_off) add_trouble(troubles, damage.message, false, damage.time);
    }
    if (seen_by_other) return;
    if (!seen) return add_gap(period, switches.empty() ? Severity::kNote : Severity::kUnknown);
    for (const mad::Guid guid : switches) followed.emplace(guid, *seen);
    if (is_gap(seen->from - period.from, interval)) add_gap({period.from, seen->from}, Severity::kNote);
    if (is_gap(period.to - seen->to, interval)) add_gap({seen->to, period.to}, Severity::kUnknown);
}

}  // namespace

history::FabricSummary fabric_summary_of(const Recordings& found, const Summaries& hosts,
                                         const HealthRules& rules, const fabric::NameMap& names) try {
    std::vector<std::optional<Period>> spans(hosts.hosts.size());
    std::ranges::transform(hosts.hosts, spans.begin(), &HostSummary::covered);
    const history::Question question{span_of_all(spans).value_or(hosts.grid.period_of({0, hosts.grid.size})),
                                     std::nullopt, rules, hosts.grid};
    history::Budget budget(hosts.bytes);
    fabric::FabricLog log(question, budget);
    HostSummary troubles;
    std::map<mad::Guid, Period> followed;
    for (const HostFiles& recording : found.fabrics)
        follow_fabric(recording, question.period, names, followed, log, troubles);
    for (const std::string& path : nearest_first(found.fabric_files, question.period)) {
        try {
            log.take_file(load_fabric(path, names).sweep);
        } catch (const Error& error) {
            add_trouble(troubles, error.what(), true, std::nullopt);
        }
    }
    history::FabricSummary summary = std::move(log).finish();
    std::ranges::move(troubles.events, std::back_inserter(summary.whole.events));
    return summary;
} catch (const history::Budget::Exceeded&) {
    throw_over_budget(history::Budget::kMostBytes);
}

}  // namespace rdmastat::files
