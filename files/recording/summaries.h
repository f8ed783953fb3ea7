#pragma once

#include <memory>
#include <span>

#include "fabric/names.h"
#include "files/recording/recording_folder.h"
#include "health/history/fabric_summary.h"
#include "health/history/summary_builder.h"

namespace rdmastat::files {

struct Summaries {
    history::Grid grid;
    std::vector<history::HostSummary> hosts;
    size_t bytes = 0;  // Of the budget.
};

// Plays each host's samples of the period, so many hosts at a time. What cannot be read is an event of its
// host. Throws if the summaries outgrow their budget.
Summaries summaries_of(std::span<const HostFiles> hosts, Period period, const std::optional<std::string>& job,
                       const HealthRules& rules, double now, size_t workers);

// The fabrics' recordings in the time of those hosts' samples, and the cables that their files tell of.
history::FabricSummary fabric_summary_of(const Recordings& found, const Summaries& hosts,
                                         const HealthRules& rules, const fabric::NameMap& names);

// The same again and again, for a period that has not ended. Only what the recorders have appended is read.
class GrowingSummaries {
public:
    GrowingSummaries(std::span<const HostFiles> hosts, Period period, const HealthRules& rules, double now,
                     size_t workers);
    GrowingSummaries(const GrowingSummaries&) = delete;
    ~GrowingSummaries();

    // Hosts come and go. Only the new ones need their recordings listed.
    void keep_to(std::span<const HostFiles> hosts, double now);

    Summaries read_on(double now);

private:
    // All hosts' counters are held at once, where a report holds those of a few.
    static constexpr size_t kMostBytes = 4 * history::Budget::kMostBytes;

    struct Host;

    history::Question question_;
    size_t workers_;
    history::Budget budget_{0, kMostBytes};
    std::vector<std::unique_ptr<Host>> hosts_;
};

}  // namespace rdmastat::files
