#pragma once

#include <algorithm>
#include <array>
#include <functional>

#include "commands/context.h"
#include "commands/parameters.h"
#include "health/counter_rules.h"

// What `check` and `fabric check` have in common.
namespace rdmastat::commands {

inline constexpr int kUnknownStatus = 3;

// Like an interval, but 0 is allowed, and means one sample.
Nanoseconds parse_pause(std::string_view text);

inline constexpr Parameter<Nanoseconds> kPause{{.keyword = "interval", .value = "SECONDS"}, parse_pause};
inline constexpr Parameter<std::string> kSince{{.keyword = "since", .value = "FILE", .offer = Offer::kFiles},
                                               parse_file_name};
inline constexpr Parameter<Limits> kThreshold{{.keyword = "threshold",
                                               .value = "NAME=N,...",
                                               .offer = Offer::kCounters,
                                               .synonym = "-P",
                                               .list_may_span_words = true},
                                              parse_thresholds};
inline constexpr Parameter<std::string> kThresholdFile{
    {.keyword = "thresholds", .value = "FILE", .offer = Offer::kFiles}, parse_file_name};
inline constexpr Parameter<Limits> kIncrease{{.keyword = "increase",
                                              .value = "NAME=N[/s|/min|/h],...",
                                              .offer = Offer::kCounters,
                                              .list_may_span_words = true},
                                             parse_increases};
inline constexpr Parameter<CounterGlobs> kIgnore{
    {.keyword = "ignore", .value = "GLOB,...", .offer = Offer::kCounters, .list_may_span_words = true},
    parse_counter_globs};

// The words that both checks take, between their own.
template <size_t kBefore, size_t kAfter>
constexpr auto with_judging_slots(const Slot (&before)[kBefore], const Slot (&after)[kAfter]) {
    constexpr Slot kShared[] = {{&kPause},
                                {&kSince},
                                {&kThreshold, Use::kRepeatable},
                                {&kThresholdFile, Use::kRepeatable},
                                {&kIncrease, Use::kRepeatable},
                                {&kIgnore, Use::kRepeatable}};
    std::array<Slot, kBefore + std::size(kShared) + kAfter> slots{};
    std::ranges::copy(after, std::ranges::copy(kShared, std::ranges::copy(before, slots.begin()).out).out);
    return slots;
}

// Throws if the words contradict each other.
CounterRules counter_rules_of(const Arguments& arguments);

struct Verdict {
    Findings findings;
    std::string scope;  // What was looked at: "2 of 4 ports active".
};

// Prints what `judge` returns and sets the status. If it throws, a monitor that reads only standard output
// still gets an answer.
void deliver(Context& context, const std::function<Verdict()>& judge);

}  // namespace rdmastat::commands
