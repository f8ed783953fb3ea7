#pragma once

#include <string>

#include "host/scope.h"
#include "model/counter.h"

namespace rdmastat::host {

// What `ethtool -S` shows, less the counters of single queues, of which there can be thousands. Empty if the
// interface has no statistics or has gone.
Counters read_ethtool_statistics(const std::string& interface, const Scope& scope);

}  // namespace rdmastat::host
