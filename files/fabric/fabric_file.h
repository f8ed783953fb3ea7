#pragma once

#include "fabric/names.h"
#include "fabric/saved_fabric.h"

namespace rdmastat::files {

// The one place that tells the formats apart: a snapshot, a plan, or what ibnetdiscover, iblinkinfo or
// ibdiagnet has written. `name` is for messages.
fabric::SavedFabric parse_fabric(std::string text, const std::string& name);

// Whether it begins like a snapshot or a dump. A plan tells only what should be, and so is none.
bool is_fabric_file(const std::string& path);

// These also take a gzipped file, ibdiagnet's folder, and of a recording the last sample.
// As a fabric that was swept, in which a port that the file leaves out was down. The second demands counters.
fabric::SavedFabric load_fabric(const std::string& path, const fabric::NameMap& names);
fabric::Sweep load_counters(const std::string& path, const fabric::NameMap& names);

// What load_fabric() adds to a parsed file.
void complete_fabric(fabric::SavedFabric& saved, const fabric::NameMap& names);

// As a plan.
fabric::Topology load_topology(const std::string& path);

}  // namespace rdmastat::files
