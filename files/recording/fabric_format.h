#pragma once

#include <map>
#include <string>

#include "base/json_input.h"
#include "fabric/checks/evidence.h"

// What the writer and the reader of a fabric's recording share. docs/formats.md describes the format.
namespace rdmastat::files {

inline constexpr std::string_view kFabricRecordingFormat = "rdmastat-fabric-recording";
inline constexpr uint64_t kFabricRecordingVersion = 1;

// They differ if anything does that a recording keeps, but for a subnet manager's count of its activity.
size_t fingerprint_of(const fabric::Topology& topology);
size_t fingerprint_of(const fabric::Tables& tables);

// Cables are kept by their node's GUID, since they outlast a topology. So one that two nodes share is left
// out.
std::map<mad::Guid, uint32_t> nodes_by_guid(const fabric::Topology& topology);

// All that a survey has of one node, and back.
std::string hardware_line(const fabric::Topology& topology, const fabric::Survey& survey, uint32_t node,
                          Nanoseconds uptime);
void add_hardware_line(const JsonInput& line, const fabric::Topology& topology, uint32_t node,
                       fabric::Survey& survey);

}  // namespace rdmastat::files
