#pragma once

#include "base/lines.h"
#include "fabric/topology.h"

// A cabling plan in CSV, with one cable a row.
namespace rdmastat::files {

// The separator with which one of the first rows of this text is the header of a plan.
std::optional<char> plan_separator(std::string_view head);

fabric::Topology read_cable_plan(LineReader& lines, char separator, const std::string& name);

}  // namespace rdmastat::files
