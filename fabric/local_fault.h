#pragma once

#include <optional>
#include <string>

#include "mad/window.h"

namespace rdmastat::fabric {

// Something wrong with the port by which we ask, which must not be blamed on those who do not answer.
struct LocalFault {
    bool stops_everything;  // Or else only queries for counters.
    std::string message;
    std::string advice;
};

// To be asked once something has gone unanswered.
std::optional<LocalFault> find_local_fault(mad::Window& window);

}  // namespace rdmastat::fabric
