#pragma once

#include "base/json.h"
#include "base/json_input.h"
#include "fabric/hardware/survey.h"

// One form for `fabric inventory` and for snapshots. What is not known is null.
namespace rdmastat::fabric {

void add_hardware(Json& json, const Hardware& hardware);
Hardware hardware_in(const JsonInput& input);

}  // namespace rdmastat::fabric
