#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "cli/grammar.h"

namespace rdmastat::cli {

// The only candidate where the shell should offer file names.
inline constexpr std::string_view kCompleteFiles = "<file>";

// The names for one of the program's own offers, given the words so far.
using NamesFor = std::function<std::vector<std::string>(const Offer&, const Arguments&)>;

// What the last of `words`, which is still being typed, could become.
std::vector<std::string> complete(const Grammar& grammar, std::span<const std::string> words,
                                  const NamesFor& names_for);

}  // namespace rdmastat::cli
