#pragma once

#include <string>
#include <string_view>

#include "base/json_input.h"
#include "fabric/sweep.h"

// docs/formats.md describes the format.
namespace rdmastat::files {

// For topology files too.
inline constexpr size_t kMostFabricBytes = JsonInput::kMostBytes;
inline constexpr size_t kMostFabricPorts = 500'000;
inline constexpr std::string_view kFabricIsTooLarge =
    "the fabric is past the limit of 49,151 nodes and 500,000 ports";

std::string fabric_snapshot_text(const fabric::Sweep& sweep);

// `name` is for messages.
fabric::Sweep parse_fabric_snapshot(std::string_view text, const std::string& name);
fabric::Sweep load_fabric_snapshot(const std::string& path);

}  // namespace rdmastat::files
