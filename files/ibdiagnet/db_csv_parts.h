#pragma once

#include <map>
#include <string>
#include <unordered_map>

#include "fabric/saved_fabric.h"
#include "files/ibdiagnet/db_csv_sections.h"

// What reads the sections of a db_csv besides those of its topology.
namespace rdmastat::files {

// The sections of a database, and the topology that their rows refer to.
struct Database {
    std::map<std::string, Section> sections;
    fabric::Topology topology = {};
    std::unordered_map<mad::Guid, uint32_t> by_guid = {};

    Section* find(const std::string& name);

    // Of the row that is being read. Each throws if there is none.
    uint32_t node_in(const Section& rows, Section::Column guid) const;
    fabric::End end_in(const Section& rows, Section::Column guid, Section::Column port) const;
};

void read_counter_sections(Database& database, fabric::Sweep& sweep);

// The sample that PM_DELTA counts from, so long before the sweep. It has no topology yet.
std::optional<fabric::Sweep> read_earlier_sample(Database& database, fabric::Sweep& sweep, Nanoseconds pause);

void read_hardware_sections(Database& database, fabric::Sweep& sweep);

// Managers, partitions, virtual ports and adaptive routing.
void read_management_sections(Database& database, fabric::SavedFabric& saved);

}  // namespace rdmastat::files
