#pragma once

#include <string>

#include "base/json.h"
#include "counters/snapshot.h"

namespace rdmastat::output {

std::string port_text(const PortSample& port);
Json port_json(const PortSample& port);

// What the port is and says about itself, without its counters.
Json facts_json(const PortSample& port);

// Names and raw values.
Json readings_json(const Readings& readings, Source source);

// What it comes to in bytes, or that it is saturated, or nothing.
std::string remark_on(const Reading& reading);

}  // namespace rdmastat::output
