#pragma once

#include <optional>
#include <span>
#include <string_view>

// Which word an abbreviation means. A grammar's `precedence` has a line for each place of a command line:
//
//     watch: qp link exclude interval count counters
//     --: json jobs
//
// The place is a command's path, or kOptionsPlace. Of the words that fit, the first on that line is meant,
// and then `help`. Any other gets only the abbreviations that fit nothing else, so a new row changes no old
// one.
namespace rdmastat::cli {

inline constexpr std::string_view kOptionsPlace = "--";

// The one of `words` that is meant, or none if none fits. Throws if several fit and none has precedence.
std::optional<std::string_view> word_meant(std::string_view typed, std::span<const std::string_view> words,
                                           std::string_view precedence, std::string_view place);

}  // namespace rdmastat::cli
