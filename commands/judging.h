#pragma once

#include <algorithm>
#include <array>

#include "commands/context.h"
#include "commands/parameters.h"
#include "health/counter_rules.h"

// What `check` and `fabric check` have in common.
namespace rdmastat::commands {

// Like an interval, but 0 is allowed, and means one sample.
Nanoseconds parse_pause(std::string_view text);

inline constexpr Parameter<Nanoseconds> kPause{
    {.keyword = "interval",
     .value = "TIME",
     .summary = "The time between the two samples (1 s). 0 takes one sample."},
    parse_pause};
inline constexpr Parameter<std::string> kSince{{.keyword = "since",
                                                .value = "FILE",
                                                .offer = cli::kOfferFiles,
                                                .summary = "Compare with this snapshot."},
                                               cli::parse_file_name};
inline constexpr Parameter<Limits> kThreshold{
    {.keyword = "threshold",
     .value = "NAME=N,...",
     .offer = kOfferCounters,
     .synonym = "-P",
     .list_may_span_words = true,
     .summary = "A value above N is critical. The name all stands for every error counter. Also -P."},
    parse_thresholds};
inline constexpr Parameter<std::string> kThresholds{{.keyword = "thresholds",
                                                     .value = "FILE",
                                                     .offer = cli::kOfferFiles,
                                                     .summary = "The same from a file of Name=value lines."},
                                                    cli::parse_file_name};
inline constexpr Parameter<std::string> kThresholdFile{
    {.keyword = "threshold-file",
     .value = "FILE",
     .offer = cli::kOfferFiles,
     .summary = "Like thresholds, but an error counter that the file omits must be 0, as for ibqueryerrors."},
    cli::parse_file_name};
inline constexpr Parameter<Limits> kIncrease{
    {.keyword = "increase",
     .value = "NAME=N[/s|/min|/h],...",
     .offer = kOfferCounters,
     .list_may_span_words = true,
     .summary = "Allow a counter, or all, to rise by so much. A limit may end in :warning or :critical."},
    parse_increases};
inline constexpr Parameter<CounterGlobs> kIgnore{{.keyword = "ignore",
                                                  .value = "GLOB,...",
                                                  .offer = kOfferCounters,
                                                  .list_may_span_words = true,
                                                  .summary = "Do not judge these counters."},
                                                 parse_counter_globs};

// The words that both checks take, between their own.
template <size_t kBefore, size_t kAfter>
constexpr auto with_judging_slots(const Slot (&before)[kBefore], const Slot (&after)[kAfter]) {
    constexpr Slot kShared[] = {{&kPause, Use::kOptional, {}, cli::starts_like_a_number},
                                {&kSince},
                                {&kThreshold, Use::kRepeatable},
                                {&kThresholds, Use::kRepeatable},
                                {&kIncrease, Use::kRepeatable},
                                {&kIgnore, Use::kRepeatable},
                                {&kThresholdFile, Use::kRepeatable}};
    std::array<Slot, kBefore + std::size(kShared) + kAfter> slots{};
    std::ranges::copy(after, std::ranges::copy(kShared, std::ranges::copy(before, slots.begin()).out).out);
    return slots;
}

bool has_limits(const Arguments& arguments);

// Throws if the words contradict each other.
CounterRules counter_rules_of(Context& context, const Arguments& arguments);

// `seen` are the counters that were there to be ignored.
void warn_of_idle_ignores(Context& context, const CounterRules& rules, const std::vector<CounterKey>& seen);

struct Verdict {
    Findings findings;
    std::string scope;  // What was looked at: "2 of 4 ports active".
    bool is_of_fabric = false;
};

// Prints it and sets the status.
void deliver(Context& context, Verdict verdict);

}  // namespace rdmastat::commands
