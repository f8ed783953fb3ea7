#pragma once

#include <string>
#include <string_view>

#include "counters/snapshot.h"

namespace rdmastat::files {

// Throws if the text could not be read again.
std::string snapshot_text(const Snapshot& snapshot, bool pretty);

// `name` is for messages.
Snapshot parse_snapshot(std::string_view text, const std::string& name);

// "-" is standard input.
Snapshot load_snapshot(const std::string& path);

}  // namespace rdmastat::files
