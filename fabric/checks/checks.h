#pragma once

#include <map>
#include <span>

#include "fabric/checks/evidence.h"
#include "fabric/checks/report.h"

// The judgements of `fabric check`. Each is a row in checks.cpp.
namespace rdmastat::fabric {

using Judge = void(const Evidence&, Report&);

enum class Runs : uint8_t { kOnRequest, kByDefault, kEvenIfSkipped };

struct Check {
    CheckId id;
    Runs runs;
    unsigned needs;  // Need bits.
    Judge* judge;
    unsigned topics = 0;  // Of the survey, if it needs one.
};

std::span<const Check> all_checks();

// The Need bits of these checks, and their Topic bits.
unsigned needs_of(const CheckSet& checks);
unsigned topics_of(const CheckSet& checks);

// With the tables that `change` can compare with these earlier ones.
unsigned needs_of(const CheckSet& checks, const Tables& earlier);

// What could not be read is reported too, ahead of the first check that needs it.
Findings run_checks(const CheckSet& chosen, const Evidence& evidence);

// The check `change` by itself.
Findings judge_changes(const Topology& then, Management management_then, const Evidence& evidence);

// The warnings of `link-width` and `link-speed`, by the end that Topology::links() gives.
std::map<FabricPort::Key, Findings> slow_links_in(const Sweep& sweep);

// For one who remembers lost links without an earlier topology.
Finding lost_link_at(Place place);

}  // namespace rdmastat::fabric
