#pragma once

#include <string>
#include <string_view>

#include "cli/grammar.h"

namespace rdmastat::cli {

// One screen by task for the empty path, every word for a command, and a list for a word that leads to
// several.
std::string help_text(const Grammar& grammar, std::string_view path);

}  // namespace rdmastat::cli
