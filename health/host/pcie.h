#pragma once

#include <string>

#include "counters/snapshot.h"

namespace rdmastat {

// "Gen5 x16".
std::string text_of(const PcieLink::Mode& mode);

// In each direction, without what the line code takes.
double gbps_of(const PcieLink::Mode& mode);

}  // namespace rdmastat
