#pragma once

#include "fabric/checks/checks.h"
#include "fabric/saved_fabric.h"

// The checks on a fabric that is only a file.
namespace rdmastat::fabric {

// Takes out of `checks` those that the file has no data for, and returns them. The evidence must have its
// rules and its earlier sweep.
CheckSet drop_unfounded(CheckSet& checks, const SavedFabric& dump, const Evidence& evidence);

// Those that the user has named are unknown, and the others a note.
Findings findings_of_not_run(const CheckSet& dropped, const CheckSet& named, const SavedFabric& dump);

// For `since`, when that one of the two samples has no counters.
Finding finding_of_uncompared(const std::string& file);

}  // namespace rdmastat::fabric
