#pragma once

#include <string>
#include <string_view>

#include "fabric/saved_fabric.h"

// docs/formats.md describes the format.
namespace rdmastat::files {

// Throws if the text could not be read again.
std::string fabric_snapshot_text(const fabric::Sweep& sweep, const fabric::Tables& tables = {});

// `name` is for messages.
fabric::SavedFabric parse_fabric_snapshot(std::string_view text, const std::string& name);

}  // namespace rdmastat::files
