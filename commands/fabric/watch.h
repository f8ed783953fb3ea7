#pragma once

#include "commands/fabric/session.h"

namespace rdmastat::commands {

// One end knows the traffic of both directions, which spares the other a query.
fabric::Sweeper::Plan plan_for_links(const FabricSession& session);

// One round of `fabric watch`. It discovers anew if something has changed since `before`, or without one.
fabric::Sweep sweep_links(FabricSession& session, const fabric::Sweep* before);

}  // namespace rdmastat::commands
