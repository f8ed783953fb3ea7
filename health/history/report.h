#pragma once

#include <functional>

#include "health/history/incident.h"

namespace rdmastat::history {

// One line of JSON or CSV: a cause, or what one host or port shows of it.
struct Row {
    const HostSummary* host;
    const PortSummary* port;
    Severity severity;
    std::vector<const Event*> events;
    const Incident* incident = nullptr;          // None for a port that shows nothing.
    std::optional<size_t> cause = std::nullopt;  // The row that it follows from.
};

// A place that was the cause more than once.
struct Repeat {
    const HostSummary* host;  // Null for a switch's port.
    const PortSummary* port;
    std::vector<double> times;
};

struct JobVerdict {
    const Job* job;
    std::optional<double> gbps;  // Of a host, as a mean.
    Severity status;
    const Incident* incident;  // The worst that touched it, if any did.
};

// What a job's log has added.
struct LogScope {
    std::string text;  // "12 errors of 3 hosts in job.log".
    size_t hosts;
    std::optional<Period> when;
};

// The answer. It points into itself, and so stays where it was made.
class Report {
public:
    // With `job`, only the hosts that ran that job are kept.
    Report(std::vector<HostSummary> hosts, FabricSummary fabric, const Grid& grid,
           const Expectation& expectation, const std::optional<std::string>& job);
    Report(const Report&) = delete;

    // The function may change the incidents, and add to them.
    void revise(const std::function<void(std::vector<Incident>&)>& change);

    // Without recordings, the log is all that the report covers.
    void set_log(LogScope log);
    const std::optional<LogScope>& log() const { return log_; }

    const Cluster& cluster() const { return cluster_; }
    const std::vector<Incident>& incidents() const { return incidents_; }  // The worst first.
    const Job* asked_job() const { return asked_; }
    Severity status() const;

    // Each cause, and after it its effects. `all` adds the background and the ports that show nothing.
    std::vector<Row> rows(bool all) const;

    std::vector<Repeat> repeats() const;
    std::vector<JobVerdict> job_verdicts() const;

private:
    Cluster cluster_;
    const Job* asked_ = nullptr;
    std::vector<Incident> incidents_;
    std::optional<LogScope> log_;
};

}  // namespace rdmastat::history
