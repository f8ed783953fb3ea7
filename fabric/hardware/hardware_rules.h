#pragma once

#include "fabric/sweep.h"

// Whether the nodes of a survey are well. rdmastat-cables(8) gives the reason for each rule.
namespace rdmastat::fabric {

// By node.
std::multimap<uint32_t, Finding> judge_hardware(const Sweep& sweep, const Sweep* before);

}  // namespace rdmastat::fabric
