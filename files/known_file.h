#pragma once

#include <string>

#include "health/known/faults.h"

// Lists of known faults: PLACE [FAULT...] [until DATE] [REMARK] on each line.
namespace rdmastat::files {

known::Lines load_known(const std::string& path);

std::string known_text(const known::Lines& lines);

}  // namespace rdmastat::files
