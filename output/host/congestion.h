#pragma once

#include <string>

#include "base/json.h"
#include "counters/comparison.h"

namespace rdmastat::output {

std::string congestion_text(const PortChange& change);
Json congestion_json(const PortChange& change);

}  // namespace rdmastat::output
