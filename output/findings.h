#pragma once

#include <string>
#include <string_view>

#include "base/json.h"
#include "base/json_writer.h"
#include "health/verdict.h"

// Findings are printed in the order in which they come, which is the worst first.
namespace rdmastat::output {

// "CRITICAL: ", with which a verdict begins.
std::string status_word(Severity status, bool in_colour);

// "warning  ", with which a finding begins.
inline constexpr size_t kSeverityWidth = 9;
std::string severity_column(Severity severity, bool in_colour);

// Null if it is absent.
void set_quantity(Json& json, std::string_view key, const std::optional<Quantity>& quantity);

// The key `known`, if it is.
void add_known(Json& json, const Finding& finding);

// One line that ends with its scope.
std::string verdict_text(const Verdict& verdict, bool in_colour);

// Those with the same severity and advice stand together, and have it once.
std::string details_text(const Findings& findings, bool in_colour, bool is_wrapped);

// Both. `entries` are the verdict's findings, or their digest.
std::string findings_text(const Verdict& verdict, const Findings& entries, bool in_colour = false);

// The status and the first entries in one short line.
std::string findings_line(const Verdict& verdict, const Findings& entries);

// Notes have an array of their own, so that no program takes one for a fault.
std::string findings_json(const Verdict& verdict, bool pretty,
                          const std::function<void(JsonWriter&)>& add_more = nullptr);

}  // namespace rdmastat::output
