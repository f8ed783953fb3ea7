#pragma once

#include "base/json.h"
#include "base/json_input.h"
#include "model/port_setup.h"

// The one form in which files keep a port's setup, and -j prints it.
namespace rdmastat {

Json setup_json(const PortSetup& setup);
PortSetup setup_in(const JsonInput& json);

}  // namespace rdmastat
