#pragma once

#include <string>

#include "health/limit.h"

namespace rdmastat::files {

// Reads the Name=value lines of ibqueryerrors. "-" is standard input.
Limits load_thresholds(const std::string& path);

}  // namespace rdmastat::files
