#include "output/host/report.h"

#include <algorithm>

#include "base/process/worker_pool.h"
#include "base/text.h"
#include "commands/families.h"
#include "commands/host/health.h"
#include "commands/host/replay.h"
#include "health/chronicle.h"

namespace rdmastat::commands {
namespace {

constexpr Parameter<std::string> kRecordings{{.value = "DIR",
                                              .offer = cli::kOfferFiles,
                                              .summary = "Recordings or snapshots, of one host or of many."},
                                             cli::parse_file_name};
constexpr Parameter<std::string> kFromTime{
    {.keyword = "from",
     .value = "TIME",
     .value_may_start_with_dash = true,
     .summary = "02:10, -2h or '2026-12-25 02:10' (an hour before the end)."},
    cli::parse_time};
constexpr Parameter<std::string> kJob{
    {.keyword = "job", .value = "ID", .summary = "Only its hosts, while it ran."}, cli::parse_text};

std::vector<std::string> folders_of(const Arguments& arguments) {
    std::vector<std::string> folders;
    const Word* former = nullptr;
    for (const auto& [word, value] : arguments.given()) {
        const bool follows_date = former == &kFromTime || former == &kToTime;
        if (word == &kRecordings && !(follows_date && cli::is_time_of_day(*value))) folders.push_back(*value);
        former = word;
    }
    if (folders.empty()) throw Error("report needs DIR");
    return folders;
}

HostStory story_of(const files::HostFiles& host, Period period, const std::optional<std::string>& job,
                   const HealthRules& rules) {
    Events troubles;
    const auto add_trouble = [&](Severity severity, std::string message,
                                 std::optional<double> time = std::nullopt) {
        troubles.push_back({{severity, CheckId::kRecording, {}, std::move(message)}, "after", time});
    };
    for (const std::string& problem : host.problems) add_trouble(Severity::kUnknown, problem);
    std::vector<std::string> paths;
    try {
        paths = paths_for(host, period, job);
    } catch (const Error& error) {
        add_trouble(Severity::kUnknown, error.what());
    }
    files::Playback playback(std::move(paths));
    Chronicle chronicle(host.name, period, job, rules);
    while (playback.next()) {
        chronicle.take(playback.moment());
        if (playback.moment().time() > period.to) playback.skip_file();
    }
    for (files::Playback::Damage& damage : playback.take_damage()) {
        if (!damage.is_cut_off || damage.time.value_or(period.from) >= period.from)
            add_trouble(damage.is_cut_off ? Severity::kNote : Severity::kUnknown, std::move(damage.message),
                        damage.time);
    }
    HostStory story = std::move(chronicle).finish(playback.moment());
    std::ranges::move(troubles, std::back_inserter(story.events));
    return story;
}

// Hosts are independent, and on NFS each mostly waits.
template <class Read>
std::vector<HostStory> read_in_parallel(const std::vector<files::HostFiles>& hosts, size_t workers,
                                        Read read) {
    std::vector<HostStory> stories(hosts.size());
    const auto work = [&](size_t index) { stories[index] = read(hosts[index]); };
    WorkerPool().run({hosts.size(), nullptr, work, [](size_t, bool) {}},
                     {.workers = workers, .start_together = true});
    return stories;
}

[[noreturn]] void throw_no_samples(const std::vector<HostStory>& stories,
                                   const std::optional<std::string>& job, bool has_period) {
    std::optional<double> last;
    for (const HostStory& story : stories) {
        if (!story.events.empty())
            throw Error(
                cat("there are no samples; ", story.host, ": ", story.events.front().finding.message));
        last = std::max(last, story.last_before);
    }
    if (job)
        throw Error(cat("no recording has the job ", quote(*job), has_period ? " in that period" : "",
                        "; 'rdmastat ps' shows how jobs are named"));
    throw Error(cat("there are no samples in that period",
                    last ? "; the last before it is of " + output::date_text(*last) : ""));
}

void report_on_recordings(Context& context, const Arguments& arguments) {
    const HealthRules rules = health_rules_of(context, arguments);
    const std::optional<std::string> job = arguments.get(kJob);
    const double now = context.machine.clock().calendar_time();
    cli::Times times =
        cli::resolve_times(time_after(arguments, kFromTime), time_after(arguments, kToTime), now);
    const std::optional<double> end =
        times.from || times.to ? std::optional(std::min(times.to.value_or(now), now)) : std::nullopt;
    if (job && !times.from) times.from = 0;
    const std::vector<files::HostFiles> hosts = files::hosts_in(folders_of(arguments));
    const Period period = period_of(times, hosts, now);

    std::vector<HostStory> stories =
        read_in_parallel(hosts, context.jobs().workers,
                         [&](const files::HostFiles& host) { return story_of(host, period, job, rules); });
    if (std::ranges::none_of(stories, [](const HostStory& story) { return story.covered.has_value(); }))
        throw_no_samples(stories, job, end.has_value());
    if (job)
        std::erase_if(stories, [](const HostStory& story) { return !story.covered && story.events.empty(); });

    const ClusterStory cluster = judge_cluster(std::move(stories), end, job.has_value());
    context.set_status(exit_status_of(output::worst_in(cluster)));
    output::write_report(context.out, cluster, context.format());
    constexpr double kStale = 300;
    if (!end && !job && cluster.covered.to < now - kStale)
        context.notify(cat("the newest sample is ", duration_text(now - cluster.covered.to), " old"));
}

constexpr Slot kReportSlots[] = {{&kRecordings, Use::kRepeatable},
                                 {&kFromTime},
                                 {&kToTime},
                                 {&kJob},
                                 kLinksSlot,
                                 kExcludeSlot,
                                 {&kThreshold, Use::kRepeatable},
                                 {&kThresholds, Use::kRepeatable},
                                 {&kIncrease, Use::kRepeatable},
                                 {&kIgnore, Use::kRepeatable},
                                 {&kThresholdFile, Use::kRepeatable},
                                 {&kExpectPorts},
                                 {&kExpectRate}};

constexpr Command kReportCommands[] = {
    {{"report", kReportSlots, &kBlame,
      "Say which node and rail stood out, and when, with the exit statuses of 'check'.",
      "report /shared/rdmastat from 02:10 to 02:40", kTakesCsv, "rdmastat-report(8)"},
     report_on_recordings,
     Answer::kVerdict},
};

}  // namespace

std::span<const Command> report_commands() { return kReportCommands; }

}  // namespace rdmastat::commands
