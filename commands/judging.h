#pragma once

#include "commands/context.h"
#include "commands/parameters.h"
#include "health/counter_rules.h"
#include "health/known/known.h"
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
inline constexpr Parameter<std::string> kKnown{
    {.keyword = "known",
     .value = "FILE",
     .offer = cli::kOfferFiles,
     .summary = "Do not alarm for the faults listed there, as in 'leaf03/24 until 2027-01-07 RMA-1234'."},
    cli::parse_file_name};
inline constexpr Parameter<std::string> kWriteKnown{{.keyword = "write-known",
                                                     .value = "FILE",
                                                     .offer = cli::kOfferFiles,
                                                     .summary = "Save the current faults as such a list."},
                                                    cli::parse_file_name};

inline constexpr Slot kPauseSlot{&kPause, Use::kOptional, {}, cli::starts_like_a_number};
inline constexpr Slot kGradingSlots[] = {
    {&kKnown, Use::kRepeatable}, {&kWriteKnown}, {&kSeverity, Use::kRepeatable}};

bool has_limits(const Arguments& arguments);

// Throws if the words contradict each other.
CounterRules counter_rules_of(Context& context, const Arguments& arguments);

// `seen` are the counters that were there to be ignored.
void warn_of_idle_ignores(Context& context, const CounterRules& rules, const std::vector<CounterKey>& seen);

// The operator's own word on the findings: `severity`, `known` and `write-known`.
class Grading {
public:
    // Reads the files, so that a mistake in them ends the command before its long work.
    Grading(Context& context, const Arguments& arguments);

    bool needs_sites() const { return has_list_ || path_to_write_; }
    bool is_empty() const { return !needs_sites() && severities_.empty(); }

    // Once, after the last finding has been made. Without known faults there need be no sites.
    void apply(const known::Sites* sites, const CounterRules& rules, Findings& findings) const;

private:
    Context& context_;
    ChosenSeverities severities_;
    bool has_list_;
    std::optional<std::string> path_to_write_;
    known::Lines lines_;
};

// Prints it and sets the status.
void deliver(Context& context, const Verdict& verdict);

}  // namespace rdmastat::commands
