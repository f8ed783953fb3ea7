#pragma once

#include <map>

#include "files/recording/fabric_playback.h"

// A fabric's recording in the place of one snapshot, or of two.
namespace rdmastat::files {

inline constexpr double kEndOfTime = 1e11;

// The one that is in that folder, or is that file. Throws if there are several.
std::optional<HostFiles> fabric_recording_at(const std::string& path);

// Throws if there is none, or if a file is damaged after it.
fabric::SavedFabric last_sample_of(const HostFiles& recording);

// Makes the two ends of a period such that their difference is all that was counted in between.
class FabricPeriod {
public:
    explicit FabricPeriod(const FabricSample& first);

    void add(const fabric::Sweep& sweep);

    // The last that was added, with the first as its `earlier`.
    fabric::SavedFabric finish(fabric::SavedFabric last) &&;

    // The ports whose counters somebody has cleared, or a reboot has.
    size_t cleared_ports() const;

private:
    struct Track {
        fabric::PortCounters last{{}};      // That had values.
        std::map<uint16_t, uint64_t> lost;  // By field, what it had when it was cleared.
    };

    fabric::Sweep first_;
    fabric::Tables first_tables_;
    std::shared_ptr<const fabric::Topology> topology_;
    std::map<mad::Guid, std::vector<Track>> tracks_;  // Of each port of a node.
    std::vector<std::vector<Track>*> by_node_;        // Null for one that shares its GUID.
};

}  // namespace rdmastat::files
