#pragma once

#include <cstdint>
#include <string_view>

#include "base/text.h"
#include "cli/times.h"
#include "commands/command.h"
#include "health/words.h"
#include "model/address.h"
#include "model/link.h"

// The parameters that several commands share, so that a word means the same in all of them.
namespace rdmastat::commands {

inline constexpr cli::Offer kOfferLinks{"links"};
inline constexpr cli::Offer kOfferOptionalCounters{"optional counters"};

inline constexpr Parameter<LinkPatterns> kLink{
    {.keyword = "link",
     .value = "DEV[/PORT]",
     .offer = kOfferLinks,
     .synonym = "dev",
     .summary = "These ports: a name, glob, interface or address, a list with commas, or all."},
    parse_link_patterns};

// In the listings of `rdma statistic`, `link` without a name stands for every link.
inline constexpr Parameter<LinkPatterns> kListedLink{{.keyword = "link",
                                                      .value = "DEV[/PORT]",
                                                      .offer = kOfferLinks,
                                                      .synonym = "dev",
                                                      .value_is_optional = true,
                                                      .summary = kLink.summary},
                                                     parse_link_patterns};

inline constexpr Parameter<LinkPatterns> kExclude{{.keyword = "exclude",
                                                   .value = "GLOB",
                                                   .offer = kOfferLinks,
                                                   .summary = "Never read these devices or ports."},
                                                  parse_link_patterns};
inline constexpr Parameter<Nanoseconds> kInterval{
    {.keyword = "interval",
     .value = "TIME",
     .summary = "The time between samples, such as 2, 500ms or 5m (1 s)."},
    cli::parse_interval};
inline constexpr Parameter<uint32_t> kCount{
    {.keyword = "count", .value = "N", .summary = "Stop after N intervals."}, cli::parse_number<1>};
inline constexpr Parameter<std::string> kFile{
    {.value = "FILE", .offer = cli::kOfferFiles, .summary = "The file to write; - is standard output."},
    cli::parse_file_name};

inline constexpr Parameter<std::string> kFromTime{
    {.keyword = "from",
     .value = "TIME",
     .value_may_start_with_dash = true,
     .time_of_day_may_follow = true,
     .summary = "Start at 02:10, -2h or 2026-12-25 02:10 (an hour before the end)."},
    cli::parse_time};
inline constexpr Parameter<std::string> kToTime{{.keyword = "to",
                                                 .value = "TIME",
                                                 .value_may_start_with_dash = true,
                                                 .time_of_day_may_follow = true,
                                                 .summary = "End at that time (now)."},
                                                cli::parse_time};

inline bool is_bare_link(std::string_view word) {
    return !word.empty() && (!cli::starts_like_a_number(word) || Address::parse(split(word, ',').front()));
}

inline constexpr Nanoseconds kDefaultInterval = std::chrono::seconds(1);
inline constexpr double kUsualPeriod = 3600;
inline constexpr Slot kLinksSlot{&kLink, Use::kRepeatable};
inline constexpr Slot kBareLinksSlot{&kLink, Use::kRepeatable, {}, is_bare_link};
inline constexpr Slot kBareIntervalSlot{&kInterval, Use::kOptional, {}, cli::starts_like_a_number};
inline constexpr Slot kBareCountSlot{&kCount, Use::kOptional, {}, cli::starts_like_a_number};
inline constexpr Slot kExcludeSlot{&kExclude, Use::kRepeatable};
inline constexpr Slot kListingSlots[] = {{&kListedLink}};

inline LinkSelection selection_of(const Arguments& arguments) {
    return {arguments.joined(arguments.has(kListedLink) ? kListedLink : kLink), arguments.joined(kExclude)};
}

}  // namespace rdmastat::commands
