#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "base/json.h"
#include "base/json_input.h"
#include "counters/snapshot.h"

// What the snapshots of a host and of a fabric have in common. docs/formats.md describes both.
namespace rdmastat::files {

enum class SnapshotKind { kHost, kFabric };

// As its key `format` has it.
std::string_view format_of(SnapshotKind kind);

// A document with the format, version and origin set.
Json start_snapshot(SnapshotKind kind, const Origin& origin);

// Checks the format and version too.
Origin origin_in(const JsonInput& document, SnapshotKind kind);

// Gives the errors of read() the file's name.
void read_snapshot(const std::string& name, const std::function<void()>& read);

Json counters_json(const Readings& readings, Source source);
Counters counters_in(const JsonInput& parent, std::string_view key);

Nanoseconds uptime_in(const JsonInput& parent);

}  // namespace rdmastat::files
