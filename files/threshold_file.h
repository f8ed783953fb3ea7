#pragma once

#include <string>

#include "health/limit.h"

namespace rdmastat::files {

struct ThresholdFile {
    Limits limits;
    bool is_blank = true;  // It has not even a comment, as after a copy that failed.
};

// Reads the Name=value lines of ibqueryerrors. "-" is standard input.
ThresholdFile load_thresholds(const std::string& path);

}  // namespace rdmastat::files
