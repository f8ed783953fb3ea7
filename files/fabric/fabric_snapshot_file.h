#pragma once

#include <string>
#include <string_view>

#include "base/json.h"
#include "base/json_input.h"
#include "base/json_writer.h"
#include "fabric/saved_fabric.h"

// docs/formats.md describes the format.
namespace rdmastat::files {

// The names and widths of these of mad::counter_fields(), and back. One that a later release has added is
// absent.
using CounterLayout = std::vector<std::optional<size_t>>;
Json layout_json(const std::vector<uint16_t>& fields);
CounterLayout layout_in(const JsonInput& input);

// Throws if the text could not be read again.
std::string fabric_snapshot_text(const fabric::Sweep& sweep, const fabric::Tables& tables = {});

// The same in pieces, and with no regard for the limits. Gives the document without its nodes.
Json write_fabric_snapshot(const JsonWriter::Sink& sink, const fabric::Sweep& sweep,
                           const fabric::Tables& tables);

// `name` is for messages.
fabric::SavedFabric parse_fabric_snapshot(std::string_view text, const std::string& name);

}  // namespace rdmastat::files
