#include "files/recording/fabrics_at.h"

#include <cmath>
#include <optional>
#include <string>
#include <utility>

#include "base/error.h"
#include "files/fabric/fabric_file.h"
#include "files/recording/fabric_playback.h"

namespace rdmastat::files {

std::vector<fabric::Sweep> fabrics_at(const Recordings& found, Period period, const fabric::NameMap& names) {
    std::vector<fabric::Sweep> sweeps;
    for (const HostFiles& recording : found.fabrics) {
        FabricPlayback playback = play_fabric(recording, period, names);
        if (playback.next()) sweeps.push_back(playback.sample().fabric.sweep);
    }
    std::optional<fabric::Sweep> nearest;
    const auto distance_of = [&](const fabric::Sweep& sweep) {
        return std::pair(sweep.origin.time > period.to, std::abs(period.to - sweep.origin.time));
    };
    for (const std::string& path : found.fabric_files) {
        try {
            fabric::Sweep sweep = load_fabric(path, names).sweep;
            if (!nearest || distance_of(sweep) < distance_of(*nearest)) nearest = std::move(sweep);
        } catch (const Error&) {
            // The report has it as a blind spot.
        }
    }
    if (nearest) sweeps.push_back(std::move(*nearest));
    return sweeps;
}

}  // namespace rdmastat::files
