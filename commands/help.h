#pragma once

#include <string>
#include <string_view>

namespace rdmastat::commands {

// The usage of the commands at and under `path`. The empty path gives all of them, and the options.
std::string help_text(std::string_view path);

}  // namespace rdmastat::commands
