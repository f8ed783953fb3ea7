#pragma once

#include "fabric/checks/evidence.h"

namespace rdmastat::fabric {

// Gives the findings that follow from one fault the same cause.
void assign_causes(const Evidence& evidence, Findings& findings);

}  // namespace rdmastat::fabric
