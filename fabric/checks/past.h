#pragma once

#include <set>
#include <string>
#include <vector>

#include "fabric/checks/evidence.h"

namespace rdmastat::fabric {

// Notes on those of `ports` that have counted far more flaps or errors than most of their like, worst first.
// A counter that is ignored, has a threshold or is the subject of one of `told` is left out.
Findings odd_histories(const Evidence& evidence, const std::vector<const PortCounters*>& ports,
                       const std::set<std::pair<End, std::string>>& told);

}  // namespace rdmastat::fabric
