#pragma once

#include "fabric/checks/evidence.h"

namespace rdmastat::fabric {

// Gives each reboot that the nodes' uptimes prove the findings that follow from it, none of which is then
// critical.
void blame_reboots(const Evidence& evidence, Findings& findings);

}  // namespace rdmastat::fabric
