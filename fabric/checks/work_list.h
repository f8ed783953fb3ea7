#pragma once

#include <array>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "fabric/checks/evidence.h"

// The faults of a check, for whoever walks to the racks.
namespace rdmastat::fabric {

// One cable, one node, or one finding about the whole.
struct WorkItem {
    Severity severity = Severity::kOk;
    std::array<std::optional<FabricPort>, 2> ends;  // In the order of the plan's row, if that has more cells.
    std::array<std::optional<std::string>, 2> serials;
    CheckSet checks;
    std::string problem;
    std::string what_to_do;
    std::string cause;  // If other items share it.
    std::vector<std::string> extras;
};

struct WorkList {
    std::vector<std::string> extra_titles;  // The plan's own columns.
    std::vector<WorkItem> items;            // In the order of the findings.
};

// Reads the modules of those ports, where the checks have not.
using ModuleSource = std::function<Survey(std::vector<End>)>;

WorkList work_list_of(const Evidence& evidence, const Findings& findings, const ModuleSource& read_modules);

}  // namespace rdmastat::fabric
