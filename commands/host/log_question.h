#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "cli/times.h"
#include "files/recording/summaries.h"
#include "health/logs/log_incidents.h"

namespace rdmastat::commands {

// What `report log` adds to each step of `report`. It must outlive the report.
class LogQuestion {
public:
    // Of `others`, the folders hold recordings. A file is one of the fabric, or else one more log.
    LogQuestion(std::vector<std::string> logs, const std::vector<std::string>& others, cli::Times times,
                double now);
    LogQuestion(const LogQuestion&) = delete;

    files::Recordings recordings() const;

    // Around the errors, as far as the user has given no times.
    cli::Times times_for(std::span<const files::HostFiles> hosts);

    // The hosts have no samples of that period. Their last ones still tell whose the addresses are.
    files::Summaries without_samples(std::span<const files::HostFiles> hosts, const HealthRules& rules,
                                     size_t workers);

    // Keeps the hosts of the log, and those that ran a job with them.
    void choose(std::vector<history::HostSummary>& hosts, const history::FabricSummary& fabric,
                history::Expectation& expectation);

    void add_to(history::Report& report);

private:
    void remark(Severity severity, std::string message, std::string advice = "");

    cli::Times asked_;
    double now_;
    std::vector<std::string> folders_;
    std::vector<std::string> fabric_files_;
    logs::JobLog log_;
    std::optional<Period> errors_;  // Of those that have times.
    Period period_{};
    std::vector<history::HostSummary> for_names_;
    std::optional<logs::Directory> directory_;
    std::optional<logs::LogIncidents> incidents_;
    std::vector<logs::Failure> failures_;
    history::Events remarks_;
};

}  // namespace rdmastat::commands
