#pragma once

#include <string>
#include <vector>

#include "fabric/names.h"
#include "fabric/sweep.h"
#include "files/recording/recording_folder.h"

namespace rdmastat::files {

// Of a fabric's files, those from before the period's end come first, since a cable may have been replaced
// after it.
std::vector<std::string> nearest_first(std::vector<std::string> paths, Period period);

// Each recorded fabric as it was when the period began, and then that of the last file from before its end.
// What cannot be read is left out, since fabric_summary_of() tells of it.
std::vector<fabric::Sweep> fabrics_at(const Recordings& found, Period period, const fabric::NameMap& names);

}  // namespace rdmastat::files
