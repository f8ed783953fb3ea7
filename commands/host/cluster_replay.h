#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "commands/host/health.h"
#include "commands/host/replay.h"
#include "files/recording/fabric_summaries.h"
#include "health/history/instant.h"

namespace rdmastat::commands {

// The report on the hour around one instant of many hosts' recordings. At their end it follows them.
class ClusterReplay {
public:
    // Starts at the time that was asked for, or else at the end. Throws if there are no samples.
    ClusterReplay(Context& context, const Arguments& arguments, ReplayRequest request);

    // It lasts until the next call of another function.
    const history::Report& report() const { return *report_; }
    history::Instant instant() const;

    // Of one of its hosts, from the start of the report's period.
    std::unique_ptr<Replay> replay_of(const std::string& name);

    // These call `before_reading` if they need other files, and say what kept them from the time.
    std::string step(ptrdiff_t steps);
    std::string go_to(double time);
    void go_to_end();

    // Takes what the recorders have appended.
    void read_on();

    std::function<void()> before_reading = [] {};

private:
    double now() const { return context_.machine.clock().calendar_time(); }
    double span() const;
    double width() const;
    double first_time() const;
    bool load(std::optional<double> around);
    bool take(files::Summaries summaries, history::Expectation expectation);
    void read_fabric(const files::Summaries& summaries);
    void stay_at_end();
    void list_files();
    void look_for_hosts();

    Context& context_;
    ReplayRequest request_;
    HealthRules rules_;
    Grading grading_;
    fabric::NameMap names_;

    Period period_{};
    bool has_end_ = false;  // Of the recordings, or of what was asked for.
    std::unique_ptr<files::GrowingSummaries> growing_;
    std::unique_ptr<history::Report> report_;
    std::optional<double> last_before_;  // The period that had no samples.
    double hosts_seen_ = 0;
    double read_at_ = 0;
    history::FabricSummary fabric_;
    double fabric_due_ = 0;

    double time_ = 0;
    bool is_live_ = false;
};

}  // namespace rdmastat::commands
