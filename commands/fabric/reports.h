#pragma once

#include "commands/fabric/session.h"
#include "commands/judging.h"

namespace rdmastat::commands {

// Prints the verdict, and then saves the files of `fabric check output FOLDER`. Neither is lost because the
// other fails. A file that cannot be saved turns OK into the status of "unknown", and leaves any other alone.
void deliver_and_save(Context& context, const Verdict& verdict, const std::string& folder,
                      FabricSession& session, const fabric::Sweep& sweep);

}  // namespace rdmastat::commands
