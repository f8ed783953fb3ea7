#pragma once

#include <memory>
#include <span>

#include "files/recording/recording_folder.h"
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

// For the fabric's summary too.
std::optional<Period> span_of_all(const std::vector<std::optional<Period>>& spans);
void add_trouble(history::HostSummary& host, std::string message, bool is_harmless,
                 std::optional<double> time);
[[noreturn]] void throw_over_budget(size_t most_bytes);

}  // namespace rdmastat::files
