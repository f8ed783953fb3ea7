#pragma once

#include <string>

#include "base/json.h"
#include "fabric/congestion/congestion.h"

// The roots of congestion in a fabric.
namespace rdmastat::output {

Json roots_json(const fabric::Congestion& congestion, const fabric::Sweep& sweep, double seconds);

// With `details`, each sender's port is listed.
std::string roots_text(const fabric::Congestion& congestion, const fabric::Sweep& sweep, double seconds,
                       bool details);

}  // namespace rdmastat::output
