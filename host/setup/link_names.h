#pragma once

#include "host/machine.h"

namespace rdmastat::host {

// Puts the ports in place of each name of an interface, IP address or GID that they have. A device's name
// comes first, and what stands for no port stays, for whoever needs it to say so.
LinkPatterns resolve_link_names(const LinkPatterns& patterns, const Sources& sources);

LinkSelection resolve_link_names(LinkSelection selection, const Sources& sources);

}  // namespace rdmastat::host
