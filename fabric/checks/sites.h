#pragma once

#include <memory>

#include "fabric/checks/focus.h"
#include "health/known/sites.h"

namespace rdmastat::fabric {

// The places that a list of known faults may name: those of the fabric, its plan and its earlier sample.
std::unique_ptr<known::Sites> sites_of(const Evidence& evidence, const CheckSet& checks, const Focus* focus);

}  // namespace rdmastat::fabric
