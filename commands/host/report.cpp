#include "output/host/report.h"

#include <algorithm>

#include "base/process/worker_pool.h"
#include "base/saving.h"
#include "base/text.h"
#include "commands/families.h"
#include "commands/host/health.h"
#include "commands/host/log_question.h"
#include "commands/host/replay.h"
#include "commands/page_file.h"
#include "files/recording/fabric_summaries.h"
#include "files/recording/fabrics_at.h"
#include "files/recording/recording_choice.h"
#include "model/job.h"
#include "output/host/timeline.h"
#include "output/page/incident_page.h"

namespace rdmastat::commands {
namespace {

constexpr Parameter<std::string> kRecordings{{.value = "DIR",
                                              .offer = cli::kOfferFiles,
                                              .summary = "Recordings or snapshots, of one host or of many."},
                                             cli::parse_file_name};
constexpr Parameter<std::string> kJob{
    {.keyword = "job", .value = "ID", .summary = "Only this job's hosts, and only while it ran."},
    cli::parse_text};

constexpr Parameter<std::string> kJobLog{{.keyword = "log",
                                          .value = "FILE",
                                          .offer = cli::kOfferFiles,
                                          .summary = "Start from the errors of NCCL or UCX in a job's log. "
                                                     "More files may follow, and DIR may be left out."},
                                         cli::parse_file_name};

constexpr Word kByJobs{
    {.keyword = "by job", .summary = "List the jobs, each with its hosts, traffic and verdict."}};

constexpr Parameter<std::string> kReportPage{
    {.keyword = "output",
     .value = "FILE.html",
     .offer = cli::kOfferFiles,
     .summary = "Also write a web page with the traffic and a heat map."},
    parse_page_name};

std::vector<std::string> folders_of(const Arguments& arguments) {
    std::vector<std::string> folders = arguments.all(kRecordings);
    if (folders.empty() && !arguments.has(kJobLog)) throw Error("report needs DIR, or log FILE");
    return folders;
}

[[noreturn]] void throw_no_samples(const std::vector<history::HostSummary>& hosts,
                                   const std::optional<std::string>& job, bool has_period) {
    std::optional<double> last;
    for (const history::HostSummary& host : hosts) {
        if (!host.events.empty())
            throw Error(cat("there are no samples; ", host.host, ": ", host.events.front().finding.message));
        last = std::max(last, host.last_before);
    }
    if (job)
        throw Error(cat("no recording has the job ", quote(*job), has_period ? " in that period" : "",
                        "; 'by job' lists the jobs"));
    throw Error(cat("there are no samples in that period",
                    last ? "; the last before it is of " + output::date_text(*last) : ""));
}

// The last hour of recordings that have ended has an end too. Or else a snapshot from months later would
// stretch it.
Period period_to_report(const cli::Times& times, const std::vector<files::HostFiles>& hosts, double now) {
    Period period = period_of(times, hosts, now);
    const double end = period.from + kUsualPeriod + files::kLongestRecording;
    if (!times.from && !times.to && files::has_recorders(hosts) && end < now) period.to = end;
    return period;
}

bool has_samples(const history::HostSummary& host) { return host.covered.has_value(); }

// A pod or a container is on one host, and only their rhythm shows which others belong to its job.
std::optional<Period> span_of_lone_label(const std::vector<history::HostSummary>& hosts,
                                         const std::string& job) {
    if (std::ranges::count_if(hosts, has_samples) != 1) return std::nullopt;
    const history::HostSummary& host = *std::ranges::find_if(hosts, has_samples);
    const bool is_shared = std::ranges::any_of(
        host.runs, [&](const history::Run& run) { return is_job(run.label, job) && is_of_slurm(run.label); });
    return is_shared ? std::nullopt : host.covered;
}

void save_report_page(Context& context, const std::string& path, const history::Report& report,
                      const files::Recordings& found) {
    const bool is_saved = save_page(context, path, [&] {
        const fabric::NameMap names = fabric::load_name_map(context.options().access.name_map, context.etc);
        return output::incident_page_text(report, files::fabrics_at(found, report.cluster().covered, names));
    });
    if (!is_saved && context.status() == 0) context.set_status(exit_status_of(Severity::kUnknown));
}

void report_on_recordings(Context& context, const Arguments& arguments) {
    const HealthRules rules = health_rules_of(context, arguments);
    const Grading grading(context, arguments);
    const std::optional<std::string> job = arguments.get(kJob);
    const std::optional<std::string> page = arguments.get(kReportPage);
    if (page) require_savable(*page);
    const double now = context.machine.clock().calendar_time();
    const size_t workers = context.jobs().workers;
    cli::Times times = cli::resolve_times(arguments.get(kFromTime), arguments.get(kToTime), now);
    const bool has_period = times.from || times.to;
    std::optional<LogQuestion> log;
    if (arguments.has(kJobLog)) log.emplace(arguments.all(kJobLog), folders_of(arguments), times, now);
    if (job && !times.from) times.from = 0;
    files::Recordings found = log ? log->recordings() : files::hosts_and_fabrics_in(folders_of(arguments));
    if (!log || job) found.require_hosts(folders_of(arguments));
    std::vector<files::HostFiles>& hosts = found.hosts;
    if (arguments.has(kHostList)) keep_named(hosts, arguments.joined(kHostList));
    run_in_parallel(hosts.size(), workers, [&](size_t host) { files::list_recordings(hosts[host]); });
    if (log && !job) times = log->times_for(hosts);

    files::Summaries summaries =
        files::summaries_of(hosts, period_to_report(times, hosts, now), job, rules, now, workers);
    if (std::ranges::none_of(summaries.hosts, has_samples)) {
        if (!log || job) throw_no_samples(summaries.hosts, job, has_period);
        summaries = log->without_samples(hosts, rules, workers);
    }
    if (const std::optional<Period> span = job ? span_of_lone_label(summaries.hosts, *job) : std::nullopt)
        summaries = files::summaries_of(hosts, *span, std::nullopt, rules, now, workers);
    if (job)
        std::erase_if(summaries.hosts,
                      [](const history::HostSummary& host) { return !host.covered && host.events.empty(); });

    double newest = 0;
    for (const history::HostSummary& host : summaries.hosts)
        newest = std::max(newest, host.covered.value_or(Period{}).to);
    history::Expectation expectation{std::nullopt, std::nullopt, job.has_value(), arguments.has(kHostList)};
    if (times.to) {
        expectation.asked = std::min(*times.to, now);
    } else if (files::should_be_recording(hosts, newest, now)) {
        expectation.now = now;
    }
    history::FabricSummary fabric = files::fabric_summary_of(
        found, summaries, rules, fabric::load_name_map(context.options().access.name_map, context.etc));
    if (log) log->choose(summaries.hosts, fabric, expectation);
    history::Report report(std::move(summaries.hosts), std::move(fabric), summaries.grid, expectation, job);
    if (log) log->add_to(report);
    grade(report, grading, rules);
    context.set_status(exit_status_of(report.status()));
    if (page) save_report_page(context, *page, report, found);
    (arguments.has(kByJobs) ? output::write_report_by_job : output::write_report)(context.out, report,
                                                                                  context.format());
}

constexpr auto kReportSlots = cli::joined_slots({{&kRecordings, Use::kRepeatable},
                                                 {&kJob},
                                                 {&kFromTime},
                                                 {&kToTime},
                                                 {&kJobLog, Use::kRepeatable},
                                                 {&kByJobs},
                                                 {&kReportPage},
                                                 {&kHostList, Use::kRepeatable},
                                                 kLinksSlot,
                                                 kExcludeSlot},
                                                kGradingSlots, kExpectSlots, kCounterRuleSlots);

constexpr Command kReportCommands[] = {
    {{"report", kReportSlots, &kBlame, "Name the cause of a slow or failed job, from recordings or its log.",
      "report /shared/rdmastat from 02:10 to 02:40", kTakesCsv, "rdmastat-report(8)"},
     report_on_recordings,
     Answer::kVerdict},
};

}  // namespace

std::span<const Command> report_commands() { return kReportCommands; }

}  // namespace rdmastat::commands
