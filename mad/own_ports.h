#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "mad/transport.h"
#include "model/counter.h"

namespace rdmastat::mad {

using PortOpener = std::function<std::unique_ptr<Transport>(const Link&)>;

// It costs queries too, so it is called only once the port is open.
using LidFinder = std::function<std::optional<uint16_t>()>;

// A function that asks the performance agent of one of this host's ports for the error counters and
// port_xmit_wait. Two queries give what sysfs has in 13 files, each a query itself, and only they can give
// the wait in 64 bits. It gives none if the port may not be asked or does not answer, and then leaves that
// port alone for a while. Threads may call it at once, for different ports.
std::function<Counters(const Link&, const LidFinder&)> own_port_reader(Clock& clock,
                                                                       PortOpener open = connect_to_own_port);

}  // namespace rdmastat::mad
