#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "host/machine.h"

namespace rdmastat::commands {

// What the last of `words`, which is still being typed, could become.
std::vector<std::string> complete(std::span<const std::string> words, host::Machine& machine);

}  // namespace rdmastat::commands
