#pragma once

#include <optional>
#include <string>

#include "base/folder.h"
#include "model/link.h"

namespace rdmastat::host {

// Whether programs have a device file for the port's device. Absent where that cannot be told, as in a copy
// of sysfs that leaves them all out.
std::optional<bool> has_uverbs(const Link& link, const Folder& function, const std::string& sysfs,
                               bool is_copy);

}  // namespace rdmastat::host
