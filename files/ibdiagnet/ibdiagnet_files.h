#pragma once

#include <functional>
#include <string>

#include "fabric/managers.h"
#include "fabric/routing/forwarding.h"
#include "fabric/routing/lanes.h"
#include "fabric/routing/multicast.h"

// The files of ibdiagnet that are only written, by their endings. docs/ibdiagnet.md describes them.
namespace rdmastat::files {

std::string sm_text(const fabric::Topology& topology, const fabric::Managers& managers);

// These grow with the square of the fabric or of a switch, so they come a switch at a time.
using WritePiece = std::function<void(std::string_view)>;
void write_fdbs(const fabric::Topology& topology, const fabric::ForwardingTables& tables,
                const WritePiece& write);
void write_mcfdbs(const fabric::Topology& topology, const fabric::MulticastTables& tables,
                  const WritePiece& write);
void write_slvl(const fabric::Topology& topology, const fabric::LaneTables& tables, const WritePiece& write);

}  // namespace rdmastat::files
