#pragma once

#include <map>

#include "health/history/port_log.h"
#include "health/history/setups.h"
#include "health/history/state_log.h"
#include "health/host/host_history.h"

namespace rdmastat::history {

// What a report is asked.
struct Question {
    Period period;
    std::optional<std::string> job;  // On each host, only while it has QPs there.
    HealthRules rules;
    Grid grid;
};

// Follows one host through its samples, and judges those of the period with the rules of `check`.
class SummaryBuilder {
public:
    SummaryBuilder(std::string host, const Question& question, Budget& budget);

    // Every sample, in order. They may begin before the period.
    void take(const RecordedSample& sample);

    // Of the samples so far, after which more may follow. It takes its room from this budget.
    HostSummary summary(Budget& budget);

private:
    struct Port {
        PortLog log;
        Link link = {};
        PortFacts info = {};
        PortIdentity identity = {};
        Cablings cablings = {};
        SetupLog setups = {};
        Events reloads = {};
        bool is_there = false;
        size_t place = 0;  // In the summary.
    };
    struct OpenRun {
        Run run;  // Its ports are the tracker's numbers.
        bool is_open;
    };

    // What is known of the sample before.
    struct Former {
        double time;
        double uptime;
        double interval;
        bool is_inside;
        bool has_job;
    };

    bool has_job(const RecordedSample& sample) const;
    void advance(const RecordedSample& sample);
    void begin_step(const RecordedSample& sample);
    void see_ports(double time);
    void note_break(const RecordedSample& sample, Period step);
    void note_jobs(const RecordedSample& sample);
    Findings judge(bool with_counts) const;
    void leave(StateLog& states);

    const Question& question_;
    Budget::Account account_;
    HostHistory history_;
    std::vector<PortTracker::Step> steps_;
    std::optional<Former> former_;
    bool has_job_ = false;

    HostSummary summary_;
    std::map<size_t, Port> ports_;  // By the tracker's numbers.
    std::vector<Port*> present_;    // For each step. Null for a port that was not asked for.
    Step step_{};
    Series covered_;
    StateLog states_;
    Findings rises_;
    std::multimap<std::string, OpenRun> runs_;
    double last_inside_ = 0;
};

}  // namespace rdmastat::history
