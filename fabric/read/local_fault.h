#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "mad/window.h"

namespace rdmastat::fabric {

// Something wrong with the port by which we ask, which must not be blamed on those who do not answer.
struct LocalFault {
    bool stops_everything;  // Or else only queries for counters.
    std::string message;
    std::string advice;
};

// At protection level 2 an adapter drops a query without its key, even one from its own host.
inline constexpr std::string_view kKeyAdvice =
    "The likely cause is a missing or wrong M_Key; give the subnet's key with --m-key-file.";

// To be asked once something has gone unanswered.
std::optional<LocalFault> find_local_fault(mad::Window& window);

}  // namespace rdmastat::fabric
