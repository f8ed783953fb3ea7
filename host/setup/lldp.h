#pragma once

#include <string_view>
#include <vector>

#include "model/port_setup.h"

namespace rdmastat::host {

// Of `lldpcli -f json0 show neighbors`. Throws if it is something else.
std::vector<SwitchPort> parse_lldp_neighbours(std::string_view text);

// None where lldpd does not run, or does not answer this user.
std::vector<SwitchPort> ask_lldpd();

}  // namespace rdmastat::host
