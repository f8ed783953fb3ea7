#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "host/machine.h"

namespace rdmastat::commands {

// The only candidate where the shell should offer file names.
inline constexpr std::string_view kCompleteFiles = "<file>";

// What the last of `words`, which is still being typed, could become.
std::vector<std::string> complete(std::span<const std::string> words, host::Machine& machine);

}  // namespace rdmastat::commands
