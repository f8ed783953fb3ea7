#pragma once

#include <cstdint>
#include <string_view>

#include "base/values.h"
#include "commands/grammar.h"
#include "counters/link.h"

// The parameters and kinds of value that several commands share, so that a word means the same in all of
// them.
namespace rdmastat::commands {

std::string parse_text(std::string_view text);
std::string parse_file_name(std::string_view text);

// The first of "a|b|c" that `text` abbreviates.
std::string_view parse_choice(std::string_view text, std::string_view choices);

inline constexpr Parameter<LinkPatterns> kLink{
    {.keyword = "link", .value = "DEV[/PORT]", .offer = Offer::kLinks, .synonym = "dev"},
    parse_link_patterns};

// In the listings of `rdma statistic`, `link` without a name stands for every link.
inline constexpr Parameter<LinkPatterns> kListedLink{{.keyword = "link",
                                                      .value = "DEV[/PORT]",
                                                      .offer = Offer::kLinks,
                                                      .synonym = "dev",
                                                      .value_is_optional = true},
                                                     parse_link_patterns};

inline constexpr Parameter<LinkPatterns> kExclude{
    {.keyword = "exclude", .value = "GLOB", .offer = Offer::kLinks}, parse_link_patterns};
inline constexpr Parameter<Nanoseconds> kInterval{{.keyword = "interval", .value = "SECONDS"},
                                                  parse_interval};
inline constexpr Parameter<uint32_t> kCount{{.keyword = "count", .value = "N"}, parse_count};
inline constexpr Parameter<std::string> kFile{{.value = "FILE", .offer = Offer::kFiles}, parse_file_name};

inline constexpr Nanoseconds kDefaultInterval = std::chrono::seconds(1);
inline constexpr Slot kLinksSlot{&kLink, Use::kRepeatable};
inline constexpr Slot kExcludeSlot{&kExclude, Use::kRepeatable};
inline constexpr Slot kListingSlots[] = {{&kListedLink}};

LinkSelection selection_of(const Arguments& arguments);

}  // namespace rdmastat::commands
