#include "files/recording/fabrics_at.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "base/error.h"
#include "files/fabric/fabric_file.h"
#include "files/recording/fabric_playback.h"

namespace rdmastat::files {

std::vector<std::string> nearest_first(std::vector<std::string> paths, Period period) {
    if (paths.size() < 2) return paths;
    std::map<std::string, double> times;
    for (const std::string& path : paths) {
        try {
            times[path] = load_fabric(path, {}).sweep.origin.time;
        } catch (const Error&) {
            // It is told when the file is read again.
            times[path] = 0;
        }
    }
    std::ranges::stable_sort(paths, {}, [&](const std::string& path) {
        return std::pair(times[path] > period.to, std::abs(period.to - times[path]));
    });
    return paths;
}

std::vector<fabric::Sweep> fabrics_at(const Recordings& found, Period period, const fabric::NameMap& names) {
    std::vector<fabric::Sweep> sweeps;
    for (const HostFiles& recording : found.fabrics) {
        FabricPlayback playback = play_fabric(recording, period, names);
        if (playback.next()) sweeps.push_back(playback.sample().fabric.sweep);
    }
    for (const std::string& path : nearest_first(found.fabric_files, period)) {
        try {
            sweeps.push_back(load_fabric(path, names).sweep);
            break;
        } catch (const Error&) {
            // The report tells of it.
        }
    }
    return sweeps;
}

}  // namespace rdmastat::files
