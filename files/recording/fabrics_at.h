#pragma once

#include <vector>

#include "fabric/names.h"
#include "fabric/sweep.h"
#include "files/recording/recording_folder.h"

namespace rdmastat::files {

// Each recorded fabric as it was when the period began, and then that of the last file from before its end.
// What cannot be read is left out, since fabric_summary_of() tells of it.
std::vector<fabric::Sweep> fabrics_at(const Recordings& found, Period period, const fabric::NameMap& names);

}  // namespace rdmastat::files
