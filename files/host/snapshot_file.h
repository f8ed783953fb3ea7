#pragma once

#include <string>
#include <string_view>

#include "base/json.h"
#include "base/json_input.h"
#include "counters/snapshot.h"

namespace rdmastat::files {

// Throws if the text could not be read again.
std::string snapshot_text(const Snapshot& snapshot, bool pretty);

// `name` is for messages.
Snapshot parse_snapshot(std::string_view text, const std::string& name);

// "-" is standard input.
Snapshot load_snapshot(const std::string& path);

// As a part of another document.
Json snapshot_json(const Snapshot& snapshot);
Snapshot snapshot_in(const JsonInput& document);

}  // namespace rdmastat::files
