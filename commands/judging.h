#pragma once

#include <algorithm>
#include <array>

#include "commands/context.h"
#include "commands/parameters.h"
#include "health/counter_rules.h"
#include "health/verdict.h"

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
                                                .summary = "Compare with this snapshot.",
                                                .company = {.excludes = "interval"}},
                                               cli::parse_file_name};
// The words that both checks take, between their own.
template <size_t kBefore, size_t kAfter>
constexpr auto with_judging_slots(const Slot (&before)[kBefore], const Slot (&after)[kAfter]) {
    constexpr Slot kShared[] = {{&kPause, Use::kOptional, {}, cli::starts_like_a_number},
                                {&kSince},
                                {&kIncrease, Use::kRepeatable},
                                {&kThreshold, Use::kRepeatable},
                                {&kThresholds, Use::kRepeatable},
                                {&kThresholdFile, Use::kRepeatable},
                                {&kIgnore, Use::kRepeatable},
                                {&kSeverity, Use::kRepeatable}};
    std::array<Slot, kBefore + std::size(kShared) + kAfter> slots{};
    std::ranges::copy(after, std::ranges::copy(kShared, std::ranges::copy(before, slots.begin()).out).out);
    return slots;
}

bool has_limits(const Arguments& arguments);

// Throws if the words contradict each other.
CounterRules counter_rules_of(Context& context, const Arguments& arguments);

// `seen` are the counters that were there to be ignored.
void warn_of_idle_ignores(Context& context, const CounterRules& rules, const std::vector<CounterKey>& seen);

// Prints it and sets the status.
void deliver(Context& context, const Verdict& verdict);

}  // namespace rdmastat::commands
