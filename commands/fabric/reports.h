#pragma once

#include "commands/judging.h"
#include "fabric/checks/evidence.h"

namespace rdmastat::commands {

// Prints the verdict, and then saves the files of `fabric check output FOLDER`. Neither is lost because the
// other fails. A file that cannot be saved turns OK into the status of "unknown", and leaves any other alone.
// One that the evidence has nothing for is skipped with a notice.
void deliver_and_save(Context& context, const Verdict& verdict, const std::string& path,
                      const fabric::Evidence& evidence);

}  // namespace rdmastat::commands
