#include "commands/host/log_question.h"

#include <algorithm>
#include <filesystem>
#include <set>

#include "base/error.h"
#include "base/text.h"
#include "files/fabric/fabric_file.h"
#include "files/job_log_file.h"
#include "files/recording/recording_choice.h"
#include "health/history/limits.h"
#include "model/job.h"
#include "output/host/timeline.h"

namespace rdmastat::commands {
namespace {

// Enough to tell a job's usual pace before it failed. A job that hangs may write its log long after that.
constexpr double kBeforeErrors = 900;
constexpr double kBeforeLastLine = 3600;

// A log may quote a line of ibnetdiscover.
bool is_of_fabric(const std::string& path) {
    try {
        return files::is_fabric_file(path) && !files::load_fabric(path, {}).topology().links().empty();
    } catch (const Error&) {
        return false;
    }
}

}  // namespace

LogQuestion::LogQuestion(std::vector<std::string> logs, const std::vector<std::string>& others,
                         cli::Times times, double now)
    : asked_(times), now_(now) {
    for (const std::string& path : others) {
        std::error_code error;
        (std::filesystem::is_directory(path, error)                            ? folders_
         : std::filesystem::is_regular_file(path, error) && is_of_fabric(path) ? fabric_files_
                                                                               : logs)
            .push_back(path);
    }
    log_ = files::load_job_log(logs, times, now);
    for (const logs::Complaint& complaint : log_.complaints) {
        if (complaint.when) errors_ = errors_.value_or(*complaint.when).with(*complaint.when);
    }
    if (log_.is_cut)
        remark(Severity::kNote, "the log has so many different errors that only the earliest were kept",
               "'from' and 'to' choose others.");
}

void LogQuestion::remark(Severity severity, std::string message, std::string advice) {
    remarks_.push_back({{severity, CheckId::kJobLog, {}, std::move(message), std::move(advice)},
                        severity == Severity::kNote ? history::Sign::kRemark : history::Sign::kUnseen});
}

files::Recordings LogQuestion::recordings() const {
    files::Recordings found = files::hosts_and_fabrics_in(folders_);
    if (!folders_.empty() && found.fabrics.empty() && found.fabric_files.empty())
        found.require_hosts(folders_);
    found.fabric_files.insert(found.fabric_files.end(), fabric_files_.begin(), fabric_files_.end());
    return found;
}

cli::Times LogQuestion::times_for(std::span<const files::HostFiles> hosts) {
    const bool has_recordings = files::has_recorders(hosts);
    const double end = has_recordings ? std::min(log_.last_written, files::end_of_recordings(hosts, now_))
                                      : log_.last_written;
    period_ =
        errors_ ? errors_->widened(kBeforeErrors, history::kReaction) : Period{end - kBeforeLastLine, end};
    period_.to = asked_.to.value_or(asked_.from && !errors_ ? std::max(now_, *asked_.from) : period_.to);
    period_.from = asked_.from.value_or(errors_ ? period_.from : period_.to - kBeforeLastLine);
    // Snapshots are few, and those around the errors may be hours apart.
    if (!has_recordings && !hosts.empty()) return asked_;
    if (has_recordings && !errors_ && !log_.complaints.empty() && !asked_.from && !asked_.to)
        remark(Severity::kNote, "the errors in the log have no times, so the period is a guess",
               "Give 'from' and 'to', or 'job', if the job failed at another time.");
    return {period_.from, period_.to};
}

files::Summaries LogQuestion::without_samples(std::span<const files::HostFiles> hosts,
                                              const HealthRules& rules, size_t workers) {
    if (!hosts.empty()) {
        const double end = files::end_of_recordings(hosts, now_);
        for_names_ =
            files::summaries_of(hosts, {end - history::kUsualSpan, end}, std::nullopt, rules, now_, workers)
                .hosts;
        remark(Severity::kUnknown,
               cat("no host has samples at ", output::date_text(errors_ ? errors_->from : period_.to),
                   ", so the recordings gave only names, as they last were"),
               "If the log is of another time zone, set TZ to that.");
    }
    return {history::Grid::over(period_, 0), {}};
}

void LogQuestion::choose(std::vector<history::HostSummary>& hosts, const history::FabricSummary& fabric,
                         history::Expectation& expectation) {
    failures_ = failures_in(log_, directory_.emplace(log_, hosts.empty() ? for_names_ : hosts, fabric));
    // The recordings need not go on after the job has failed.
    if (!asked_.to) expectation.asked = errors_ ? std::optional(errors_->from) : std::nullopt;
    if (failures_.empty()) return;

    std::set<std::string> named;
    for (const std::string& host : log_.hosts) named.insert(directory_->party_of({host}).host);
    for (const logs::Failure& failure : failures_) {
        for (const logs::Voice& voice : failure.all) named.insert({voice.from.host, voice.about.host});
    }
    std::set<std::string> labels;
    bool has_any = false;
    for (const history::HostSummary& host : hosts) {
        if (!named.contains(host.host) || !host.covered) continue;
        has_any = true;
        for (const history::Run& run : host.runs) {
            if (is_of_slurm(run.label) &&
                (!errors_ || run.when.widened(0, history::kReaction).touches(*errors_)))
                labels.insert(run.label);
        }
    }
    expectation.is_of_some_hosts = true;
    const auto has_name = [](const logs::Failure& failure) {
        return !failure.suspects.empty() && std::ranges::all_of(failure.suspects, &logs::Party::is_named);
    };
    // Otherwise the host that did it may be any.
    if (!has_any || (labels.empty() && !std::ranges::all_of(failures_, has_name))) return;
    std::erase_if(hosts, [&](const history::HostSummary& host) {
        return !named.contains(host.host) && std::ranges::none_of(host.runs, [&](const history::Run& run) {
            return labels.contains(run.label);
        });
    });
}

void LogQuestion::add_to(history::Report& report) {
    const std::string files = log_.files.size() == 1 ? log_.files.front() : plural(log_.files.size(), "file");
    if (failures_.empty())
        remark(report.cluster().hosts.empty() ? Severity::kUnknown : Severity::kNote,
               cat("NCCL and UCX tell of no failed connection, port or adapter in ", files,
                   asked_.from || asked_.to ? " in that period" : ""),
               "NCCL does so with NCCL_DEBUG=WARN. A watchdog's time-out alone does not point to the "
               "network.");
    std::set<std::string> hosts;
    for (const logs::Complaint& complaint : log_.complaints) hosts.insert(complaint.here.host);
    hosts.erase("");
    report.set_log({cat(plural(log_.errors, "error"),
                        hosts.empty() ? "" : " of " + plural(hosts.size(), "host"), " in ", files),
                    hosts.size(), errors_});
    // A job that is started again and again fails as often, and the first failures tell why.
    constexpr size_t kMostFailures = 100;
    if (failures_.size() > kMostFailures) {
        remark(Severity::kNote,
               cat("the log has ", plural(failures_.size() - kMostFailures, "later failure"), " too"),
               "'from' and 'to' choose others.");
        failures_.resize(kMostFailures);
    }
    incidents_.emplace(*directory_);
    report.revise([&](std::vector<history::Incident>& incidents) {
        for (const logs::Failure& failure : failures_) incidents_->add(failure, report.cluster(), incidents);
        for (const history::Event& event : remarks_) incidents.push_back({event});
    });
}

}  // namespace rdmastat::commands
