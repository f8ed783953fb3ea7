#pragma once

#include "counters/difference.h"
#include "fabric/compare/topology_changes.h"
#include "fabric/saved_fabric.h"

// What has changed between two files.
namespace rdmastat::fabric {

std::string_view name_of(Aspect aspect);

struct DiffRow {
    Aspect aspect;
    Place place;
    std::optional<std::string> before;  // Absent for a node or cable that was not there.
    std::optional<std::string> after;
    std::optional<Change> counter = std::nullopt;
};

struct FileDiff {
    std::vector<DiffRow> rows;
    std::vector<Aspect> not_compared;  // One of the files says nothing of these.
};

// Of the counters, only those of errors unless `with_traffic`.
FileDiff differences_between(const SavedFabric& before, const SavedFabric& after, bool with_traffic);

}  // namespace rdmastat::fabric
