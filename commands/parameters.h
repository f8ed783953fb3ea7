#pragma once

#include <cstdint>
#include <string_view>

#include "commands/grammar.h"
#include "counters/link.h"

// The parameters and kinds of value that several commands share, so that a word means the same in all of
// them.
namespace rdmastat::commands {

uint32_t parse_number(std::string_view text);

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

inline constexpr Slot kListingSlots[] = {{&kListedLink}};

LinkSelection selection_of(const Arguments& arguments);

}  // namespace rdmastat::commands
