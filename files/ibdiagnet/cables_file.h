#pragma once

#include <string>

#include "fabric/sweep.h"

// ibdiagnet2.cables, which has a block of lines for the module in each port.
namespace rdmastat::files {

// Adds the modules of the ports that the sweep's fabric has. Only a run that asks for cables writes the file,
// so it may be left from another run than the rest of its folder. `name` is for messages.
void add_modules(std::string text, const std::string& name, fabric::Sweep& sweep);

}  // namespace rdmastat::files
