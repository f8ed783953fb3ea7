#pragma once

#include <functional>

#include "commands/context.h"
#include "fabric/checks/evidence.h"
#include "health/verdict.h"

namespace rdmastat::commands {

// Calls `print`, and then saves the files of `fabric check output FOLDER`. Neither is lost because the
// other fails. A file that cannot be saved turns OK into the status of "unknown", and leaves any other alone.
// One that the evidence has nothing for is skipped with a notice.
void print_and_save(Context& context, const std::function<void()>& print, const Verdict& verdict,
                    const std::string& path, const fabric::Evidence& evidence);

}  // namespace rdmastat::commands
