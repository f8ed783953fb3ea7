#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <vector>

namespace rdmastat {

// What a command prints. Absent if it cannot run, fails, or takes more time or bytes than it may. Its
// complaints are dropped.
std::optional<std::string> output_of(std::vector<std::string> words, std::chrono::milliseconds most_time,
                                     size_t most_bytes);

}  // namespace rdmastat
